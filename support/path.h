/* Paths. On Windows they may have drive letters, backslashes and any letter case.
 * Returned strings are the caller's. */
#pragma once

#include "support/bytes.h"

bool path_is_separator(char character);
/* The size of a leading "/", "C:/", "C:" or "//server/share/"; 0 for a relative path. */
size_t path_root_size(const char *path);
/* Turns each separator into '/'. Returns the path. */
char *path_use_slashes(char *path);

const char *path_base_name(const char *path);
/* Without the dot; "" when there is none. */
const char *path_extension(const char *path);
/* "." for a bare name. */
NEVER_NULL char *path_directory(const char *path);
/* Resolves `path` against `directory`. It keeps "..", which may follow a symlink. */
NEVER_NULL char *path_join(const char *directory, const char *path);
/* Resolves `path` against `directory`, and drops ".", ".." and doubled slashes by spelling. */
NEVER_NULL char *path_normalize(const char *directory, const char *path);

/* A key that all spellings of a file share, through links too. Only its directory has to exist, and
 * replacing the file leaves the key as it was. */
NEVER_NULL char *path_identity(const char *path);

/* The rest ask the system. */

NEVER_NULL char *path_absolute(const char *path);
/* Where a link leads, even to a file that is yet to be made; any other path as it is. */
NEVER_NULL char *path_follow_links(const char *path);
/* Absolute and without links. NULL when there is no such file. */
char *path_real(const char *path);
/* In one letter case, where the system ignores case. Takes the path over. */
NEVER_NULL char *path_fold(char *path);
/* The spelling that a library can open, however long it is. */
NEVER_NULL char *path_for_library(const char *path);
/* Whether a name fits a pattern with *, ? and [a-z]. No wildcard matches a leading dot. */
bool path_name_matches(const char *pattern, const char *name);
