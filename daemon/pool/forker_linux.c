#include "daemon/pool/forker.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/timer.h"

struct Forker {
    uv_poll_t poll;
    int descriptor;
    ForkerEvent *event;
    void *owner;
};

static void on_readable(uv_poll_t *poll, int status, int events)
{
    Forker *forker = poll->data;
    char *packet = memory_resize(NULL, CONTROL_LARGEST_PACKET, 1);
    ssize_t size = recv(forker->descriptor, packet, CONTROL_LARGEST_PACKET, MSG_DONTWAIT);
    Control message;

    if (status >= 0 && size >= (ssize_t)sizeof message) {
        memcpy(&message, packet, sizeof message);
        forker->event(forker->owner, &message,
                      bytes_skip((Bytes){packet, (size_t)size}, sizeof message));
    } else if (status < 0 || size >= 0 || (errno != EAGAIN && errno != EINTR)) {
        forker->event(forker->owner, NULL, (Bytes){});
    }
    free(packet);
}

Forker *forker_open(uv_loop_t *loop, Bytes greeting, ForkerEvent *event, void *owner,
                    int *their_end)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return NULL;
    send(ends[0], greeting.data, greeting.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    *their_end = ends[1];

    Forker *forker = memory_zeroed(1, sizeof *forker);
    *forker = (Forker){.descriptor = ends[0], .event = event, .owner = owner};
    uv_poll_init(loop, &forker->poll, ends[0]);
    forker->poll.data = forker;
    uv_poll_start(&forker->poll, UV_READABLE, on_readable);
    return forker;
}

bool forker_fork(Forker *forker, uint64_t child, int channel, int standard_error)
{
    const int descriptors[] = {channel, standard_error};
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof descriptors)];
    } extra = {.header = {.cmsg_len = CMSG_LEN(sizeof descriptors),
                          .cmsg_level = SOL_SOCKET,
                          .cmsg_type = SCM_RIGHTS}};
    Control order = {.kind = CONTROL_FORK, .child = child};
    struct iovec part = {&order, sizeof order};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &extra, .msg_controllen = sizeof extra};

    memcpy(CMSG_DATA(&extra.header), descriptors, sizeof descriptors);
    return sendmsg(forker->descriptor, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof order;
}

void forker_kill(Forker *forker, uint64_t child)
{
    Control order = {.kind = CONTROL_KILL, .child = child};

    /* A process that takes no more orders is ended whole, so that the child cannot live on. */
    if (send(forker->descriptor, &order, sizeof order, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        shutdown(forker->descriptor, SHUT_RDWR);
}

void forker_close(Forker *forker)
{
    int descriptor = forker->descriptor;

    uv_close((uv_handle_t *)&forker->poll, handle_free_data);
    close(descriptor);
}
