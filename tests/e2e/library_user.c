/* Uses libshaderc-client as a program would, in the folder that test_library.py lays out: a.frag
 * includes t.glsl, and 0.spv and 1.spv are what glslc makes of it with V=0 and V=1. */

#include <pthread.h>
#include <shaderc-client.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library_user.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "library_user.c:%d: %s\n", line, text);
    exit(EXIT_FAILURE);
}

static scd_request *request_for(bool value)
{
    scd_request *request = scd_request_new("a.frag", "spirv");

    scd_request_add_define(request, value ? "V=1" : "V=0");
    return request;
}

static uint64_t submit(scd_client *client, bool value, void *tag)
{
    scd_request *request = request_for(value);
    uint64_t id = scd_submit(client, request, tag);

    scd_request_free(request);
    return id;
}

/* Frees the request. */
static scd_result *compile(scd_client *client, scd_request *request)
{
    scd_result *result = scd_compile(client, request);

    scd_request_free(request);
    return result;
}

static FILE *must_open(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);

    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

/* Both free the result. */
static bool is_spirv_for(scd_result *result, bool value)
{
    char expected[4096];
    FILE *file = must_open(value ? "1.spv" : "0.spv", "rb");
    size_t size, expected_size = fread(expected, 1, sizeof expected, file);
    const void *spirv = scd_result_output(result, "object", &size);
    bool is_equal = spirv && size == expected_size && memcmp(spirv, expected, size) == 0;

    fclose(file);
    scd_result_free(result);
    return is_equal;
}

static bool is_failure(scd_result *result, scd_status status, const char *text)
{
    bool matches =
        scd_result_status(result) == status && !scd_result_output(result, "object", NULL) &&
        (strstr(scd_result_message(result), text) || strstr(scd_result_diagnostics(result), text));

    scd_result_free(result);
    return matches;
}

static long daemon_pid(scd_client *client)
{
    scd_result *status = scd_command(client, "status");
    const char *field = strstr(scd_result_output(status, "object", NULL), "\"pid\":");
    long pid = strtol(field + strlen("\"pid\":"), NULL, 10);

    scd_result_free(status);
    CHECK(pid > 1);
    return pid;
}

static void a_blocking_call_compiles(scd_client *client)
{
    submit(client, 0, NULL);
    scd_result *result = compile(client, request_for(1));

    CHECK(strcmp(scd_result_read_path(result, 1), "t.glsl") == 0);
    CHECK(!scd_result_read_path(result, 2) && !scd_result_reused(result));
    CHECK(is_spirv_for(result, 1));
    CHECK(is_spirv_for(scd_wait_result(client), 0));
    CHECK(!scd_wait_result(client));
}

static void pipelined_results_carry_their_tags(scd_client *client)
{
    enum {
        JOBS = 5000
    };
    bool seen[JOBS] = {};

    scd_scope_open(client);
    for (int i = 0; i < JOBS; i++)
        submit(client, i % 2, &seen[i]);
    for (int left = JOBS; left;) {
        scd_result *result = scd_next_result(client);
        if (!result) {
            wait_for_news(client);
            continue;
        }
        bool *tag = scd_result_tag(result);
        CHECK(!*tag && is_spirv_for(result, (tag - seen) % 2));
        *tag = true;
        left--;
    }
}

static void files_come_from_memory(scd_client *client)
{
    static const char source[] = "#version 450\n"
                                 "#extension GL_GOOGLE_include_directive : require\n"
                                 "#include \"../zero.glsl\"\n"
                                 "#include \"t.glsl\"\n"
                                 "layout(location = 0) out vec4 colour;\n"
                                 "void main() { colour = vec4(TINT); }\n";
    scd_request *made = scd_request_new("nowhere/b.frag", "spirv"), *hidden = request_for(0);

    scd_scope_open(client);
    CHECK(is_spirv_for(compile(client, request_for(0)), 0));
    scd_request_add_file(hidden, "./t.glsl", "#define TINT 1\n", 15);
    CHECK(is_spirv_for(compile(client, hidden), 1));
    scd_request_set_source(made, source, sizeof source - 1);
    scd_request_add_file(made, "zero.glsl", "#define V 0\n", 12);
    scd_request_add_include_dir(made, ".");
    CHECK(is_spirv_for(compile(client, made), 0));
}

