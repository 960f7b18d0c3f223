/* libshaderc-client: compile and convert shaders through the shadercd daemon.
 *
 *     scd_client *client = scd_client_new(NULL);
 *     scd_request *request = scd_request_new("triangle.frag", "spirv");
 *     scd_result *result = scd_compile(client, request);
 *     size_t size;
 *     const void *spirv = scd_result_output(result, "object", &size);
 *
 * The library has no global state and no thread, raises no SIGPIPE and prints nothing. Use each
 * client from one thread at a time. Functions copy what they are given. Every failure, a missing
 * daemon included, arrives as a result; only running out of memory aborts. The free functions
 * accept NULL. */
#ifndef SHADERC_CLIENT_H
#define SHADERC_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if !defined(_WIN32)
#define SCD_API __attribute__((visibility("default")))
#elif defined(SCD_EXPORTING)
#define SCD_API __declspec(dllexport)
#else
#define SCD_API
#endif

typedef struct scd_client scd_client;
typedef struct scd_request scd_request;
typedef struct scd_result scd_result;

typedef enum scd_status {
    SCD_OK,
    SCD_COMPILE_ERROR, /* the compiler refused the input */
    SCD_FILE_ERROR,    /* the source cannot be read */
    SCD_BAD_REQUEST,   /* an unknown format or option, or a missing compiler */
    SCD_CRASHED,       /* the compiler crashed */
    SCD_LIMIT,         /* the job passed a limit on time, memory, size or includes */
    SCD_MISMATCH,      /* with SCD_VERIFY: a second compile gave another result */
    SCD_UNAVAILABLE,   /* no daemon could be reached */
    SCD_CANCELLED
} scd_status;

/* Clients */

/* With a NULL path, uses SHADERCD_SOCKET or else the user's default socket. It connects on first
 * use, starts a daemon if none answers, and resends unfinished jobs if the daemon goes away. */
SCD_API scd_client *scd_client_new(const char *socket_path);

/* Cancels the jobs that are unfinished. */
SCD_API void scd_client_free(scd_client *client);

/* Names the shadercd program to start; NULL forbids starting one. The default is the one beside
 * the running program, else the one installed with this library, else the one on PATH. */
SCD_API void scd_client_set_daemon(scd_client *client, const char *program);

/* Requests */

enum {
    SCD_NO_CACHE = 1, /* really compile; SHADERCD_NO_CACHE=1 sets this on every request */
    SCD_VERIFY = 2,   /* compile again under another heap layout, and compare */
    SCD_EXPLAIN = 4   /* fill in scd_result_explanation */
};

/* `path` names the source; `target` is spirv, dxil, msl, hlsl, glsl, essl, spirv-asm or
 * reflection. Relative paths start at the working directory. */
SCD_API scd_request *scd_request_new(const char *path, const char *target);
SCD_API void scd_request_free(scd_request *request);

/* Takes the source from memory. Its path then only names it, and anchors relative includes. */
SCD_API void scd_request_set_source(scd_request *request, const void *data, size_t size);

/* Supplies an include from memory, ahead of any file at that path on disk. */
SCD_API void scd_request_add_file(scd_request *request, const char *path, const void *data,
                                  size_t size);

/* Overrides the source's format, which is otherwise told from its contents and its path. */
SCD_API void scd_request_set_format(scd_request *request, const char *format);

/* `define` is NAME or NAME=VALUE, and means what it means after the compiler's own -D. */
SCD_API void scd_request_add_define(scd_request *request, const char *define);
SCD_API void scd_request_add_include_dir(scd_request *request, const char *directory);

/* `shaderc-cli passes` lists the options. A flag's value is "true" or "false". */
SCD_API void scd_request_add_option(scd_request *request, const char *name, const char *value);

/* Asks for an output beside "object", such as "reflection" or "pdb". */
SCD_API void scd_request_add_output(scd_request *request, const char *name);

