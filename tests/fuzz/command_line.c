/* Command lines, from their words to the files that they write. The head is a line of a batch. The
 * other files are response files and the like, and also the outputs of each job. */

#include <string.h>

#include "client/cli/subcommands.h"
#include "client/cli/words.h"
#include "client/request.h"
#include "protocol/dxc_line.h"
#include "tests/fuzz/files.h"

__typeof__(scd_command) __wrap_scd_command;

/* In place of the daemon, which parsers ask for the passes' options. */
scd_result *__wrap_scd_command(scd_client *client, const char *command)
{
    static const char passes[] =
        "{\"passes\": [{\"name\": \"glsl-spirv\", \"version\": \"1\", \"options\": ["
        "{\"name\": \"flag\", \"kind\": \"flag\"}, {\"name\": \"text\", \"kind\": \"text\"}]},"
        "{\"name\": \"hlsl-dxil\", \"version\": \"1\"}]}";
    scd_result *result = memory_zeroed(1, sizeof *result);

    result_set_output(&result->fields, OUTPUT_OBJECT, bytes_of_string(passes));
    return result;
}

/* The files "status" and "diagnostics" are those fields, and every other is an output. */
static scd_result *answer(const scd_request *request)
{
    const Sections *files = files_all();
    scd_result *result = memory_zeroed(1, sizeof *result);
    Result *fields = &result->fields;

    string_list_add(&result->reads, request->fields.path);
    for (size_t i = 1; i < files->count && i < COUNT_OF(fields->outputs); i++) {
        const Section *file = &files->items[i];
        char *text = bytes_to_string(file->contents);

        if (strcmp(file->name, "status") == 0)
            status_from_name(text, &fields->status);
        else if (strcmp(file->name, "diagnostics") == 0)
            buffer_append_bytes(&fields->diagnostics, file->contents);
        else
            result_set_output(fields, file->name, file->contents);
        string_list_add(&result->reads, file->name);
        free(text);
    }
    return result;
}

static void finish(Command *command)
{
    scd_result **results = memory_zeroed(command->request_count, sizeof *results);

    for (size_t i = 0; i < command->request_count; i++) {
        dxc_request_takes_binary(&command->requests[i]->fields);
        results[i] = answer(command->requests[i]);
    }
    command->finish(command, results);
    for (size_t i = 0; i < command->request_count; i++)
        scd_result_free(results[i]);
    free(results);
}

void fuzz_one(Bytes input)
{
    StringList words = {0};
    Command command = {0};

    if (!words_split(files_open(input), &words) && words.count) {
        const Subcommand *subcommand = subcommand_find(words.items[0], &command.report);

        if (subcommand && subcommand->parse)
            subcommand->parse(NULL, &(StringList){words.items + 1, words.count - 1}, &command);
    }
    /* First, since a command must have copied what it keeps. */
    string_list_free(&words);
    if (command.request_count)
        finish(&command);
    else
        REQUIRE(!command.report.exit_code || command.report.err.size);
    command_free(&command);
    files_close();
}
