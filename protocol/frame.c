#include "protocol/frame.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAGIC "SCD1"

enum {
    HEADER_SIZE_AT = 4,
    BLOB_COUNT_AT = 8,
    BLOB_BYTES_AT = 12
};

static const char *check_sizes(uint64_t header_size, uint64_t blob_count, uint64_t blob_bytes)
{
    if (header_size > (uint64_t)LIMIT_HEADER_MIB << 20)
        return "a frame's header is larger than the limit of 4 MiB";
    if (blob_count > LIMIT_BLOBS)
        return "a frame has more than the limit of 16 blobs";
    if (blob_bytes > (uint64_t)LIMIT_FRAME_MIB << 20)
        return "a frame's blobs are larger than the limit of 256 MiB";
    return NULL;
}

static size_t word_at(Bytes input, size_t offset)
{
    uint32_t word = 0;

    bytes_read_u32(input, offset, &word);
    return word;
}

const char *frame_measure(Bytes input, size_t *size)
{
    *size = FRAME_PREFIX_SIZE;
    if (input.size >= strlen(MAGIC) && !bytes_start_with(input, MAGIC))
        return "not a shadercd frame: it must start with " MAGIC;
    if (input.size < FRAME_PREFIX_SIZE)
        return NULL;

    size_t header_size = word_at(input, HEADER_SIZE_AT);
    size_t blob_count = word_at(input, BLOB_COUNT_AT);
    size_t blob_bytes = word_at(input, BLOB_BYTES_AT);
    const char *problem = check_sizes(header_size, blob_count, blob_bytes);
    if (!problem)
        *size += 4 * blob_count + header_size + blob_bytes;
    return problem;
}

/* cJSON would cut a string short at an escaped NUL, and so name another file or define. */
static bool holds_nul(Bytes json)
{
    if (memchr(json.data, 0, json.size))
        return true;
    for (const char *slash; json.size && (slash = memchr(json.data, '\\', json.size));) {
        json = bytes_skip(json, (size_t)(slash - json.data));
        if (bytes_start_with(json, "\\u0000"))
            return true;
        json = bytes_skip(json, 2);
    }
    return false;
}

const char *frame_decode(Bytes input, Frame *frame)
{
    size_t size;
    const char *problem = frame_measure(input, &size);

    if (problem || size != input.size)
        return problem ? problem : "a frame is cut short";
    *frame = (Frame){.blob_count = word_at(input, BLOB_COUNT_AT)};

    Bytes rest = bytes_skip(input, FRAME_PREFIX_SIZE + 4 * frame->blob_count);
    Bytes json = {rest.data, word_at(input, HEADER_SIZE_AT)};
    size_t total = 0;
    rest = bytes_skip(rest, json.size);
    for (size_t i = 0; i < frame->blob_count; i++) {
        frame->blobs[i] =
            (Bytes){bytes_skip(rest, total).data, word_at(input, FRAME_PREFIX_SIZE + 4 * i)};
        total += frame->blobs[i].size;
    }
    if (total != rest.size)
        return "a frame's blob sizes do not add up to its total";
    if (holds_nul(json))
        return "a frame's header holds a NUL character";

    const char *end = NULL;
    frame->header = cJSON_ParseWithLengthOpts(json.data, json.size, &end, false);
    frame->type = json_string(frame->header, "type");
    while (frame->type && end < json.data + json.size && strchr(" \t\r\n", *end))
        end++;
    if (frame->type && end == json.data + json.size)
        return NULL;
    frame_free(frame);
    return "a frame's header is not one JSON object with a \"type\"";
}

void frame_free(Frame *frame)
{
    cJSON_Delete(frame->header);
    *frame = (Frame){};
}

cJSON *header_new(const char *type)
{
    cJSON *header = cJSON_CreateObject();

    json_put_string(header, "type", type);
    return header;
}

bool frame_encode(Buffer *output, cJSON *header, const Bytes *blobs, size_t blob_count)
{
    char *json = cJSON_PrintBuffered(header, 2048, false);
    size_t blob_bytes = 0;

    cJSON_Delete(header);
    for (size_t i = 0; i < blob_count; i++)
        blob_bytes += blobs[i].size;
    bool fits = json && !check_sizes(strlen(json), blob_count, blob_bytes);
    if (fits) {
        buffer_append_string(output, MAGIC);
        buffer_append_u32(output, (uint32_t)strlen(json));
        buffer_append_u32(output, (uint32_t)blob_count);
        buffer_append_u32(output, (uint32_t)blob_bytes);
        for (size_t i = 0; i < blob_count; i++)
            buffer_append_u32(output, (uint32_t)blobs[i].size);
        buffer_append_string(output, json);
        for (size_t i = 0; i < blob_count; i++)
            buffer_append_bytes(output, blobs[i]);
    }
    cJSON_free(json);
    return fits;
}

const char *json_string(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
}

uint64_t json_count(const cJSON *object, const char *name)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);

    if (!cJSON_IsNumber(item) || !(item->valuedouble >= 0 && item->valuedouble < 0x1p53))
        return 0;
    uint64_t count = (uint64_t)item->valuedouble;
    return (double)count == item->valuedouble ? count : 0;
}

bool json_flag(const cJSON *object, const char *name)
{
    return cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(object, name));
}

bool json_strings(const cJSON *object, const char *name, StringList *list)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(object, name);
    const cJSON *item;

    if (array && !cJSON_IsArray(array))
        return false;
    cJSON_ArrayForEach (item, array) {
        if (!cJSON_IsString(item))
            return false;
        string_list_add(list, item->valuestring);
    }
    return true;
}

void json_put_string(cJSON *object, const char *name, const char *text)
{
    if (text)
        cJSON_AddItemToObjectCS(object, name, cJSON_CreateStringReference(text));
}

void json_put_count(cJSON *object, const char *name, uint64_t count)
{
    char digits[24];

    if (!count)
        return;
    /* cJSON's own numbers go through printf and scanf as doubles: slow, and inexact when large. */
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    cJSON_AddItemToObjectCS(object, name, cJSON_CreateRaw(digits));
}

void json_put_flag(cJSON *object, const char *name, bool flag)
{
    if (flag)
        cJSON_AddItemToObjectCS(object, name, cJSON_CreateTrue());
}

void json_put_strings(cJSON *object, const char *name, const StringList *list)
{
    if (!list->count)
        return;
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < list->count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateStringReference(list->items[i]));
    cJSON_AddItemToObjectCS(object, name, array);
}
