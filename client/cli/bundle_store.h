/* Keeps the newest replay bundles in a private folder under the user's cache directory. */
#pragma once

#include "support/bytes.h"

/* Returns the file's path, for the caller to free; NULL for no bytes, or if it cannot be written.
 */
char *bundle_save(Bytes bundle);
