#include "protocol/request.h"

#include <string.h>

void request_add_option(Request *request, const char *name, const char *value)
{
    request->options =
        memory_extend(request->options, request->option_count, sizeof *request->options);
    request->options[request->option_count++] = (Option){string_copy(name), string_copy(value)};
}

const char *request_option(const Request *request, const char *name)
{
    for (size_t i = request->option_count; i-- > 0;)
        if (strcmp(request->options[i].name, name) == 0)
            return request->options[i].value;
    return NULL;
}

bool request_flag(const Request *request, const char *name)
{
    const char *value = request_option(request, name);

    return value && strcmp(value, "true") == 0;
}

static bool declares_version(Bytes source)
{
    return bytes_start_with(bytes_without_bom(source), "#version") ||
           bytes_contain(source, "\n#version");
}

void request_resolve_format(Request *request, Bytes source)
{
    if (!request->from)
        request->from = format_from_magic(source);
    if (!request->from)
        request->from = format_from_path(request->path);
    if (!request->from && request_option(request, "profile") && !declares_version(source))
        request->from = FORMAT_HLSL;
    if (!request->from || request->from == FORMAT_ESSL)
        request->from = FORMAT_GLSL;
}

void request_to_json(const Request *request, cJSON *header)
{
    json_put_string(header, "from", request->from ? format_name(request->from) : NULL);
    json_put_string(header, "to", format_name(request->to));
    json_put_string(header, "path", request->path);
    json_put_string(header, "toolchain", request->toolchain);
    json_put_strings(header, "defines", &request->defines);
    json_put_strings(header, "include_dirs", &request->include_dirs);
    json_put_strings(header, "outputs", &request->outputs);
    json_put_flag(header, "no_cache", request->no_cache);
    json_put_flag(header, "verify", request->verify);
    json_put_flag(header, "explain", request->explain);

    cJSON *options = request->option_count ? cJSON_AddArrayToObject(header, "options") : NULL;
    for (size_t i = 0; i < request->option_count; i++) {
        cJSON *pair = cJSON_CreateArray();
        cJSON_AddItemToArray(pair, cJSON_CreateStringReference(request->options[i].name));
        cJSON_AddItemToArray(pair, cJSON_CreateStringReference(request->options[i].value));
        cJSON_AddItemToArray(options, pair);
    }
}

static bool options_from_json(const cJSON *options, Request *request)
{
    const cJSON *pair;

    if (options && !cJSON_IsArray(options))
        return false;
    cJSON_ArrayForEach (pair, options) {
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(pair, 0));
        const char *value = cJSON_GetStringValue(cJSON_GetArrayItem(pair, 1));
        if (!cJSON_IsArray(pair) || cJSON_GetArraySize(pair) != 2 || !name || !value)
            return false;
        request_add_option(request, name, value);
    }
    return true;
}

char *request_from_json(const cJSON *header, Request *request)
{
    const char *from = json_string(header, "from");
    const char *to = json_string(header, "to");

    *request = (Request){
        .from = from ? format_from_name(from) : FORMAT_UNKNOWN,
        .to = to ? format_from_name(to) : FORMAT_UNKNOWN,
        .path = string_copy(json_string(header, "path")),
        .toolchain = string_copy(json_string(header, "toolchain")),
        .no_cache = json_flag(header, "no_cache"),
        .verify = json_flag(header, "verify"),
        .explain = json_flag(header, "explain"),
    };
    if (!to || !request->path)
        return string_copy("a job needs \"path\" and \"to\"");
    if (!request->path[0])
        return string_copy("the input file's name is empty");
    if (strlen(request->path) > LIMIT_PATH_BYTES)
        return string_format("the path is longer than the limit of %d bytes", LIMIT_PATH_BYTES);
    if (!request->to || (from && !request->from))
        return string_format("unknown format '%s'", request->to ? from : to);
    if (!json_strings(header, "defines", &request->defines) ||
        !json_strings(header, "include_dirs", &request->include_dirs) ||
        !json_strings(header, "outputs", &request->outputs))
        return string_copy("\"defines\", \"include_dirs\" and \"outputs\" are lists of strings");
    if (!options_from_json(cJSON_GetObjectItemCaseSensitive(header, "options"), request))
        return string_copy("\"options\" is a list of [name, value] pairs of strings");
    return NULL;
}

size_t request_memory(const Request *request)
{
    enum {
        OVERHEAD = 40
    };
    const StringList *lists[] = {&request->defines, &request->include_dirs, &request->outputs};
    size_t bytes = strlen(request->path) + (request->toolchain ? strlen(request->toolchain) : 0);

    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            bytes += OVERHEAD + strlen(lists[list]->items[i]);
    for (const Option *each = request->options;
         each && each < request->options + request->option_count; each++)
        bytes += 2 * OVERHEAD + strlen(each->name) + strlen(each->value);
    return bytes;
}

void request_copy(Request *copy, const Request *request)
{
    *copy = (Request){
        .from = request->from,
        .to = request->to,
        .path = string_copy(request->path),
        .toolchain = string_copy(request->toolchain),
        .no_cache = request->no_cache,
        .verify = request->verify,
        .explain = request->explain,
    };
    string_list_add_all(&copy->defines, &request->defines);
    string_list_add_all(&copy->include_dirs, &request->include_dirs);
    string_list_add_all(&copy->outputs, &request->outputs);
    for (size_t i = 0; i < request->option_count; i++)
        request_add_option(copy, request->options[i].name, request->options[i].value);
}

void request_free(Request *request)
{
    free(request->path);
    free(request->toolchain);
    string_list_free(&request->defines);
    string_list_free(&request->include_dirs);
    string_list_free(&request->outputs);
    for (size_t i = 0; i < request->option_count; i++) {
        free(request->options[i].name);
        free(request->options[i].value);
    }
    free(request->options);
    *request = (Request){};
}
