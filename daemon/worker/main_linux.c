/* shadercd-worker. One process goes through up to three lives: the base worker, which loads every
 * compiler; a template forked from it, warmed for one dialect; and a job forked from that. */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/worker/heap.h"
#include "daemon/worker/image.h"
#include "daemon/worker/job.h"
#include "daemon/worker/nursery.h"
#include "daemon/worker/replay.h"
#include "daemon/worker/sandbox.h"
#include "passes/chain.h"
#include "passes/registry.h"
#include "protocol/control.h"

typedef struct {
    size_t memory_limit;
    bool sandbox;
} Settings;

static bool receive_packet(Buffer *packet, Frame *frame)
{
    ssize_t size = recv(CONTROL_DESCRIPTOR, buffer_reserve(packet, CONTROL_LARGEST_PACKET),
                        CONTROL_LARGEST_PACKET, 0);

    buffer_commit(packet, size > 0 ? (size_t)size : 0);
    return !frame_decode(buffer_bytes(packet), frame);
}

/* `description` may be NULL. */
static void send_ready(cJSON *description)
{
    Control ready = {.kind = CONTROL_READY};
    Buffer packet = {};

    buffer_append(&packet, &ready, sizeof ready);
    if (description)
        frame_encode(&packet, description, NULL, 0);
    if (send(CONTROL_DESCRIPTOR, packet.data, packet.size, MSG_NOSIGNAL) < 0)
        _exit(1);
    buffer_free(&packet);
}

/* Tries the sandbox in a child. Returns 0 or an errno value. */
static int try_sandbox(void)
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        int error = sandbox_confine_template();
        _exit(error ? error : sandbox_confine_job());
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

/* The strings also lie on the stack, where a job that went wrong could read them. */
static void wipe_environment(char **strings)
{
    clearenv();
    for (; *strings; strings++)
        memset(*strings, 0, strlen(*strings));
}

static Settings start_base(char **environment)
{
    Buffer packet = {}, identity = {};
    Frame setup;

    if (!receive_packet(&packet, &setup)) {
        fputs("shadercd-worker is started by shadercd, not by hand\n", stderr);
        exit(EXIT_USAGE);
    }
    Settings settings = {json_count(setup.header, "memory_mib") << 20,
                         json_flag(setup.header, "sandbox")};
    cJSON *toolchains = cJSON_DetachItemFromObjectCaseSensitive(setup.header, "toolchains");

    sandbox_guard_stack(json_count(setup.header, "stack_mib") << 20);
    size_t linked_objects = image_object_count();
    registry_open(toolchains);
    image_pin(linked_objects);
    image_identify(&identity);
    wipe_environment(environment);
    sandbox_volunteer_for_oom_killer();

    int sandbox_error = settings.sandbox ? try_sandbox() : 0;
    cJSON *description = registry_greeting(toolchains, identity.data);
    json_put_string(description, "sandbox_error", sandbox_error ? strerror(sandbox_error) : NULL);
    json_put_count(description, "landlock", (uint64_t)sandbox_landlock_version());
    send_ready(description);

    frame_free(&setup);
    buffer_free(&packet);
    buffer_free(&identity);
    return settings;
}

static void start_template(const Settings *settings)
{
    Buffer packet = {};
    Frame frame;
    Request dialect;

    heap_restart();
    if (!receive_packet(&packet, &frame) || request_from_json(frame.header, &dialect))
        _exit(1);
    chain_warm(&dialect);
    if ((dialect.from == FORMAT_GLSL || dialect.from == FORMAT_SPIRV) && dialect.to != FORMAT_DXIL)
        image_withhold_dxc();
    request_free(&dialect);
    frame_free(&frame);
    buffer_free(&packet);
    if (settings->sandbox && sandbox_confine_template())
        _exit(JOB_EXIT_NO_SANDBOX);
    send_ready(NULL);
    heap_prepare_children(settings->memory_limit);
}

int main(int count, char **arguments, char **environment)
{
    if (count == 3 && strcmp(arguments[1], "--replay") == 0)
        return replay_in_foreground(arguments[2]);
    image_fix_addresses(arguments);
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    Settings settings = start_base(environment);
    nursery_serve();

    start_template(&settings);
    nursery_serve();

    heap_restart();
    if (settings.sandbox && sandbox_confine_job())
        _exit(JOB_EXIT_NO_SANDBOX);
    job_serve(false);
}
