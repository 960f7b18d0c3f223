/* Whole-file reads and writes, and paths. Functions that return int give 0 or an errno value.
 * Returned strings are the caller's. */
#pragma once

#include "support/bytes.h"

/* Appends the file to `contents`; EFBIG when it holds more than `limit` bytes. */
int file_read(const char *path, size_t limit, Buffer *contents);
int file_read_descriptor(int descriptor, size_t limit, Buffer *contents);
int file_write_descriptor(int descriptor, Bytes contents);

/* Replaces the file whole or not at all. Follows symlinks; writes devices and pipes in place. */
int file_replace(const char *path, Bytes contents);

/* Makes the directory and its parents. */
int directory_make(const char *path, unsigned mode);

/* Changes when the file is made, replaced, edited or removed. */
uint64_t file_stamp(const char *path);

const char *path_base_name(const char *path);
/* Without the dot; "" when there is none. */
const char *path_extension(const char *path);
/* "." for a bare name. */
NEVER_NULL char *path_directory(const char *path);
/* Resolves `path` against `directory`, and drops ".", ".." and doubled slashes by spelling. */
NEVER_NULL char *path_normalize(const char *directory, const char *path);
/* Where a link leads, even to a file that is yet to be made; any other path as it is. */
NEVER_NULL char *path_follow_links(const char *path);
/* A key that all spellings of a file share, through links too. Only its directory has to exist, and
 * replacing the file leaves the key as it was. */
NEVER_NULL char *path_identity(const char *path);

/* NULL when the system does not tell. */
char *path_of_executable(void);
