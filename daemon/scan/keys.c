/* Hashes the residual program: every event but the changes to macros that cannot matter. */
#include "daemon/scan/state.h"

static bool matters(const Scan *scan, const Event *event)
{
    if (event->kind != EVENT_MACRO)
        return true;
    const Macro *macro = &scan->macros.macros[event->subject];
    return macro->is_reached || macro->is_pinned;
}

/* The kind decides how many bytes follow it, so no two programs give one stream. */
static void write_event(const Scan *scan, const Event *event, Buffer *text)
{
    uint8_t head[] = {event->kind, event->detail};

    buffer_append(text, head, sizeof head);
    if (event->kind == EVENT_TRIED)
        buffer_append_u32(text, event->subject);
    else if (event->kind <= EVENT_LEXED)
        buffer_append(text, &event_item(scan, event)->digest, sizeof(Digest));
}

ScanKeys scan_keys(Scan *scan)
{
    Buffer text = {}, places = {};

    buffer_append_u32(&text, scan->language);
    buffer_append_u32(&text, scan->version_is_late);
    for (uint32_t i = 0; i < scan->event_count; i++) {
        const Event *event = &scan->events[i];
        if (!matters(scan, event))
            continue;
        write_event(scan, event, &text);
        /* A define's place among the other defines shows in no diagnostic that is shared. */
        if (event->file != FILE_DEFINES)
            buffer_append(&places, (uint32_t[]){event->file, event->item}, 2 * sizeof(uint32_t));
    }
    ScanKeys keys = {digest_of(buffer_bytes(&text)), digest_of(buffer_bytes(&places)),
                     scan->needs_places};
    buffer_free(&text);
    buffer_free(&places);
    return keys;
}
