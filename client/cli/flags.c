#include "client/cli/flags.h"

#include <string.h>

#include "support/nearest.h"

static void describe(const FlagReader *reader, Buffer *text)
{
    buffer_printf(text, "%s\n%s", reader->usage, reader->flags->name ? "\n" : "");
    for (const Flag *flag = reader->flags; flag->name; flag++) {
        char *form = string_format("%s %s", flag->name, flag->value_name ? flag->value_name : "");
        buffer_printf(text, "  %-22s %s\n", form, flag->help);
        free(form);
    }
}

/* Returns what follows the flag's name in the word, or NULL if the word is not this flag. */
static const char *match(const Flag *flag, const char *word)
{
    if (!string_starts_with(word, flag->name))
        return NULL;

    const char *rest = word + strlen(flag->name);
    bool is_long = flag->name[1] == '-';
    return !*rest || (flag->value_name && (!is_long || *rest == '=')) ? rest : NULL;
}

bool flags_stopped(const FlagReader *reader)
{
    return reader->report->exit_code || reader->report->out.size;
}

WordKind flags_next(FlagReader *reader, const Flag **flag, const char **value)
{
    const StringList *words = reader->words;

    if (!reader->flags_ended && reader->next < words->count &&
        strcmp(words->items[reader->next], "--") == 0) {
        reader->flags_ended = true;
        reader->next++;
    }
    if (reader->next == words->count || flags_stopped(reader))
        return WORD_END;

    const char *word = *value = words->items[reader->next++];
    if (reader->flags_ended || word[0] != '-' || !word[1])
        return WORD_OPERAND;
    for (*flag = reader->flags; (*flag)->name; ++*flag) {
        const char *rest = match(*flag, word);
        if (!rest)
            continue;
        if (*rest)
            *value = rest + (word[1] == '-');
        else if ((*flag)->value_name && reader->next < words->count)
            *value = words->items[reader->next++];
        else if ((*flag)->value_name)
            report_error(reader->report, EXIT_USAGE, "%s needs its %s", word, (*flag)->value_name);
        return flags_stopped(reader) ? WORD_END : WORD_FLAG;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        describe(reader, &reader->report->out);
        return WORD_END;
    }
    return WORD_UNKNOWN;
}

bool flags_refuse(const FlagReader *reader, const char *word)
{
    Nearest nearest = {.wanted = word};

    for (const Flag *flag = reader->flags; flag->name; flag++)
        nearest_offer(&nearest, flag->name);
    nearest_offer(&nearest, "--help");
    return report_error(reader->report, EXIT_USAGE, "unknown option '%s'; did you mean '%s'?", word,
                        nearest.best);
}

bool flags_read_simple(FlagReader *reader, unsigned *actions, const char **operand)
{
    const Flag *flag;
    const char *value;

    for (WordKind kind; (kind = flags_next(reader, &flag, &value)) != WORD_END;) {
        if (kind == WORD_FLAG)
            *actions |= (unsigned)flag->action;
        else if (kind == WORD_UNKNOWN)
            flags_refuse(reader, value);
        else if (operand && !*operand)
            *operand = value;
        else
            report_error(reader->report, EXIT_USAGE, "unexpected argument '%s'", value);
    }
    return !flags_stopped(reader);
}
