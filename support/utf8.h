/* Makes bytes of unknown origin fit for JSON, which must be UTF-8. */
#pragma once

#include "support/bytes.h"

/* Appends the text, with U+FFFD for each byte that is not part of a well-formed character. */
void utf8_append_valid(Buffer *buffer, Bytes text);

/* The same, as the inside of a JSON string: nothing in it ends a line or steers a terminal. */
void utf8_append_escaped(Buffer *buffer, Bytes text);
