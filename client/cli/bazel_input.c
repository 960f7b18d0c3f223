#include "client/cli/bazel_input.h"

enum {
    LARGEST_OBJECT = 64 << 20
};

/* Returns whether the character closes the object. */
static bool step(BazelInput *input, char character)
{
    if (input->is_escaped)
        input->is_escaped = false;
    else if (character == '"')
        input->in_string = !input->in_string;
    else if (input->in_string)
        input->is_escaped = character == '\\';
    else if (character == '{')
        input->depth++;
    else if (character == '}')
        input->depth--;
    return !input->depth;
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

const char *bazel_input_take(BazelInput *input, Bytes *object)
{
    *object = (Bytes){};
    while (input->scanned < input->text.size) {
        char character = input->text.data[input->scanned++];
        if (!input->depth && is_blank(character)) {
            input->start = input->scanned;
        } else if (!input->depth && character != '{') {
            return "it is not JSON; set requires-worker-protocol to json";
        } else if (input->scanned - input->start > LARGEST_OBJECT) {
            return "it is larger than the limit of 64 MiB";
        } else if (step(input, character)) {
            *object = (Bytes){input->text.data + input->start, input->scanned - input->start};
            input->start = input->scanned;
            return NULL;
        }
    }
    if (input->start)
        buffer_drop_front(&input->text, input->start);
    input->scanned -= input->start;
    input->start = 0;
    return NULL;
}
