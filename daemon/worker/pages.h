/* The system's pages under the worker's heap. */
#pragma once

#include <stdint.h>

#include "support/system.h"

/* Clear of the executable and the system's own placements, also with Linux's 39-bit addresses. */
#define HEAP_START ((uintptr_t)1 << (SYSTEM_IS_WINDOWS ? 42 : 32))
#define PAGE ((size_t)4096)
#define GROWTH ((size_t)64 << 20)

/* Maps zeroed pages at that very place, in whole steps of GROWTH. */
bool pages_map(void *start, size_t size, bool is_for_blocks);

/* Gives their memory back. They stay usable, and read as zeros. */
void pages_discard(void *start, size_t size);

/* These pages are what every job starts from, and the process may map `most` bytes in all. */
void pages_settle(void *start, size_t size, size_t most);
