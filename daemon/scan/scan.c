/* Walks the outlines as the preprocessor would, resolving the conditionals that are certain and
 * recording the rest of the program. docs/sharing.md has the reasoning. */
#include <string.h>

#include "daemon/scan/condition.h"
#include "daemon/scan/state.h"

/* A unit of work is about a byte of memory, or a few nanoseconds. */
enum {
    WORK_ALLOWED_AT_FIRST = 1 << 20,
    WORK_ALLOWED_PER_BYTE = 16,
    MOST_WORK = 32 << 20,
};

void scan_give_up(Scan *scan, const char *reason)
{
    if (!scan->obstacle)
        scan->obstacle = reason;
}

bool scan_spend(Scan *scan, uint64_t work)
{
    scan->macros.work += work;
    if (scan->macros.work > scan->budget || scan->macros.work > MOST_WORK ||
        scan->macros.names.flooded)
        scan_give_up(scan, "following its includes and macros takes too much work");
    return !scan->obstacle;
}

static Event *record(Scan *scan, const Cursor *cursor, EventKind kind)
{
    scan->events = memory_extend(scan->events, scan->event_count, sizeof(Event));
    Event *event = &scan->events[scan->event_count++];
    /* glslang checks literals only outside all conditionals. */
    *event = (Event){
        .kind = kind,
        .detail = scan->language == LANGUAGE_GLSL && scan->depth,
        .file = cursor->file->number,
        .item = cursor->item,
    };
    scan->macros.work += sizeof(Event);
    return event;
}

static const Item *item_at(const Cursor *cursor)
{
    return &cursor->file->outline->items[cursor->item];
}

/* Moves past the item in hand. */
static void advance(Scan *scan, Cursor *cursor)
{
    unsigned odd = scan->language | (scan->may_forbid_continuations ? ITEM_CONTINUED : 0);

    /* Newer glslang refuses # and ## in ES and before version 130, even in an unused macro. */
    if (scan->may_be_es || scan->may_forbid_continuations)
        odd |= ITEM_PASTES | ITEM_STRINGIFIES;
    if (item_at(cursor)->flags & odd) {
        record(scan, cursor, EVENT_LEXED);
        if (cursor->file->number == FILE_DEFINES && scan->language == LANGUAGE_GLSL)
            scan_give_up(scan, "a define holds an odd number or string");
    }
    cursor->item++;
}

/* Moves from a conditional to the end of its branch. glslang lexes what it skips; DXC does not. */
static void skip_branch(Scan *scan, Cursor *cursor)
{
    uint32_t end = item_at(cursor)->next;

    if (scan->language == LANGUAGE_HLSL)
        cursor->item = end;
    scan->macros.work += end - cursor->item;
    while (cursor->item < end)
        advance(scan, cursor);
}

static uint32_t macro_of(Scan *scan, const Cursor *cursor)
{
    return macros_add(&scan->macros, cursor->file->outline->names.names[item_at(cursor)->macro]);
}

static bool may_clash(Knowledge before, const Item *item)
{
    if (item->kind == ITEM_UNDEF || before.state == MACRO_UNDEFINED)
        return false;
    /* Even comparing two equal bodies can fail, since ## is an error in ES. */
    return before.state != MACRO_KNOWN || (item->flags & ITEM_PASTES) ||
           !digest_equal(&before.definition->digest, &item->digest);
}

static void change_macro(Scan *scan, const Cursor *cursor)
{
    const Item *item = item_at(cursor);
    uint32_t number = macro_of(scan, cursor);
    Macro *macro = &scan->macros.macros[number];
    Event *event = record(scan, cursor, EVENT_MACRO);
    Knowledge after = {.state = MACRO_UNDEFINED};

    event->subject = number;
    event->detail = 0;
    macro->is_pinned |= macro->is_reserved || may_clash(macro->known, item);
    if (item->kind == ITEM_DEFINE) {
        event->earlier = macro->last_event;
        macro->last_event = scan->event_count;
        after = (Knowledge){MACRO_KNOWN, cursor->file->outline, item};
    }
    macros_set(&scan->macros, number, after);
    if (scan->language != LANGUAGE_GLSL)
        return;
    if (item->flags & ITEM_VARIADIC)
        scan_give_up(scan, "GLSL has no variadic macros");
    /* The line number in glslang's message would depend on every other define. */
    if (macro->is_pinned && cursor->file->number == FILE_DEFINES)
        scan_give_up(scan, "a define has a reserved name");
}

static void assume_defined(Scan *scan, uint32_t macro, bool is_defined)
{
    if (macro != NAME_NONE)
        macros_set(&scan->macros, macro,
                   (Knowledge){.state = is_defined ? MACRO_DEFINED : MACRO_UNDEFINED});
}

