/* Small operations on names, paths and lists that several parts of a build share.
 * Returned strings are the caller's. */
#pragma once

#include "support/path.h"
#include "support/string_list.h"

/* Folds a string, or NULL, into a running hash. */
uint64_t text_hash(uint64_t hash, const char *text);
uint64_t text_hash_list(uint64_t hash, const StringList *list);

void text_sort(StringList *list);
void text_join(Buffer *joined, const StringList *list, const char *separator);

/* `text` with whatever C or C++ does not allow in a name replaced. */
NEVER_NULL char *text_to_identifier(const char *text);

/* What is left of a path after its root and any leading "./" and "../". */
const char *path_below(const char *path);
/* The length of a path without its extension and the dot. */
int path_stem_length(const char *path);

/* How many spellings the {a,b} groups in `text` give, or SIZE_MAX for more; 0 for an open group. */
size_t braces_count(const char *text);
/* Spelling number `index`. The leftmost group varies slowest. */
NEVER_NULL char *braces_expand(const char *text, size_t index);

/* SIZE_MAX where the product is larger. */
size_t saturating_product(size_t left, size_t right);
