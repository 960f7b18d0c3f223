#include "client/request.h"

#define SAME_STATUS(name) static_assert((int)SCD_##name == (int)STATUS_##name, #name)
SAME_STATUS(OK);
SAME_STATUS(COMPILE_ERROR);
SAME_STATUS(FILE_ERROR);
SAME_STATUS(BAD_REQUEST);
SAME_STATUS(CRASHED);
SAME_STATUS(LIMIT);
SAME_STATUS(MISMATCH);
SAME_STATUS(UNAVAILABLE);
SAME_STATUS(CANCELLED);

void scd_result_free(scd_result *result)
{
    if (!result)
        return;
    result_free(&result->fields);
    string_list_free(&result->reads);
    string_list_free(&result->misses);
    free(result->explanation);
    free(result->warning);
    free(result);
}

scd_status scd_result_status(const scd_result *result)
{
    return (scd_status)result->fields.status;
}

void *scd_result_tag(const scd_result *result)
{
    return result->tag;
}

const char *scd_result_message(const scd_result *result)
{
    return result->fields.message ? result->fields.message : "";
}

const char *scd_result_diagnostics(const scd_result *result)
{
    return buffer_string(&result->fields.diagnostics);
}

unsigned scd_result_warning_count(const scd_result *result)
{
    return result->fields.warning_count;
}

unsigned scd_result_error_count(const scd_result *result)
{
    return result->fields.error_count;
}

const void *scd_result_output(const scd_result *result, const char *name, size_t *size)
{
    const Output *output = result_output(&result->fields, name);

    if (size)
        *size = output ? output->data.size : 0;
    return output ? buffer_string(&output->data) : NULL;
}

const char *scd_result_output_file_name(const scd_result *result, const char *name)
{
    const Output *output = result_output(&result->fields, name);

    return output ? output->file_name : NULL;
}

const char *scd_result_read_path(const scd_result *result, size_t index)
{
    return index < result->reads.count ? result->reads.items[index] : NULL;
}

const char *scd_result_missed_path(const scd_result *result, size_t index)
{
    return index < result->misses.count ? result->misses.items[index] : NULL;
}

bool scd_result_reused(const scd_result *result)
{
    return result->reused;
}

const char *scd_result_explanation(const scd_result *result)
{
    return result->explanation ? result->explanation : "";
}

uint64_t scd_result_microseconds(const scd_result *result)
{
    return result->fields.microseconds;
}
