#include "passes/chain.h"

#include <string.h>

#include "passes/registry.h"
#include "support/nearest.h"

/* Breadth first. last[format] is the pass that ends a shortest chain of at least one step. */
static void find_routes(Format from, const Pass *last[FORMAT_COUNT])
{
    Format queue[FORMAT_COUNT + 1] = {from};

    for (size_t head = 0, tail = 1; head < tail; head++) {
        for (const Pass *const *each = registry_passes; *each; each++) {
            const Pass *pass = *each;
            if (pass->from == queue[head] && pass->from != pass->to && !last[pass->to]) {
                last[pass->to] = pass;
                queue[tail++] = pass->to;
            }
        }
    }
}

static bool is_enabled(const Pass *pass, const Request *request)
{
    const char *value = pass->enabled_by ? request_option(request, pass->enabled_by) : NULL;

    return value && strcmp(value, "false") != 0;
}

static void add_enabled_passes(Chain *chain, const Request *request, Format format)
{
    for (const Pass *const *pass = registry_passes; *pass; pass++)
        if ((*pass)->from == format && (*pass)->to == format && is_enabled(*pass, request))
            chain->passes[chain->count++] = *pass;
}

/* A binary that is converted to its own format is only checked. */
static void add_default_check(Chain *chain, Format format)
{
    for (const Pass *const *pass = registry_passes; *pass && !chain->count; pass++)
        if ((*pass)->from == format && (*pass)->to == format && (*pass)->enabled_by &&
            strcmp((*pass)->enabled_by, "validate") == 0)
            chain->passes[chain->count++] = *pass;
}

static bool refuse(const Request *request, const Pass *const last[FORMAT_COUNT], Result *result)
{
    Buffer targets = {};

    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (last[format] && format != request->from)
            buffer_printf(&targets, "%s%s", targets.size ? ", " : "", format_name(format));
    if (targets.size)
        result_fail(result, STATUS_BAD_REQUEST, "no passes lead from %s to %s; it can become %s",
                    format_name(request->from), format_name(request->to), targets.data);
    else
        result_fail(result, STATUS_BAD_REQUEST, "%s is not supported as an input",
                    format_name(request->from));
    buffer_free(&targets);
    return false;
}

bool chain_plan(const Request *request, Chain *chain, Result *result)
{
    const Pass *last[FORMAT_COUNT] = {}, *backwards[FORMAT_COUNT];
    size_t steps = 0;

    *chain = (Chain){};
    find_routes(request->from, last);
    if (request->from != request->to || !format_is_binary(request->from))
        for (const Pass *pass = last[request->to]; pass;
             pass = pass->from == request->from ? NULL : last[pass->from])
            backwards[steps++] = pass;
    if (!steps && request->from != request->to)
        return refuse(request, last, result);

    add_enabled_passes(chain, request, request->from);
    while (steps--) {
        chain->passes[chain->count++] = backwards[steps];
        add_enabled_passes(chain, request, backwards[steps]->to);
    }
    add_default_check(chain, request->from);
    return chain->count || refuse(request, last, result);
}

static bool is_one_of(const char *choices, const char *word)
{
    for (const char *each = choices; each && *each;) {
        size_t size = strcspn(each, "|");
        if (bytes_equal((Bytes){each, size}, bytes_of_string(word)))
            return true;
        each += size + (each[size] == '|');
    }
    return false;
}

static bool check_option(const Chain *chain, const Request *request, const Option *given,
                         Result *result)
{
    Nearest nearest = {.wanted = given->name};
    const char *choices = NULL;

    for (size_t i = 0; i < chain->count; i++) {
        for (const PassOption *option = chain->passes[i]->options; option && option->name;
             option++) {
            nearest_offer(&nearest, option->name);
            if (strcmp(option->name, given->name) != 0)
                continue;
            choices = option->kind == OPTION_FLAG ? "true|false" : option->choices;
            if (!choices || is_one_of(choices, given->value))
                return true;
        }
    }
    if (choices)
        return result_fail(result, STATUS_BAD_REQUEST, "option '%s' takes %s, not '%s'",
                           given->name, choices, given->value);
    for (const Pass *const *pass = registry_passes; *pass; pass++)
        if ((*pass)->enabled_by && strcmp((*pass)->enabled_by, given->name) == 0 &&
            !is_enabled(*pass, request))
            return true;
    return result_fail(result, STATUS_BAD_REQUEST, "%s to %s has no option '%s'%s%s%s",
                       format_name(request->from), format_name(request->to), given->name,
                       nearest.best ? "; the nearest is '" : "", nearest.best ? nearest.best : "",
                       nearest.best ? "'" : "");
}

static bool check_output(const Chain *chain, const Request *request, const char *name,
                         Result *result)
{
    if (strcmp(name, OUTPUT_OBJECT) == 0 || strcmp(name, OUTPUT_REFLECTION) == 0)
        return true;
    for (size_t i = 0; i < chain->count; i++)
        if (is_one_of(chain->passes[i]->outputs, name))
            return true;
    return result_fail(result, STATUS_BAD_REQUEST, "%s to %s has no output '%s'",
                       format_name(request->from), format_name(request->to), name);
}

bool chain_check(const Chain *chain, const Request *request, Result *result)
{
    for (size_t i = 0; i < request->option_count; i++)
        if (!check_option(chain, request, &request->options[i], result))
            return false;
    for (size_t i = 0; i < request->outputs.count; i++)
        if (!check_output(chain, request, request->outputs.items[i], result))
            return false;
    return true;
}
