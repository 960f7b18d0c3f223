/* Command lines, from their words to the files that they write. The head is a line of a batch, or
 * Bazel's requests. The files are response files and the like, and also each job's outputs. */

#include <string.h>

#include "client/cli/bazel_input.h"
#include "client/cli/subcommands.h"
#include "client/cli/words.h"
#include "client/request.h"
#include "protocol/dxc_line.h"
#include "tests/fuzz/files.h"

STAND_IN(scd_command);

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

/* Frees the words before the command ends, since it must have copied what it keeps. */
static void run(StringList *words)
{
    Command command = {};

    subcommand_parse_job(NULL, words, &command);
    string_list_free(words);
    if (command.request_count)
        finish(&command);
    else
        REQUIRE(!command.report.exit_code || command.report.err.size);
    command_free(&command);
}

/* Returns the objects with a line break after each, and then any complaint. */
static Buffer cut_bazel_stream(Bytes stream, size_t piece_size)
{
    BazelInput input = {};
    Buffer found = {};
    const char *problem = NULL;

    for (Bytes object; stream.size && !problem; stream = bytes_skip(stream, piece_size)) {
        buffer_append(&input.text, stream.data,
                      piece_size < stream.size ? piece_size : stream.size);
        while (!(problem = bazel_input_take(&input, &object)) && object.size) {
            buffer_append_bytes(&found, object);
            buffer_append_string(&found, "\n");
        }
    }
    buffer_append_string(&found, problem ? problem : "");
    buffer_free(&input.text);
    return found;
}

void fuzz_one(Bytes input)
{
    Bytes line = files_open(input);
    Buffer whole = cut_bazel_stream(line, line.size), in_pieces = cut_bazel_stream(line, 3);
    StringList words = {};

    REQUIRE(bytes_equal(buffer_bytes(&whole), buffer_bytes(&in_pieces)));
    if (!words_split(line, &words))
        run(&words);
    string_list_free(&words);
    buffer_free(&whole);
    buffer_free(&in_pieces);
    files_close();
}
