#include "daemon/machine.h"

#include <uv.h>

unsigned machine_usable_cores(void)
{
    return uv_available_parallelism();
}

unsigned machine_memory_mib(void)
{
    return (unsigned)(uv_get_total_memory() >> 20);
}

void machine_prepare(void)
{
}

/* libuv takes each pipe by way of the C library's table. */
size_t machine_descriptor_limit(void)
{
    return 2048;
}

void machine_return_memory(void)
{
}

bool machine_log_has_room(void)
{
    return true;
}