/* Chooses one of the compilers that the daemon's config names. */
SCD_API void scd_request_set_toolchain(scd_request *request, const char *name);

/* Adds any of SCD_NO_CACHE, SCD_VERIFY and SCD_EXPLAIN. */
SCD_API void scd_request_add_flags(scd_request *request, unsigned flags);

/* The blocking call */

/* Never returns NULL. Submitted jobs go on meanwhile, and their results are kept. */
SCD_API scd_result *scd_compile(scd_client *client, const scd_request *request);

/* The pipelined form */

/* Queues a job, and returns its id. Each job gives exactly one result, which carries `tag`. */
SCD_API uint64_t scd_submit(scd_client *client, const scd_request *request, void *tag);

/* Makes an unfinished job end as SCD_CANCELLED. */
SCD_API void scd_cancel(scd_client *client, uint64_t id);

/* Does the work that is ready (sending jobs, answering includes), and returns a finished job's
 * result, in any order, or NULL when there is none yet. It blocks only to connect to a daemon or
 * start one. Call it after submitting, and until it returns NULL. */
SCD_API scd_result *scd_next_result(scd_client *client);

/* After scd_next_result has returned NULL: the descriptor to wait on, and poll()'s events for it.
 * Either can change with each call of scd_next_result. The descriptor is -1 when not connected.
 * On Windows it is an event, for WaitForMultipleObjects after LongToHandle, and there are no events
 * for poll(). */
SCD_API int scd_client_descriptor(const scd_client *client);
SCD_API short scd_client_events(const scd_client *client);

/* Blocks for the next result. NULL when every job has given its result. */
SCD_API scd_result *scd_wait_result(scd_client *client);

/* Jobs submitted between these calls share one snapshot of the disk: each file is read and sent
 * once, and later edits go unseen. Outside a scope each job reads afresh. Opening a scope closes
 * the one before. */
SCD_API void scd_scope_open(scd_client *client);
SCD_API void scd_scope_close(scd_client *client);

/* Results. What these return lasts until the result is freed. */

SCD_API void scd_result_free(scd_result *result);
SCD_API scd_status scd_result_status(const scd_result *result);
SCD_API void *scd_result_tag(const scd_result *result);

/* One line on a failure that is not the compiler's own, starting with the source's path; or "". */
SCD_API const char *scd_result_message(const scd_result *result);

/* The compiler's warnings and errors, as it wrote them; or "". */
SCD_API const char *scd_result_diagnostics(const scd_result *result);

/* As far as the compiler counts them. */
SCD_API unsigned scd_result_warning_count(const scd_result *result);
SCD_API unsigned scd_result_error_count(const scd_result *result);

/* NULL when there is no such output. The bytes are aligned for any type, and a NUL follows them. */
SCD_API const void *scd_result_output(const scd_result *result, const char *name, size_t *size);

/* The bare file name that the compiler suggests for an output, or NULL. */
SCD_API const char *scd_result_output_file_name(const scd_result *result, const char *name);

/* The files that the job read, the source first; and the paths that it tried and did not find.
 * Both give NULL past the end. */
SCD_API const char *scd_result_read_path(const scd_result *result, size_t index);
SCD_API const char *scd_result_missed_path(const scd_result *result, size_t index);

/* Whether the result came from the cache or from an equal job. */
SCD_API bool scd_result_reused(const scd_result *result);

/* With SCD_EXPLAIN: why the job was compiled or reused. Otherwise "". */
SCD_API const char *scd_result_explanation(const scd_result *result);

/* What compiling took; for a reused result, what it took the first time. */
SCD_API uint64_t scd_result_microseconds(const scd_result *result);

/* Operation */

/* Sends "status", "passes", "cache-stats", "cache-clear", "reload" or "stop", and blocks for the
 * answer: JSON text in the output "object". "stop" never starts a daemon. */
SCD_API scd_result *scd_command(scd_client *client, const char *command);

#ifdef __cplusplus
}
#endif

#endif
