/* Turns a command line into the library's arguments. Debug info records them, so they are spelt
 * exactly as the dxc program spells them. */
#include <string.h>

#include "passes/dxc/job.h"

static const struct {
    const char *alias, *spelling;
} aliases[] = {
    {"Vi", "-H"},
    {"all-warnings", "-Wall"},
    {"vkbr", "-fvk-bind-register"},
};

void wide_list_adopt(WideList *list, wchar_t *text)
{
    list->items = memory_extend(list->items, list->count, sizeof(*list->items));
    list->items[list->count++] = text;
}

void wide_list_free(WideList *list)
{
    for (size_t index = 0; index < list->count; index++)
        free(list->items[index]);
    free(list->items);
    *list = (WideList){};
}

static wchar_t *widen(DxcJob *job, const char *text)
{
    wchar_t *wide = com_widen(text);

    if (!wide)
        result_fail(job->result, STATUS_BAD_REQUEST, "DXC takes only UTF-8 paths and arguments");
    return wide;
}

static char *spell_name(const DxcArgument *argument)
{
    const char *name = argument->option->name;

    for (size_t index = 0; index < COUNT_OF(aliases); index++) {
        if (strcmp(name, aliases[index].alias) == 0)
            return string_copy(aliases[index].spelling);
    }
    if (argument->option->shape == DXC_JOINED)
        return string_copy(argument->words[0]);
    return bytes_to_string((Bytes){argument->words[0], 1 + strlen(name)});
}

/* The library drops every word that starts like -E or -T, even a value such as /Tools/include. */
static bool would_be_dropped(const char *word)
{
    return (word[0] == '-' || word[0] == '/') && (word[1] == 'E' || word[1] == 'T');
}

static void spell_argument(const DxcArgument *argument, StringList *words)
{
    DxcShape shape = argument->option->shape;
    char *name = spell_name(argument);

    if (shape != DXC_SEPARATE && shape != DXC_EITHER) {
        string_list_add(words, name);
        for (size_t index = 1; index < argument->word_count; index++)
            string_list_add(words, argument->words[index]);
    } else if (would_be_dropped(argument->value)) {
        string_list_adopt(words, string_format("%s %s", name, argument->value));
    } else {
        string_list_add(words, name);
        string_list_add(words, argument->value);
    }
    free(name);
}

static bool reaches_library(const DxcLine *line, size_t index)
{
    const DxcOption *option = line->arguments[index].option;

    /* A word after a flag that we do not know may be its value. */
    if (option->role == DXC_INPUT && index > 0)
        option = line->arguments[index - 1].option->role == DXC_UNKNOWN
                     ? line->arguments[index - 1].option
                     : option;
    if (option->role == DXC_UNKNOWN)
        return !line->last[DXC_ALLOW_UNKNOWN];
    return !(option->traits & DXC_PROGRAM);
}

bool dxc_call_from_line(DxcJob *job, DxcCall *call)
{
    const DxcLine *line = &job->line;
    char *profile = string_copy(line->last[DXC_PROFILE] ? line->last[DXC_PROFILE] : "");
    const char *entry = line->last[DXC_ENTRY] ? line->last[DXC_ENTRY] : "main";
    StringList words = {};

    for (size_t index = 0; index < line->count; index++) {
        const DxcArgument *argument = &line->arguments[index];

        if (reaches_library(line, index))
            spell_argument(argument, &words);
        /* The program hands over each define a second time. */
        if (argument->option->role == DXC_DEFINE && *argument->value)
            wide_list_adopt(&call->defines, widen(job, argument->value));
    }
    if (line->last[DXC_DUMP_AST])
        string_list_add(&words, "-ast-dump");
    if (dxc_profile_is_promoted(profile) && !line->last[DXC_LINK]) {
        if (strcmp(profile + 3, "5_1") != 0)
            string_list_add(&words, "-flegacy-resource-reservation");
        profile[3] = '6';
        profile[5] = '0';
    }
    for (size_t index = 0; index < words.count; index++)
        wide_list_adopt(&call->arguments, widen(job, words.items[index]));
    call->path = widen(job, job->path);
    call->entry = widen(job, string_starts_with(profile, "lib_") ? "lib.no::entry" : entry);
    call->profile = widen(job, profile);
    string_list_free(&words);
    free(profile);
    return job->result->status == STATUS_OK;
}

void dxc_call_free(DxcCall *call)
{
    free(call->path);
    free(call->entry);
    free(call->profile);
    wide_list_free(&call->arguments);
    wide_list_free(&call->defines);
    *call = (DxcCall){};
}
