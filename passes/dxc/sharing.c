/* Which other jobs may be given this job's result. An argument narrows it unless the option table
 * vouches for it. */
#include <string.h>

#include "passes/dxc/job.h"

/* Bitcode packs strings at any bit offset: a character takes a byte, or two 6-bit groups of which
 * the first is marked as continued. Only the bytes that the text fills wholly are compared. */
static bool contains_packed(Bytes bytes, const char *text, bool is_grouped, unsigned offset)
{
    Buffer packed = {};
    unsigned bits = 0, count = offset;

    for (; *text; text++) {
        unsigned code = (unsigned char)*text;

        bits |= (is_grouped ? (code & 31) | 32 | (code >> 5) << 6 : code) << count;
        for (count += is_grouped ? 12 : 8; count >= 8; count -= 8, bits >>= 8)
            buffer_append(&packed, &(unsigned char){(unsigned char)bits}, 1);
    }

    Bytes whole = bytes_skip(buffer_bytes(&packed), 1);
    bool found = memmem(bytes.data, bytes.size, whole.data, whole.size) != NULL;

    buffer_free(&packed);
    return found;
}

/* As a template's argument, a type without a name is spelt "(anonymous struct at PATH:LINE)". */
static bool names_anonymous_type(Bytes output)
{
    const char *const text = "(anonymous ";

    for (unsigned offset = 0; offset < 8; offset++) {
        if (contains_packed(output, text, false, offset) ||
            contains_packed(output, text, true, offset))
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
    for (size_t index = 0; index < result->output_count; index++) {
        if (result->sharing == SHARING_SAME_TEXT &&
            names_anonymous_type(buffer_bytes(&result->outputs[index].data)))
            result_limit_sharing(result, SHARING_SAME_FILES);
    }
}
