#include "client/cli/build/args.h"

bool args_read(Args *args, FlagReader *reader)
{
    const Flag *flag;
    const char *value;

    for (WordKind kind; (kind = flags_next(reader, &flag, &value)) != WORD_END;) {
        if (kind == WORD_UNKNOWN)
            flags_refuse(reader, value);
        else
            string_list_add(&args->values[kind == WORD_FLAG ? flag->action : ARG_OPERAND], value);
    }
    if (args->values[ARG_OPERAND].count > 1 && !flags_stopped(reader))
        report_error(reader->report, EXIT_USAGE, "unexpected argument '%s'",
                     args->values[ARG_OPERAND].items[1]);
    return !flags_stopped(reader);
}

const char *args_last(const Args *args, Arg arg, const char *otherwise)
{
    const StringList *values = &args->values[arg];

    return values->count ? values->items[values->count - 1] : otherwise;
}

bool args_have(const Args *args, Arg arg)
{
    return args->values[arg].count > 0;
}

void args_free(Args *args)
{
    for (Arg arg = 0; arg < ARG_COUNT; arg++)
        string_list_free(&args->values[arg]);
}
