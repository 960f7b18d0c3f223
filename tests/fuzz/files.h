/* Stands in for the file system, through the linker's --wrap, so that no path in an input reaches a
 * real file. Reads are served from the input's files, and writes are dropped. */
#pragma once

#include "tests/fuzz/fuzz.h"

/* A file is found by its base name; standard input is "-". The head is the file "head". Returns the
 * head. It all lasts until files_close. */
Bytes files_open(Bytes input);
const Sections *files_all(void);
void files_close(void);
