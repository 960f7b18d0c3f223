/* What library_user.c needs of the system. */
#pragma once

#include <shaderc-client.h>

void wait_for_news(const scd_client *client);
void freeze(long process, bool is_frozen);
/* Returns once the client's connection has ended. */
void kill_and_wait(long process, const scd_client *client);
int count_descriptors(void);