static void a_scope_is_a_snapshot(scd_client *client)
{
    scd_scope_open(client);
    CHECK(is_spirv_for(compile(client, request_for(0)), 0));
    FILE *header = must_open("t.glsl", "w");
    fputs("#define TINT 1\n", header);
    fclose(header);
    CHECK(is_spirv_for(compile(client, request_for(0)), 0));
    scd_scope_close(client);
    CHECK(is_spirv_for(compile(client, request_for(0)), 1));
}

static void each_cancelled_job_gives_one_result(scd_client *client)
{
    long daemon = daemon_pid(client);

    scd_cancel(client, submit(client, 0, NULL));
    CHECK(is_failure(scd_wait_result(client), SCD_CANCELLED, "cancelled"));

    freeze(daemon, true);
    uint64_t sent = submit(client, 0, NULL);
    scd_result *early = scd_next_result(client);
    scd_cancel(client, sent);
    scd_cancel(client, sent);
    freeze(daemon, false);
    CHECK(!early && is_failure(scd_wait_result(client), SCD_CANCELLED, "cancelled"));
    scd_cancel(client, sent);
    CHECK(!scd_wait_result(client));
    CHECK(is_spirv_for(compile(client, request_for(0)), 0));
    submit(client, 1, NULL); /* left for scd_client_free */
    scd_result_free(scd_next_result(client));
}

static void failures_are_results(scd_client *client)
{
    scd_client *lonely = scd_client_new("nobody.sock");

    scd_client_set_daemon(lonely, NULL);
    CHECK(is_failure(compile(lonely, request_for(0)), SCD_UNAVAILABLE, "no daemon answers"));
    scd_client_set_daemon(lonely, "./absent-program");
    CHECK(is_failure(compile(lonely, request_for(0)), SCD_UNAVAILABLE, "absent-program"));
    scd_client_free(lonely);
    CHECK(is_failure(compile(client, scd_request_new("a.frag", "spriv")), SCD_BAD_REQUEST,
                     "'spirv'"));
    CHECK(is_failure(compile(client, scd_request_new("absent.frag", "spirv")), SCD_FILE_ERROR,
                     "absent.frag: "));
    CHECK(is_failure(compile(client, scd_request_new("a.frag", "spirv")), SCD_COMPILE_ERROR,
                     "undeclared"));
    CHECK(is_failure(scd_command(client, "dance"), SCD_BAD_REQUEST, "unknown command"));
}

static void a_vanished_daemon_raises_no_sigpipe(scd_client *client)
{
    kill_and_wait(daemon_pid(client), client);
    CHECK(is_spirv_for(compile(client, request_for(1)), 1));
}

static void *compile_on_own_client(void *unused)
{
    scd_client *client = scd_client_new(NULL);

    for (int i = 0; i < 10; i++)
        CHECK(is_spirv_for(compile(client, request_for(i % 2)), i % 2));
    scd_client_free(client);
    return unused;
}

static void threads_each_have_a_client(scd_client *client)
{
    pthread_t threads[8];

    for (pthread_t *each = threads; each < threads + 8; each++)
        CHECK(pthread_create(each, NULL, compile_on_own_client, NULL) == 0);
    for (pthread_t *each = threads; each < threads + 8; each++)
        pthread_join(*each, NULL);
}

#define SCENARIO(function) {#function, function}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(scd_client *client);
    } scenarios[] = {
        SCENARIO(a_blocking_call_compiles),
        SCENARIO(pipelined_results_carry_their_tags),
        SCENARIO(files_come_from_memory),
        SCENARIO(a_scope_is_a_snapshot),
        SCENARIO(each_cancelled_job_gives_one_result),
        SCENARIO(failures_are_results),
        SCENARIO(a_vanished_daemon_raises_no_sigpipe),
        SCENARIO(threads_each_have_a_client),
    };

    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) != 0)
            continue;
        int descriptors = count_descriptors();
        scd_client *client = scd_client_new(NULL);
        scenarios[i].run(client);
        scd_client_free(client);
        CHECK(count_descriptors() == descriptors);
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
