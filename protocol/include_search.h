/* Where glslc looks for an #include, for the pass that compiles and the scan that foresees it. */
#pragma once

#include "support/string_list.h"

/* Returns the path to try at each attempt from 0, for the caller to free; NULL after the last.
 * `includer` is the including file's path for #include "name", and NULL for #include <name>. */
char *glsl_include_candidate(const char *includer, const char *name, const StringList *include_dirs,
                             size_t attempt);