static void enter_unresolved(Scan *scan, Conditional *conditional, const Cursor *cursor)
{
    const Item *item = item_at(cursor);

    if (!conditional->is_unresolved) {
        record(scan, cursor, EVENT_FORK);
        conditional->fork = macros_fork(&scan->macros);
    }
    record(scan, cursor, EVENT_TEXT);
    conditional->is_unresolved = true;
    /* What the test tells about the macro is what makes an include guard work here. */
    if (item->kind == ITEM_IFDEF || item->kind == ITEM_IFNDEF) {
        conditional->tested = macro_of(scan, cursor);
        conditional->is_defined_otherwise = item->kind == ITEM_IFNDEF;
        assume_defined(scan, conditional->tested, !conditional->is_defined_otherwise);
    }
}

static void try_branch(Scan *scan, Conditional *conditional, Cursor *cursor)
{
    const Item *item = item_at(cursor);
    Truth truth = conditional->is_decided ? TRUTH_FALSE : TRUTH_TRUE;

    if (item->flags & ITEM_MALFORMED) {
        scan_give_up(scan, "an #ifdef or an #ifndef is malformed");
        return;
    }
    if (!conditional->is_decided && item->kind != ITEM_ELSE)
        truth = condition_evaluate(&scan->macros, cursor->file->outline, item, scan->may_be_es);
    if (truth == TRUTH_FALSE) {
        skip_branch(scan, cursor);
        return;
    }
    if (truth == TRUTH_UNKNOWN)
        enter_unresolved(scan, conditional, cursor);
    else if (conditional->is_unresolved)
        record(scan, cursor, EVENT_ELSE);
    conditional->is_decided = truth == TRUTH_TRUE;
    conditional->in_branch = true;
    advance(scan, cursor);
}

static void end_branch(Scan *scan, Conditional *conditional)
{
    if (conditional->in_branch && conditional->is_unresolved) {
        macros_end_branch(&scan->macros, &conditional->fork);
        if (!conditional->is_decided)
            assume_defined(scan, conditional->tested, conditional->is_defined_otherwise);
    }
    conditional->in_branch = false;
}

static void walk_conditional(Scan *scan, Cursor *cursor)
{
    ItemKind kind = item_at(cursor)->kind;

    if (kind < ITEM_ELIF)
        scan->conditionals[scan->depth++] = (Conditional){.tested = NAME_NONE};
    Conditional *conditional = &scan->conditionals[scan->depth - 1];
    end_branch(scan, conditional);
    if (kind != ITEM_ENDIF) {
        try_branch(scan, conditional, cursor);
        return;
    }
    if (conditional->is_unresolved) {
        if (!conditional->is_decided)
            macros_end_branch(&scan->macros, &conditional->fork);
        macros_join(&scan->macros, &conditional->fork);
        record(scan, cursor, EVENT_ENDIF);
    }
    scan->depth--;
    advance(scan, cursor);
}

static File *add_file(Scan *scan, char *path)
{
    File *file = memory_zeroed(1, sizeof *file);

    *file = (File){.path = path, .number = scan->file_count, .once = NAME_NONE};
    scan->files = memory_extend(scan->files, scan->file_count, sizeof(File *));
    scan->files[scan->file_count++] = file;
    scan->is_waiting = true;
    return file;
}

static Cursor *open_file(Scan *scan, File *file)
{
    if (scan->cursor_count == DEEPEST_INCLUDE ||
        scan->depth + file->outline->depth > DEEPEST_NESTING) {
        scan_give_up(scan, "includes or conditionals are nested too deeply");
        return NULL;
    }
    scan->cursors[scan->cursor_count] = (Cursor){.file = file};
    return &scan->cursors[scan->cursor_count++];
}

static void close_file(Scan *scan, Cursor *cursor)
{
    if (cursor->is_forked) {
        macros_end_branch(&scan->macros, &cursor->fork);
        assume_defined(scan, cursor->file->once, true);
        macros_end_branch(&scan->macros, &cursor->fork);
        macros_join(&scan->macros, &cursor->fork);
    }
    record(scan, cursor, EVENT_LEFT);
    scan->cursor_count--;
}

static void enter_include(Scan *scan, const Cursor *includer, File *file)
{
    MacroState once =
        file->once == NAME_NONE ? MACRO_UNDEFINED : scan->macros.macros[file->once].known.state;
    Cursor *cursor = once == MACRO_DEFINED ? NULL : open_file(scan, file);

    if (!cursor)
        return;
    Event *event = record(scan, includer, EVENT_ENTERED);
    event->detail = bytes_without_bom(file->outline->contents).size ? ENTRY_PLAIN : ENTRY_EMPTY;
    if (once == MACRO_UNKNOWN) {
        event->detail = ENTRY_UNLESS_ONCE;
        cursor->is_forked = true;
        cursor->fork = macros_fork(&scan->macros);
    }
}

