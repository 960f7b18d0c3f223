/* The compilers' DLLs, whose memory the worker takes in hand so that it can be put back. */
#pragma once

#include "support/bytes.h"

typedef struct {
    char *start;
    size_t size;
} Region;

typedef struct {
    Region *items;
    size_t count;
} Regions;

void regions_add(Regions *regions, Region region);

/* Call these before and after loading the compilers. From then on they allocate from our heap.
 * Appends, in hex, a hash of the worker's file and theirs. */
void modules_begin(void);
void modules_adopt(Buffer *identity);

/* All of their state and the worker's that lies outside our heap. */
const Regions *modules_state(void);

/* Our heap serves one thread. The system's own threads also pass through the DLLs. */
void modules_give_heap_to(unsigned long thread);
