/* Which other jobs may be given this job's result. An argument narrows it unless the option table
 * vouches for it. */
#include <string.h>

#include "passes/dxc/job.h"

/* Bitcode packs its strings at any bit offset. The first and last bytes there are partly others'.
 */
static bool contains_at_any_bit(Bytes bytes, const char *text)
{
    Buffer shifted = {0};
    bool found = false;

    for (unsigned shift = 0; shift < 8 && !found; shift++) {
        shifted.size = 0;
        for (const unsigned char *at = (const unsigned char *)text; at[1]; at++) {
            unsigned char byte = (unsigned char)(at[1] << shift | at[0] >> (8 - shift));

            buffer_append(&shifted, &byte, 1);
        }
        found = memmem(bytes.data, bytes.size, shifted.data, shifted.size) != NULL;
    }
    buffer_free(&shifted);
    return found;
}

/* As a template's argument, a type without a name is spelt "(anonymous struct at PATH:LINE)". */
static bool names_anonymous_type(const Result *result)
{
    for (size_t index = 0; index < result->output_count; index++) {
        if (contains_at_any_bit(buffer_bytes(&result->outputs[index].data), "(anonymous "))
            return true;
    }
    return false;
}

static Sharing sharing_of_argument(const DxcJob *job, const DxcArgument *argument)
{
    DxcRole role = argument->option->role;
    bool is_declared = (size_t)(argument->words - job->words.items) < job->declared_word_count;

    if (role == DXC_TIME_REPORT || role == DXC_TIME_TRACE)
        return SHARING_NONE;
    /* The daemon sees the request's own defines and directories, and no others. */
    if ((role == DXC_DEFINE || role == DXC_INCLUDE_DIR) && is_declared)
        return SHARING_SAME_TEXT;
    /* The entry point names a macro, which is read without being expanded in the text. */
    if (role == DXC_PROFILE && string_starts_with(argument->value, "rootsig"))
        return SHARING_SAME_REQUEST;
    /* A library keeps the function that initialises its globals, which is named for the file. */
    if (role == DXC_PROFILE && string_starts_with(argument->value, "lib"))
        return SHARING_SAME_FILES;
    return argument->option->traits & DXC_SHAREABLE ? SHARING_SAME_TEXT : SHARING_SAME_REQUEST;
}

void dxc_limit_sharing(const DxcJob *job)
{
    Result *result = job->result;

    for (size_t index = 0; index < job->line.count; index++)
        result_limit_sharing(result, sharing_of_argument(job, &job->line.arguments[index]));
    if (result->sharing == SHARING_SAME_TEXT && names_anonymous_type(result))
        result_limit_sharing(result, SHARING_SAME_FILES);
}
