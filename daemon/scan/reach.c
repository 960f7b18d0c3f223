/* Finds the macros that the residual program can expand or test: those that it mentions, those that
 * their definitions mention in turn, and those whose names ## could put together. */
#include "daemon/scan/state.h"
#include "daemon/scan/tokens.h"

typedef enum {
    LOOKED_UP, /* DXC words some messages by whether it is a macro */
    TELLS_PLACE,
    UNFOLLOWED,
} Effect;

static const struct {
    const char *name;
    Effect effect;
} special_names[] = {
    {"bool", LOOKED_UP},
    {"false", LOOKED_UP},
    {"NULL", LOOKED_UP},
    {"__LINE__", TELLS_PLACE},
    {"__FILE__", TELLS_PLACE},
    {"__BASE_FILE__", TELLS_PLACE},
    {"__PRETTY_FUNCTION__", TELLS_PLACE},
    {"_Pragma", UNFOLLOWED},
    {"__has_include", UNFOLLOWED},
    {"__has_include_next", UNFOLLOWED},
};

typedef struct {
    Scan *scan;
    uint32_t *waiting; /* macros that are reached, whose definitions are still to be read */
    uint32_t waiting_count;
    bool has_expression;
    bool pastes;
    /* Filled only when something pastes. */
    NameSet pieces;
    uint64_t piece_sizes[128]; /* by first character, a bit for each size modulo 64 */
} Reach;

static void reach_macro(Reach *reach, uint32_t number)
{
    if (number == NAME_NONE || reach->scan->macros.macros[number].is_reached)
        return;
    reach->scan->macros.macros[number].is_reached = true;
    reach->waiting[reach->waiting_count++] = number;
}

static void add_piece(Reach *reach, Name name)
{
    name_set_add(&reach->pieces, name);
    reach->piece_sizes[name.data[0] & 127] |= 1ULL << name.size % 64;
}

static void start_pasting(Reach *reach)
{
    const Scan *scan = reach->scan;

    reach->pastes = true;
    for (uint32_t i = 0; i < scan->file_count; i++) {
        const File *file = scan->files[i];
        for (uint32_t name = 0; file->reached && name < file->outline->names.count; name++) {
            if (file->reached[name])
                add_piece(reach, file->outline->names.names[name]);
        }
    }
}

/* A macro call that is left open in a directive makes glslang swallow the next line as well, which
 * may be one that the scan has dropped. */
static void check_parentheses(Reach *reach, const Item *item)
{
    bool is_expression =
        item->kind == ITEM_IF || item->kind == ITEM_ELIF || item->kind == ITEM_LINE;
    bool is_unbalanced = item->flags & ITEM_UNBALANCED;

    reach->has_expression |= is_expression && item->mentions.size;
    if (is_unbalanced && (is_expression || (item->kind == ITEM_DEFINE && reach->has_expression)))
        scan_give_up(reach->scan, "a directive's parentheses do not match");
}

static void read_event(Reach *reach, const Event *event)
{
    Scan *scan = reach->scan;
    File *file = scan->files[event->file];
    const Outline *outline = file->outline;
    const Item *item = event_item(scan, event);

    if (!scan_spend(scan, item->mentions.size))
        return;
    if (!file->reached)
        file->reached = memory_zeroed(outline->names.count, sizeof(bool));
    for (uint32_t i = 0; i < item->mentions.size; i++) {
        uint32_t name = outline->mentions[item->mentions.start + i];
        if (file->reached[name])
            continue;
        file->reached[name] = true;
        reach_macro(reach, name_set_find(&scan->macros.names, outline->names.names[name]));
        if (reach->pastes)
            add_piece(reach, outline->names.names[name]);
    }
    if ((item->flags & ITEM_PASTES) && !reach->pastes)
        start_pasting(reach);
    if (scan->language == LANGUAGE_HLSL)
        scan->needs_places |= (item->flags & ITEM_EMPTY_BODY) != 0;
    else
        check_parentheses(reach, item);
}

static void read_waiting(Reach *reach)
{
    const Scan *scan = reach->scan;

    while (reach->waiting_count) {
        uint32_t next = scan->macros.macros[reach->waiting[--reach->waiting_count]].last_event;
        for (; next; next = scan->events[next - 1].earlier)
            read_event(reach, &scan->events[next - 1]);
    }
}

/* Digits are always pieces, since the compiler's own macros expand to them. */
static bool can_be_pasted(Reach *reach, Name name)
{
    bool ends_piece[UINT8_MAX + 1] = {true};

    if (name.size > UINT8_MAX)
        return false;
    for (uint32_t start = 0; start < name.size; start++) {
        if (!ends_piece[start])
            continue;
        ends_piece[start + 1] |= is_digit(name.data[start]);
        uint64_t sizes = reach->piece_sizes[name.data[start] & 127];
        reach->scan->macros.work += name.size - start;
        for (uint32_t size = 1; sizes && start + size <= name.size; size++) {
            if ((sizes >> size % 64 & 1) && !ends_piece[start + size])
                ends_piece[start + size] =
                    name_set_find(&reach->pieces, name_of((Bytes){name.data + start, size})) !=
                    NAME_NONE;
        }
    }
    return ends_piece[name.size];
}

/* What a pasted name expands to gives new pieces, so this goes on until it finds no more. */
static void reach_pasted_names(Reach *reach)
{
    const Macros *macros = &reach->scan->macros;

    for (uint32_t known = 0; known != reach->pieces.count;) {
        known = reach->pieces.count;
        for (uint32_t i = 0; i < macros->names.count && scan_spend(reach->scan, 1); i++) {
            if (!macros->macros[i].is_reached && can_be_pasted(reach, macros->names.names[i]))
                reach_macro(reach, i);
        }
        read_waiting(reach);
    }
    if (reach->pieces.flooded)
        scan_give_up(reach->scan, "too many names have one hash");
}

void reach_macros(Scan *scan)
{
    uint32_t special[COUNT_OF(special_names)];

    for (size_t i = 0; i < COUNT_OF(special_names); i++)
        special[i] = macros_add(&scan->macros, name_of(bytes_of_string(special_names[i].name)));
    Reach reach = {scan, .waiting = memory_zeroed(scan->macros.names.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < scan->event_count; i++) {
        if (scan->events[i].kind == EVENT_TEXT)
            read_event(&reach, &scan->events[i]);
    }
    read_waiting(&reach);
    reach_pasted_names(&reach);

    for (size_t i = 0; i < COUNT_OF(special_names); i++) {
        Macro *macro = &scan->macros.macros[special[i]];
        if (special_names[i].effect == LOOKED_UP)
            macro->is_pinned |= scan->language == LANGUAGE_HLSL;
        else if (special_names[i].effect == TELLS_PLACE)
            scan->needs_places |= macro->is_reached;
        else if (macro->is_reached)
            scan_give_up(scan, "it may use _Pragma or __has_include");
    }
    free(reach.waiting);
    name_set_free(&reach.pieces);
}
