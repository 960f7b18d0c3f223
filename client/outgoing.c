#include "client/outgoing.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "support/build_id.h"
#include "support/file.h"
#include "support/locations.h"

static void add_compiler(cJSON *compilers, const char *kind, char *path)
{
    if (!path)
        return;
    cJSON *entry = cJSON_AddObjectToObject(compilers, kind);
    char *stamp = string_format("%" PRIx64, file_stamp(path));
    cJSON_AddStringToObject(entry, "path", path);
    cJSON_AddStringToObject(entry, "stamp", stamp);
    free(stamp);
    free(path);
}

void encode_hello(Buffer *output, bool may_replace)
{
    cJSON *header = header_new("hello");
    cJSON *compilers = cJSON_AddObjectToObject(header, "compilers");

    json_put_count(header, "version", PROTOCOL_VERSION);
    json_put_string(header, "build", build_id);
    json_put_flag(header, "replace", may_replace);
    add_compiler(compilers, "dxc", environment_path("SHADERCD_DXC"));
    add_compiler(compilers, "shaderc", environment_path("SHADERCD_SHADERC"));
    add_compiler(compilers, "vulkan_sdk", vulkan_sdk_shaderc());
    frame_encode(output, header, NULL, 0);
}

static int read_for(const Call *call, const char *path, Buffer *storage, Bytes *contents)
{
    if (call && call->request && request_memory_file(call->request, path, contents))
        return contents->size > LIMIT_FILE_BYTES ? EFBIG : 0;

    if (call && call->request && call->request->shuns_disk)
        return ENOENT;

    int error = file_read(path, LIMIT_FILE_BYTES, storage);
    *contents = buffer_bytes(storage);
    return error;
}

bool encode_call(Buffer *output, Call *call)
{
    cJSON *header = header_new(call->request ? "job" : "command");
    Bytes source = buffer_bytes(&call->source);

    json_put_count(header, "id", call->id);
    json_put_string(header, "name", call->command);
    json_put_count(header, "scope", call->scope ? call->scope->id : 0);
    if (call->request)
        request_to_json(&call->request->fields, header);
    /* Sending the source along saves a round trip. If it cannot be read, the daemon will ask. */
    bool has_source =
        source.size || (call->request && !call->scope &&
                        read_for(call, call->request->fields.path, &call->source, &source) == 0);
    if (!has_source)
        buffer_free(&call->source);
    return frame_encode(output, header, &source, has_source ? 1 : 0);
}

static const char *error_kind(int error)
{
    /* The causes for which glslc and dxc go on to the next directory. */
    static const int missing[] = {ENOENT, ENOTDIR, EISDIR, EACCES, ELOOP, ENAMETOOLONG};

    for (size_t i = 0; i < COUNT_OF(missing); i++)
        if (error == missing[i])
            return "missing";
    return error == EFBIG ? "too-large" : "failed";
}

void encode_file(Buffer *output, const cJSON *question, const Call *asker)
{
    const char *path = json_string(question, "path");
    cJSON *header = header_new("file");
    Buffer storage = {};
    Bytes contents = {};
    int error = path ? read_for(asker, path, &storage, &contents) : ENOENT;

    json_put_count(header, "id", json_count(question, "id"));
    json_put_count(header, "scope", json_count(question, "scope"));
    json_put_string(header, "path", path);
    json_put_string(header, "error", error ? error_kind(error) : NULL);
    json_put_string(header, "message", error ? strerror(error) : NULL);
    frame_encode(output, header, &contents, error ? 0 : 1);
    buffer_free(&storage);
}
