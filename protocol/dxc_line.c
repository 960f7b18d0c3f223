#include "protocol/dxc_line.h"

#include <string.h>

static const DxcOption input_option = {"", DXC_JOINED, DXC_PROGRAM, DXC_INPUT};
static const DxcOption unknown_option = {"", DXC_JOINED, 0, DXC_UNKNOWN};

static const size_t values_of_shape[] = {
    [DXC_SEPARATE] = 1,  [DXC_EITHER] = 1,     [DXC_ONE_WORD] = 1,
    [DXC_TWO_WORDS] = 2, [DXC_FOUR_WORDS] = 4,
};

static bool accepts_prefix(const DxcOption *option, const char *word)
{
    bool has_two_dashes = word[0] == '-' && word[1] == '-';

    if (option->traits & DXC_SLASH)
        return !has_two_dashes || (option->traits & DXC_TWO_DASHES);
    return word[0] == '-' && has_two_dashes == ((option->traits & DXC_TWO_DASHES) != 0);
}

static bool accepts_rest(const DxcOption *option, const char *rest)
{
    return *rest == '\0' || option->shape == DXC_JOINED || option->shape == DXC_EITHER ||
           (option->shape == DXC_SEPARATE && *rest == ' ');
}

/* The longest name that fits wins. Sets *rest to what follows it. */
static const DxcOption *find_option(const char *word, const char **rest)
{
    *rest = word;
    if ((word[0] != '-' && word[0] != '/') || word[1] == '\0')
        return &input_option;

    const char *name = word + (string_starts_with(word, "--") ? 2 : 1);
    size_t low = 0, high = dxc_option_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (strcmp(dxc_options[middle].name, name) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (low > 0 && dxc_options[low - 1].name[0] == name[0]) {
        const DxcOption *option = &dxc_options[--low];
        size_t size = strlen(option->name);

        if (strncmp(name, option->name, size) == 0 && accepts_prefix(option, word) &&
            accepts_rest(option, name + size)) {
            *rest = name + size;
            return option;
        }
    }
    return word[0] == '/' ? &input_option : &unknown_option;
}

void dxc_line_read(DxcLine *line, const StringList *words)
{
    *line = (DxcLine){.arguments = memory_zeroed(words->count + 1, sizeof(DxcArgument))};

    for (size_t index = 0; index < words->count;) {
        DxcArgument argument = {.words = &words->items[index], .word_count = 1};

        if (argument.words[0][0] == '\0') {
            index++;
            continue;
        }
        argument.option = find_option(argument.words[0], &argument.value);

        size_t value_count = values_of_shape[argument.option->shape];

        if (value_count > 0)
            argument.value += strspn(argument.value, " ");
        if (value_count > 0 && *argument.value == '\0') {
            if (value_count >= words->count - index) {
                line->incomplete = argument.words[0];
                return;
            }
            argument.word_count += value_count;
            argument.value = argument.words[1];
        }
        line->last[argument.option->role] =
            value_count > 0 && *argument.value == '\0' ? NULL : argument.value;
        line->traits |= argument.option->traits;
        line->arguments[line->count++] = argument;
        index += argument.word_count;
    }
}

void dxc_line_free(DxcLine *line)
{
    free(line->arguments);
    *line = (DxcLine){};
}

bool dxc_line_preprocesses(const DxcLine *line)
{
    return line->last[DXC_PREPROCESS] || line->last[DXC_PREPROCESS_OLD];
}

bool dxc_line_lists_dependencies(const DxcLine *line)
{
    return line->last[DXC_DEPENDENCIES] || line->last[DXC_DEPENDENCIES_BESIDE] ||
           line->last[DXC_DEPENDENCIES_FILE];
}

bool dxc_line_dumps_text(const DxcLine *line)
{
    return dxc_line_lists_dependencies(line) || line->last[DXC_DUMP_AST] ||
           line->last[DXC_DUMP_TEXT];
}

bool dxc_word_is_input(const char *word)
{
    const char *rest;

    return find_option(word, &rest) == &input_option;
}

bool dxc_request_takes_binary(const Request *request)
{
    for (size_t index = 0; index < request->option_count; index++) {
        const Option *option = &request->options[index];
        const char *rest;
        DxcRole role = strcmp(option->name, "dxc-argument") == 0
                           ? find_option(option->value, &rest)->role
                           : DXC_OTHER;

        if (role == DXC_DUMP_BINARY || role == DXC_LINK || role == DXC_RECOMPILE)
            return true;
    }
    return false;
}

bool dxc_profile_is_promoted(const char *profile)
{
    static const char *const old_models[] = {"_4_0", "_4_1", "_5_0", "_5_1"};

    if (!profile || strlen(profile) != 6 || profile[1] != 's')
        return false;
    for (size_t index = 0; index < COUNT_OF(old_models); index++) {
        if (strcmp(profile + 2, old_models[index]) == 0)
            return strchr("cdghpv", profile[0]) != NULL;
    }
    return false;
}
