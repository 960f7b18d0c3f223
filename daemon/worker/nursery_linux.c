#include "daemon/worker/nursery.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/control.h"

typedef struct {
    uint64_t number;
    pid_t process;
    bool killed;
} Child;

/* Mapped so that children do not inherit it, and fork does not make it copy-on-write. */
typedef struct {
    size_t count;
    Child children[CONTROL_MOST_CHILDREN];
} Brood;

static void report(ControlKind kind, uint64_t child, int status)
{
    Control message = {kind, status, child};

    if (send(CONTROL_DESCRIPTOR, &message, sizeof message, MSG_NOSIGNAL) < 0)
        _exit(0);
}

static void reap(Brood *brood, int signals)
{
    struct signalfd_siginfo ignored;
    int status;

    if (read(signals, &ignored, sizeof ignored) < 0)
        return;
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (Child *child = brood->children; child < brood->children + brood->count; child++) {
            if (child->process != process)
                continue;
            if (!child->killed)
                report(CONTROL_EXITED, child->number, status);
            *child = brood->children[--brood->count];
            break;
        }
    }
}

static void kill_child(Brood *brood, uint64_t number)
{
    for (Child *child = brood->children; child < brood->children + brood->count; child++) {
        if (child->number == number) {
            child->killed = true;
            kill(child->process, SIGKILL);
        }
    }
}

/* Gives -1 for descriptors that did not come with the order. */
static Control receive_order(int descriptors[2])
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(2 * sizeof(int))];
    } extra = {};
    Control order;
    struct iovec part = {&order, sizeof order};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &extra, .msg_controllen = sizeof extra};

    if (recvmsg(CONTROL_DESCRIPTOR, &message, 0) != sizeof order)
        _exit(0);
    descriptors[0] = descriptors[1] = -1;
    if (message.msg_controllen >= sizeof extra.header)
        memcpy(descriptors, CMSG_DATA(&extra.header), extra.header.cmsg_len - CMSG_LEN(0));
    return order;
}

static void become_child(pid_t parent, int signals, const int descriptors[2])
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent ||
        dup2(descriptors[0], CONTROL_DESCRIPTOR) < 0 || dup2(descriptors[1], STDERR_FILENO) < 0)
        _exit(1);
    close(signals);
}

/* Returns whether this is now the child. */
static bool fork_child(Brood *brood, uint64_t number, int signals, const int descriptors[2])
{
    pid_t parent = getpid();

    errno = EMFILE;
    pid_t process = brood->count < CONTROL_MOST_CHILDREN && descriptors[1] >= 0 ? _Fork() : -1;
    if (process == 0)
        become_child(parent, signals, descriptors);
    else if (process > 0)
        brood->children[brood->count++] = (Child){number, process, false};
    else
        report(CONTROL_FORK_FAILED, number, errno);
    close(descriptors[0]);
    close(descriptors[1]);
    return process == 0;
}

void nursery_serve(void)
{
    Brood *brood =
        mmap(NULL, sizeof *brood, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigset_t child_signal;

    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    int signals = signalfd(-1, &child_signal, SFD_NONBLOCK);
    if (brood == MAP_FAILED || signals < 0)
        _exit(1);
    madvise(brood, sizeof *brood, MADV_DONTFORK);

    for (;;) {
        struct pollfd events[] = {{CONTROL_DESCRIPTOR, POLLIN, 0}, {signals, POLLIN, 0}};
        int descriptors[2];

        poll(events, 2, -1);
        if (events[1].revents)
            reap(brood, signals);
        if (!events[0].revents)
            continue;
        Control order = receive_order(descriptors);
        if (order.kind == CONTROL_KILL)
            kill_child(brood, order.child);
        else if (fork_child(brood, order.child, signals, descriptors))
            return;
    }
}
