#include "daemon/job_checks.h"

#include <string.h>

#include "protocol/dxc_line.h"

bool file_check(const File *file, Result *result)
{
    if (file->state == FILE_TOO_LARGE)
        return result_fail(result, STATUS_LIMIT, "'%s' is larger than the limit of %d MiB",
                           file->path, LIMIT_FILE_MIB);
    if (file->state == FILE_FAILED)
        return result_fail(result, STATUS_FILE_ERROR, "cannot read '%s': %s", file->path,
                           file->problem ? file->problem : "the client gave no cause");
    return true;
}

static bool check_source(const File *source, const Request *request, Result *result)
{
    Format format = request->from;

    enum {
        BYTES_EXAMINED = 1024
    };

    if (source->state == FILE_MISSING)
        return result_fail(result, STATUS_FILE_ERROR, "cannot open input file: %s",
                           source->problem ? source->problem : "it is missing");
    if (!file_check(source, result))
        return false;

    Bytes text = content_bytes(source->content);
    if (format_is_binary(format) || (format == FORMAT_HLSL && dxc_request_takes_binary(request)))
        return true;
    /* Only there does DXC read it rightly. */
    if (SYSTEM_IS_WINDOWS && format == FORMAT_HLSL && bytes_are_utf16(text))
        return true;
    if (bytes_are_utf16(text))
        return result_fail(result, STATUS_COMPILE_ERROR, "the source is UTF-16; save it as UTF-8");
    /* A C caller may well count its string's terminator. */
    size_t examined = text.size > BYTES_EXAMINED ? BYTES_EXAMINED : text.size - (text.size > 0);
    if (memchr(text.data, 0, examined))
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "this is a binary file, not %s source text", format_name(format));
    return true;
}

static bool check_toolchain_name(const Config *config, const char *name, Result *result)
{
    Buffer known = {};

    for (size_t i = 0; i < config->toolchain_count; i++) {
        const char *each = config->toolchains[i].name;
        if (each && strcmp(each, name) == 0) {
            buffer_free(&known);
            return true;
        }
        if (each)
            buffer_printf(&known, "%s%s", known.size ? ", " : "", each);
    }
    result_fail(result, STATUS_BAD_REQUEST, "no toolchain is named '%s'; the config names %s", name,
                known.size ? known.data : "none");
    buffer_free(&known);
    return false;
}

static bool check_wanted_compilers(const Job *job, Result *result)
{
    const Config *config = &job->connection->daemon->config;
    const Request *request = &job->request;
    const bool is_needed[] = {
        [DEFAULT_SHADERC] = request->from == FORMAT_GLSL,
        [DEFAULT_DXC] = request->from == FORMAT_HLSL || request->from == FORMAT_DXIL ||
                        request->to == FORMAT_DXIL,
    };

    for (size_t i = 0; i < COUNT_OF(is_needed); i++) {
        const char *wanted = job->connection->wanted[i].path, *ours = config->toolchains[i].path;
        uint64_t stamp = job->connection->wanted[i].stamp;
        /* Where neither has the file, the pass says so better. */
        bool both_lack_it = !stamp && wanted && ours && strcmp(wanted, ours) == 0;
        if (is_needed[i] && wanted && !both_lack_it &&
            !pool_has_toolchain(job->connection->daemon->pool, i, stamp))
            return result_fail(
                result, STATUS_BAD_REQUEST,
                "the client wants the %s at %s, but the daemon on this socket loaded "
                "%s; stop that daemon, or use another socket",
                config->toolchains[i].kind, wanted,
                !ours                       ? "its default one, if any"
                : strcmp(ours, wanted) != 0 ? ours
                                            : "another file from that path");
    }
    return true;
}

bool job_check(const Job *job, Result *result)
{
    const Request *request = &job->request;

    if (!check_source(job->files[0], request, result))
        return false;
    if (request->toolchain)
        return check_toolchain_name(&job->connection->daemon->config, request->toolchain, result);
    return check_wanted_compilers(job, result);
}
