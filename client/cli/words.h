/* Splits text into words, for batch files and response files. Blanks and line breaks part words;
 * quotes group them, and a backslash escapes a blank, a quote or a backslash, except between single
 * quotes. Nothing is expanded. */
#pragma once

#include "support/string_list.h"

/* Adds the words to the list. Returns what is wrong with the text, or NULL. */
const char *words_split(Bytes text, StringList *words);

/* Turns each CR that ends a line by itself into an LF. */
void words_mend_line_ends(Buffer *text);
