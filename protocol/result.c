#include "protocol/result.h"

#include <string.h>

bool result_fail(Result *result, Status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    free(result->message);
    result->message = message;
    result->status = status;
    return false;
}

static size_t output_index(const Result *result, const char *name)
{
    size_t index = 0;

    while (index < result->output_count && strcmp(result->outputs[index].name, name) != 0)
        index++;
    return index;
}

static void output_free(Output *output)
{
    free(output->name);
    free(output->file_name);
    buffer_free(&output->data);
}

Output *result_set_output(Result *result, const char *name, Bytes data)
{
    size_t index = output_index(result, name);
    Output output = {.name = string_copy(name)};

    if (index == COUNT_OF(result->outputs))
        abort();
    buffer_append_bytes(&output.data, data);
    if (index == result->output_count)
        result->output_count++;
    else
        output_free(&result->outputs[index]);
    result->outputs[index] = output;
    return &result->outputs[index];
}

const Output *result_output(const Result *result, const char *name)
{
    size_t index = output_index(result, name);

    return index < result->output_count ? &result->outputs[index] : NULL;
}

void result_limit_sharing(Result *result, Sharing sharing)
{
    if (sharing > result->sharing)
        result->sharing = sharing;
}

bool result_equal(const Result *left, const Result *right)
{
    if (left->status != right->status || left->output_count != right->output_count ||
        !bytes_equal(buffer_bytes(&left->diagnostics), buffer_bytes(&right->diagnostics)))
        return false;
    for (size_t i = 0; i < left->output_count; i++)
        if (!bytes_equal(buffer_bytes(&left->outputs[i].data),
                         buffer_bytes(&right->outputs[i].data)))
            return false;
    return true;
}

bool result_encode(Buffer *output, cJSON *header, const Result *result)
{
    Bytes blobs[LIMIT_BLOBS] = {buffer_bytes(&result->diagnostics)};
    cJSON *outputs = cJSON_AddArrayToObject(header, "outputs");

    json_put_string(header, "status", status_name(result->status));
    json_put_string(header, "message", result->message);
    json_put_count(header, "warnings", result->warning_count);
    json_put_count(header, "errors", result->error_count);
    json_put_count(header, "sharing", result->sharing);
    json_put_flag(header, "paused", result->paused);
    json_put_count(header, "microseconds", result->microseconds);
    for (size_t i = 0; i < result->output_count; i++) {
        cJSON *entry = cJSON_CreateObject();
        json_put_string(entry, "name", result->outputs[i].name);
        json_put_string(entry, "file_name", result->outputs[i].file_name);
        cJSON_AddItemToArray(outputs, entry);
        blobs[i + 1] = buffer_bytes(&result->outputs[i].data);
    }
    return frame_encode(output, header, blobs, result->output_count + 1);
}

static bool is_bare_file_name(const char *name)
{
    return name[0] && !strpbrk(name, "/\\") && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

bool result_decode(const Frame *frame, Result *result)
{
    const cJSON *header = frame->header;
    const cJSON *outputs = cJSON_GetObjectItemCaseSensitive(header, "outputs");
    uint64_t sharing = json_count(header, "sharing");

    *result = (Result){
        .message = string_copy(json_string(header, "message")),
        .warning_count = (unsigned)json_count(header, "warnings"),
        .error_count = (unsigned)json_count(header, "errors"),
        .sharing = sharing < SHARING_NONE ? (Sharing)sharing : SHARING_NONE,
        .paused = json_flag(header, "paused"),
        .microseconds = json_count(header, "microseconds"),
    };
    if (!status_from_name(json_string(header, "status"), &result->status) ||
        (size_t)cJSON_GetArraySize(outputs) + 1 != frame->blob_count)
        return false;
    buffer_append_bytes(&result->diagnostics, frame->blobs[0]);
    for (size_t i = 1; i < frame->blob_count; i++) {
        const cJSON *entry = cJSON_GetArrayItem(outputs, (int)i - 1);
        const char *name = json_string(entry, "name");
        const char *file_name = json_string(entry, "file_name");
        if (!name || (file_name && !is_bare_file_name(file_name)))
            return false;
        result_set_output(result, name, frame->blobs[i])->file_name = string_copy(file_name);
    }
    return true;
}

void result_copy(Result *copy, const Result *result)
{
    *copy = *result;
    copy->message = string_copy(result->message);
    copy->diagnostics = (Buffer){};
    buffer_append_bytes(&copy->diagnostics, buffer_bytes(&result->diagnostics));
    copy->output_count = 0;
    for (const Output *each = result->outputs; each < result->outputs + result->output_count;
         each++)
        result_set_output(copy, each->name, buffer_bytes(&each->data))->file_name =
            string_copy(each->file_name);
}

void result_free(Result *result)
{
    free(result->message);
    buffer_free(&result->diagnostics);
    for (size_t i = 0; i < result->output_count; i++)
        output_free(&result->outputs[i]);
    *result = (Result){};
}
