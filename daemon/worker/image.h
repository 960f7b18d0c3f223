/* The code that this process has loaded: the worker itself and every library. */
#pragma once

#include "support/bytes.h"

/* Appends, in hex, a hash of all the code and constants as they lie in memory. */
void image_identify(Buffer *identity);

/* How many files are loaded: the program, then each library. */
size_t image_object_count(void);

/* Moves the worker's code, and the libraries from that index on, off their files, into huge pages
 * where they fit. A child then inherits those instead of faulting each page in again, and a
 * compiler that is overwritten on disk cannot change under us. Where the system forbids it,
 * nothing changes. */
void image_pin(size_t first_loaded_late);

/* Children get no copy of DXC, which is loaded last, nor of what it brought in. */
void image_withhold_dxc(void);

/* Starts this program again without address randomization, if it can and has not yet. */
void image_fix_addresses(char **arguments);
