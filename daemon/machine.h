/* What this process may really use of the machine. */
#pragma once

#include <stddef.h>

/* The fewer of the cores in its affinity mask and those that its cgroup's quota pays for. */
unsigned machine_usable_cores(void);

/* The less of the machine's memory and its cgroup's limit. */
unsigned machine_memory_mib(void);

/* Sets the process up as a daemon: private files, and as many descriptors as it may have. */
void machine_prepare(void);
size_t machine_descriptor_limit(void);

/* Hands freed memory back to the system. */
void machine_return_memory(void);

/* Whether a line can be written to standard error without waiting for its reader. */
bool machine_log_has_room(void);