/* Makes one attempt, unless it must ask for the file first. */
static void walk_include(Scan *scan, Cursor *cursor)
{
    Bytes name = outline_operand(cursor->file->outline, item_at(cursor));
    char *path = search_candidate(scan, name, cursor->attempt);

    if (path) {
        File *file = table_get(&scan->files_by_path, bytes_of_string(path));
        if (!file) {
            table_put(&scan->files_by_path, bytes_of_string(path), add_file(scan, path));
            return;
        }
        free(path);
        record(scan, cursor, EVENT_TRIED)->subject = file->number;
        cursor->attempt++;
        if (!file->outline)
            return;
        search_note_route(scan, name, cursor->attempt - 1, file);
        enter_include(scan, cursor, file);
    } else {
        /* Not found: an error, unless an unresolved conditional skips it. */
        record(scan, cursor, EVENT_TEXT);
    }
    cursor->attempt = 0;
    advance(scan, cursor);
}

/* The file's path, which no real macro can have for a name, stands for having been here. */
static void mark_once(Scan *scan, File *file)
{
    if (scan->language != LANGUAGE_HLSL || file->number == FILE_SOURCE)
        return;
    scan->has_once = true;
    file->once = macros_add(&scan->macros, name_of(bytes_of_string(file->path)));
    assume_defined(scan, file->once, true);
}

static void walk_plain_item(Scan *scan, Cursor *cursor)
{
    ItemKind kind = item_at(cursor)->kind;

    if (kind == ITEM_DEFINE || kind == ITEM_UNDEF)
        change_macro(scan, cursor);
    else if (kind == ITEM_UNSUPPORTED)
        scan_give_up(scan, "a directive is malformed, computed or beyond what the scan follows");
    else if (kind != ITEM_COMMENTS)
        record(scan, cursor, EVENT_TEXT);
    if (kind == ITEM_ONCE)
        mark_once(scan, cursor->file);
    advance(scan, cursor);
}

Scan *scan_new(const Request *request, const Outline *source)
{
    Scan *scan = memory_zeroed(1, sizeof *scan);

    scan->request = request;
    scan->language = request->from == FORMAT_GLSL ? LANGUAGE_GLSL : LANGUAGE_HLSL;
    scan->macros.language = scan->language;
    scan->budget = WORK_ALLOWED_AT_FIRST;
    prelude_read(scan, source);
    File *defines = add_file(scan, NULL);
    scan_supply(scan, scan->defines_outline);
    File *file = add_file(scan, search_source_path(scan));
    scan_supply(scan, source);
    open_file(scan, file);
    open_file(scan, defines);
    return scan;
}

ScanStep scan_run(Scan *scan)
{
    while (scan->cursor_count && !scan->is_waiting && scan_spend(scan, 1)) {
        Cursor *cursor = &scan->cursors[scan->cursor_count - 1];
        if (cursor->item == cursor->file->outline->item_count) {
            close_file(scan, cursor);
            if (!scan->cursor_count)
                reach_macros(scan);
        } else if (item_at(cursor)->kind >= ITEM_IF) {
            walk_conditional(scan, cursor);
        } else if (item_at(cursor)->kind != ITEM_INCLUDE) {
            walk_plain_item(scan, cursor);
        } else {
            walk_include(scan, cursor);
        }
    }
    if (scan->is_waiting)
        return SCAN_NEEDS_FILE;
    if (scan->has_once && scan->has_two_spellings)
        scan_give_up(scan, "two spellings of a path may defeat #pragma once");
    return scan_spend(scan, 0) ? SCAN_DONE : SCAN_GAVE_UP;
}

const char *scan_wanted_path(const Scan *scan)
{
    return scan->files[scan->file_count - 1]->path;
}

void scan_supply(Scan *scan, const Outline *file)
{
    scan->files[scan->file_count - 1]->outline = file;
    scan->is_waiting = false;
    if (!file)
        return;
    scan->budget += (uint64_t)WORK_ALLOWED_PER_BYTE * file->contents.size;
    scan_give_up(scan, file->obstacles[scan->language]);
}

const char *scan_obstacle(const Scan *scan)
{
    return scan->obstacle;
}

void scan_free(Scan *scan)
{
    if (!scan)
        return;
    for (uint32_t i = 0; i < scan->file_count; i++) {
        free(scan->files[i]->path);
        free(scan->files[i]->route);
        free(scan->files[i]->reached);
        free(scan->files[i]);
    }
    free(scan->files);
    table_free(&scan->files_by_path, NULL);
    macros_free(&scan->macros);
    outline_free(scan->defines_outline);
    buffer_free(&scan->defines);
    free(scan->events);
    free(scan);
}
