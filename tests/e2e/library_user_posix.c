#include "library_user.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>

void wait_for_news(const scd_client *client)
{
    poll(&(struct pollfd){scd_client_descriptor(client), scd_client_events(client), 0}, 1, -1);
}

void freeze(long process, bool is_frozen)
{
    kill((pid_t)process, is_frozen ? SIGSTOP : SIGCONT);
}

void kill_and_wait(long process, const scd_client *client)
{
    signal(SIGPIPE, SIG_DFL);
    kill((pid_t)process, SIGKILL);
    poll(&(struct pollfd){scd_client_descriptor(client), POLLRDHUP, 0}, 1, -1);
}

int count_descriptors(void)
{
    int count = 0;

    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}
