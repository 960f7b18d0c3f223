#include "daemon/scan/macros.h"

#include <string.h>

#include "daemon/scan/tokens.h"

bool macros_reserve(const Macros *macros, Name name)
{
    Token token = {TOKEN_NAME, name_bytes(name)};

    if (macros->language == LANGUAGE_HLSL)
        return name.data[0] == '_' &&
               (bytes_start_with(token.text, "__") || token_is(token, "_Pragma"));
    for (uint32_t i = 1; i < name.size; i++) {
        if (name.data[i] == '_' && name.data[i - 1] == '_')
            return true;
    }
    return (name.data[0] == 'G' && bytes_start_with(token.text, "GL_")) ||
           token_is(token, "VULKAN");
}

/* Headers shared with C++ include its library under __cplusplus, which neither compiler defines. */
static Knowledge at_first(Name name, bool is_reserved)
{
    bool is_unknown = is_reserved && !bytes_equal(name_bytes(name), bytes_of_string("__cplusplus"));

    return (Knowledge){.state = is_unknown ? MACRO_UNKNOWN : MACRO_UNDEFINED};
}

uint32_t macros_add(Macros *macros, Name name)
{
    uint32_t count = macros->names.count, number = name_set_add(&macros->names, name);

    if (number == count) {
        bool is_reserved = macros_reserve(macros, name);
        macros->macros = memory_extend(macros->macros, count, sizeof(Macro));
        macros->macros[number] =
            (Macro){.known = at_first(name, is_reserved), .is_reserved = is_reserved};
    }
    return number;
}

Knowledge macros_look_up(Macros *macros, Name name)
{
    uint32_t number = name_set_find(&macros->names, name);

    if (number == NAME_NONE)
        return at_first(name, macros_reserve(macros, name));
    return macros->macros[number].known;
}

static void push_change(Macros *macros, Changes *changes, uint32_t macro)
{
    if (changes->count == changes->most)
        changes->items = memory_extend(changes->items, changes->most++, sizeof(Change));
    changes->items[changes->count++] = (Change){macro, macros->macros[macro].known};
    macros->work += sizeof(Change);
}

void macros_set(Macros *macros, uint32_t macro, Knowledge known)
{
    if (macros->open_forks)
        push_change(macros, &macros->undo, macro);
    macros->macros[macro].known = known;
}

Fork macros_fork(Macros *macros)
{
    macros->open_forks++;
    return (Fork){macros->undo.count, macros->outcomes.count, 0};
}

void macros_end_branch(Macros *macros, Fork *fork)
{
    macros->stamp++;
    fork->branch_count++;
    while (macros->undo.count > fork->undo_start) {
        const Change *change = &macros->undo.items[--macros->undo.count];
        Macro *macro = &macros->macros[change->macro];
        if (macro->stamp != macros->stamp)
            push_change(macros, &macros->outcomes, change->macro);
        macro->stamp = macros->stamp;
        macro->known = change->known;
    }
}

static bool is_defined(Knowledge known)
{
    return known.state == MACRO_KNOWN || known.state == MACRO_DEFINED;
}

static Knowledge merge(Knowledge left, Knowledge right)
{
    if (left.state == right.state && left.definition == right.definition)
        return left;
    return (Knowledge){.state =
                           is_defined(left) && is_defined(right) ? MACRO_DEFINED : MACRO_UNKNOWN};
}

void macros_join(Macros *macros, const Fork *fork)
{
    macros->stamp++;
    macros->open_forks--;
    for (uint32_t i = fork->outcomes_start; i < macros->outcomes.count; i++) {
        const Change *outcome = &macros->outcomes.items[i];
        Macro *macro = &macros->macros[outcome->macro];
        bool is_first = macro->stamp != macros->stamp;
        macro->stamp = macros->stamp;
        macro->merged = is_first ? outcome->known : merge(macro->merged, outcome->known);
        macro->branch_count = is_first ? 1 : macro->branch_count + 1;
    }
    while (macros->outcomes.count > fork->outcomes_start) {
        uint32_t number = macros->outcomes.items[--macros->outcomes.count].macro;
        Macro *macro = &macros->macros[number];
        if (!macro->branch_count)
            continue;
        /* A branch that left the macro alone ends with what held before the fork. */
        if (macro->branch_count < fork->branch_count)
            macro->merged = merge(macro->merged, macro->known);
        macro->branch_count = 0;
        macros_set(macros, number, macro->merged);
    }
}

void macros_free(Macros *macros)
{
    name_set_free(&macros->names);
    free(macros->macros);
    free(macros->undo.items);
    free(macros->outcomes.items);
}
