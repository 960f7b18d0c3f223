#include "daemon/systemd.h"

size_t systemd_socket_count(void)
{
    return 0;
}

char *systemd_socket_path(size_t index)
{
    return NULL;
}

void systemd_notify(const char *state)
{
}
