/* What this process may really use of the machine. */
#pragma once

#include <stddef.h>

/* The fewer of the cores in its affinity mask and those that its cgroup's quota pays for. */
unsigned machine_usable_cores(void);

/* The less of the machine's memory and its cgroup's limit. */
unsigned machine_memory_mib(void);

/* Raises the limit on open descriptors as far as it goes. */
void machine_raise_descriptor_limit(void);
size_t machine_descriptor_limit(void);
