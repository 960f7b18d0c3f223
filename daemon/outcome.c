#include "daemon/outcome.h"

void outcome_add_read(Outcome *outcome, size_t index)
{
    outcome->reads = memory_extend(outcome->reads, outcome->read_count, sizeof *outcome->reads);
    outcome->reads[outcome->read_count++] = index;
}

bool outcome_is_verdict(const Outcome *outcome)
{
    return outcome->result.status == STATUS_OK || outcome->result.status == STATUS_COMPILE_ERROR;
}

bool outcome_encode(Buffer *output, cJSON *header, const Outcome *outcome)
{
    Buffer reads = {};

    for (size_t i = 0; i < outcome->read_count; i++)
        buffer_printf(&reads, " %zu", outcome->reads[i]);
    json_put_string(header, "reads", reads.data);
    bool ok = result_encode(output, header, &outcome->result);
    buffer_free(&reads);
    return ok;
}

bool outcome_decode(const Frame *frame, size_t file_count, Outcome *outcome)
{
    const char *text = json_string(frame->header, "reads");

    for (char *end; text && *text; text = end) {
        size_t index = strtoul(text, &end, 10);
        if (end == text || index >= file_count)
            return false;
        outcome_add_read(outcome, index);
    }
    return result_decode(frame, &outcome->result);
}

void outcome_free(Outcome *outcome)
{
    result_free(&outcome->result);
    free(outcome->reads);
    *outcome = (Outcome){};
}
