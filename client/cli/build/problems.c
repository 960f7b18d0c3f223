#include "client/cli/build/problems.h"

struct Problem {
    char *text; /* as the example gave it, with its excerpt and notes */
    size_t example, position;
    size_t jobs, last_job;
};

static bool is_heading(Bytes line)
{
    return bytes_contain(line, "error: ") || bytes_contain(line, "warning: ");
}

static void add_one(Problems *problems, size_t job, Bytes heading, Bytes text, size_t position)
{
    Problem *problem = table_get(&problems->by_heading, heading);

    if (!problem) {
        problem = memory_zeroed(1, sizeof *problem);
        problem->example = problem->last_job = SIZE_MAX;
        table_put(&problems->by_heading, heading, problem);
        problems->items = memory_extend(problems->items, problems->count, sizeof problem);
        problems->items[problems->count++] = problem;
    }
    problem->jobs += problem->last_job != job;
    problem->last_job = job;
    if (job < problem->example) {
        free(problem->text);
        problem->text = bytes_to_string(text);
        problem->example = job;
        problem->position = position;
    }
}

/* A diagnostic is its include trail, its heading, and what follows up to the next one. */
void problems_add(Problems *problems, size_t job, Bytes text)
{
    Bytes rest = text, line, heading = {};
    size_t start = 0;

    while (bytes_take_line(&rest, &line)) {
        size_t at = (size_t)(line.data - text.data);
        if (heading.size && (is_heading(line) || bytes_start_with(line, "In file included from"))) {
            add_one(problems, job, heading, (Bytes){text.data + start, at - start}, start);
            heading = (Bytes){};
            start = at;
        }
        if (is_heading(line))
            heading = line;
    }
    rest = bytes_skip(text, start);
    if (rest.size)
        add_one(problems, job, heading.size ? heading : rest, rest, start);
}

static int compare_problems(const void *left, const void *right)
{
    const Problem *first = *(Problem *const *)left, *second = *(Problem *const *)right;

    if (first->example != second->example)
        return first->example < second->example ? -1 : 1;
    return (first->position > second->position) - (first->position < second->position);
}

void problems_flush(Problems *problems, const Plan *plan, Buffer *text)
{
    if (problems->count)
        qsort(problems->items, problems->count, sizeof *problems->items, compare_problems);
    for (size_t i = 0; i < problems->count; i++) {
        Problem *problem = problems->items[i];
        Problem *const *next = &problems->items[i + 1];

        buffer_append_string(text, problem->text);
        free(problem->text);
        if (i + 1 < problems->count && (*next)->example == problem->example &&
            (*next)->jobs == problem->jobs)
            continue;
        if (problem->jobs > 1)
            buffer_printf(text, "  in %zu jobs, such as ", problem->jobs);
        else
            buffer_append_string(text, "  in ");
        plan_append_label(plan, problem->example, text);
        buffer_append_string(text, "\n");
    }
    table_free(&problems->by_heading, free);
    free(problems->items);
    *problems = (Problems){};
}
