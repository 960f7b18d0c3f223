/* Linked into a daemon for the tests alone, with --wrap=scan_keys. It spoils the keys in the way
 * that WEAKNESS names, so that tests/e2e/test_sharing_random.py can show that it would notice. */
#include <string.h>

#include "daemon/scan/state.h"

ScanKeys __real_scan_keys(Scan *scan);
ScanKeys __wrap_scan_keys(Scan *scan);

static bool has_weakness(const char *name)
{
    const char *weakness = getenv("WEAKNESS");

    return weakness && strcmp(weakness, name) == 0;
}

static void forget_pasted_names(Scan *scan)
{
    for (uint32_t i = 0; i < scan->macros.names.count; i++) {
        if (bytes_start_with(name_bytes(scan->macros.names.names[i]), "TAP_"))
            scan->macros.macros[i].is_reached = false;
    }
}

static void forget_oddities(Scan *scan)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < scan->event_count; i++) {
        if (scan->events[i].kind != EVENT_LEXED)
            scan->events[kept++] = scan->events[i];
    }
    scan->event_count = kept;
}

ScanKeys __wrap_scan_keys(Scan *scan)
{
    if (has_weakness("pasting"))
        forget_pasted_names(scan);
    if (has_weakness("oddities"))
        forget_oddities(scan);
    ScanKeys keys = __real_scan_keys(scan);
    if (has_weakness("lines"))
        keys.needs_places = false;
    return keys;
}
