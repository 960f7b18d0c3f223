#include "protocol/bundle.h"

#include <string.h>

void bundle_add_file(Bundle *bundle, const char *path, Bytes contents)
{
    bundle->contents = memory_extend(bundle->contents, bundle->paths.count, sizeof contents);
    bundle->contents[bundle->paths.count] = contents;
    string_list_add(&bundle->paths, path);
}

const Bytes *bundle_file(const Bundle *bundle, const char *path)
{
    for (size_t i = 0; i < bundle->paths.count; i++)
        if (strcmp(bundle->paths.items[i], path) == 0)
            return &bundle->contents[i];
    return NULL;
}

bool bundle_encode(const Bundle *bundle, Buffer *output)
{
    cJSON *header = header_new("replay");
    Buffer contents = {};

    json_put_count(header, "version", BUNDLE_VERSION);
    json_put_string(header, "failure", bundle->failure);
    json_put_string(header, "compiler", bundle->compiler);
    json_put_string(header, "command", bundle->command);
    request_to_json(&bundle->request, cJSON_AddObjectToObject(header, "request"));

    cJSON *files = cJSON_AddArrayToObject(header, "files");
    for (size_t i = 0; i < bundle->paths.count; i++) {
        cJSON *file = cJSON_CreateObject();
        json_put_string(file, "path", bundle->paths.items[i]);
        json_put_count(file, "size", bundle->contents[i].size);
        cJSON_AddItemToArray(files, file);
        buffer_append_bytes(&contents, bundle->contents[i]);
    }
    Bytes blob = buffer_bytes(&contents);
    bool fits = frame_encode(output, header, &blob, 1);
    buffer_free(&contents);
    return fits;
}

static const char *read_frame(const Frame *frame, Bundle *bundle)
{
    const cJSON *header = frame->header, *file;
    Bytes rest = frame->blobs[0];

    if (strcmp(frame->type, "replay") != 0 || frame->blob_count != 1)
        return "it is not a replay bundle";
    if (json_count(header, "version") != BUNDLE_VERSION)
        return "it is from a newer shadercd";
    char *problem =
        request_from_json(cJSON_GetObjectItemCaseSensitive(header, "request"), &bundle->request);
    bool is_malformed = problem != NULL;
    free(problem);
    if (is_malformed)
        return "its request is malformed";
    bundle->failure = string_copy(json_string(header, "failure"));
    bundle->compiler = string_copy(json_string(header, "compiler"));
    bundle->command = string_copy(json_string(header, "command"));
    cJSON_ArrayForEach (file, cJSON_GetObjectItemCaseSensitive(header, "files")) {
        uint64_t size = json_count(file, "size");
        if (!json_string(file, "path") || size > rest.size || bundle->paths.count > LIMIT_JOB_PATHS)
            return "its list of files is malformed";
        bundle_add_file(bundle, json_string(file, "path"), (Bytes){rest.data, size});
        rest = bytes_skip(rest, size);
    }
    return bundle->paths.count ? NULL : "it holds no source";
}

const char *bundle_decode(Bytes input, Bundle *bundle)
{
    Frame frame;

    *bundle = (Bundle){};
    if (frame_decode(input, &frame))
        return "it is not a replay bundle, or is cut short";

    const char *problem = read_frame(&frame, bundle);
    frame_free(&frame);
    return problem;
}

void bundle_free(Bundle *bundle)
{
    request_free(&bundle->request);
    free(bundle->failure);
    free(bundle->compiler);
    free(bundle->command);
    string_list_free(&bundle->paths);
    free(bundle->contents);
    *bundle = (Bundle){};
}
