/* Manifests and ShaderMake configs, up to each job's request. The head is the arguments of `build`.
 */

#include "client/cli/build/text.h"
#include "client/cli/build/watch.h"
#include "client/cli/subcommands.h"
#include "client/cli/words.h"
#include "tests/fuzz/files.h"

STAND_IN(round_run);
STAND_IN(watch_run);
STAND_IN(braces_count);
STAND_IN(saturating_product);
typeof(braces_count) __real_braces_count;
typeof(saturating_product) __real_saturating_product;

enum {
    MOST_SPELLINGS = 64,
    MOST_PREPARED = 8
};

/* A few lines can rightly ask for a million jobs, which would only slow the search down. */
static size_t capped(size_t count)
{
    return count > MOST_SPELLINGS ? SIZE_MAX : count;
}

size_t __wrap_braces_count(const char *text)
{
    return capped(__real_braces_count(text));
}

size_t __wrap_saturating_product(size_t left, size_t right)
{
    return capped(__real_saturating_product(left, right));
}

static void prepare(const Plan *plan, size_t index)
{
    Command command = {};
    Job job;

    plan_describe(plan, index, &job);
    plan->front_end->prepare(plan->state, &plan->slots[index], &job, NULL, &command);
    REQUIRE(command.request_count == 1 || command.report.exit_code);
    for (size_t i = 0; i < job.destination_count; i++) {
        const Destination *destination = &job.destinations[i];
        Member member = {job.defines, bytes_of_string("code")};
        Buffer file = {};

        destination->packing->pack(&(Contents){destination->symbol, &member, 1}, &file);
        buffer_free(&file);
    }
    command_free(&command);
    job_free(&job);
}

int __wrap_round_run(scd_client *client, const Build *build, const Plan *plan, const bool *selected,
                     JobObserver *observe, void *context)
{
    for (size_t i = 0; i < plan->count; i += 1 + plan->count / MOST_PREPARED)
        prepare(plan, i);
    return EXIT_DONE;
}

int __wrap_watch_run(scd_client *client, const Build *build)
{
    return EXIT_DONE;
}

void fuzz_one(Bytes input)
{
    StringList words = {};

    if (!words_split(files_open(input), &words))
        build_main(NULL, &words);
    string_list_free(&words);
    files_close();
}
