/* What comes before the source: the request's defines, and the rules that its version sets. */
#include <string.h>

#include "daemon/scan/state.h"
#include "daemon/scan/tokens.h"

/* Whether the define is one line that means the same wherever it stands. */
static bool is_simple_define(const char *define)
{
    size_t name_size = strcspn(define, "=");

    return name_size && strcspn(define, " \t") >= name_size && !strpbrk(define, "\r\n\\") &&
           !strstr(define, "//") && !strstr(define, "/*");
}

static void write_defines(Scan *scan)
{
    const StringList *defines = &scan->request->defines;
    bool is_glsl = scan->language == LANGUAGE_GLSL;
    NameSet names = {};

    /* glslc keeps the last value of each name, and the order of different names means nothing. */
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[is_glsl ? defines->count - 1 - i : i];
        Bytes name = {define, strcspn(define, "=")};
        uint32_t count = names.count;
        if (!is_simple_define(define))
            scan_give_up(scan, "a define holds a comment, a backslash or a line break");
        if (is_glsl && name_set_add(&names, name_of(name)) < count)
            continue;
        buffer_append_string(&scan->defines, "#define ");
        buffer_append_bytes(&scan->defines, name);
        buffer_append_string(&scan->defines, " ");
        buffer_append_string(&scan->defines, define[name.size] ? &define[name.size + 1]
                                             : is_glsl         ? ""
                                                               : "1");
        buffer_append_string(&scan->defines, "\n");
    }
    if (names.flooded)
        scan_give_up(scan, "too many names have one hash");
    name_set_free(&names);
}

/* `text` is a number and a profile, with or without a space between. */
static void apply_version(Scan *scan, Bytes text)
{
    unsigned number = 0;

    while (text.size && !is_digit(text.data[0]))
        text = bytes_skip(text, 1);
    for (; text.size && is_digit(text.data[0]) && number < 1000; text = bytes_skip(text, 1))
        number = number * 10 + (unsigned)(text.data[0] - '0');
    bool is_es = number == 300 || number == 310 || number == 320;
    scan->may_be_es |= is_es || number < 110 || token_is(token_take(&text), "es");
    scan->may_forbid_continuations |= !is_es && (number < 420 || number > 460);
}

static void read_version(Scan *scan, const Outline *source)
{
    const char *forced = request_option(scan->request, "std");
    Bytes contents = bytes_without_bom(source->contents);

    if (forced)
        apply_version(scan, bytes_of_string(forced));
    if (!source->version.size) {
        /* glslang would find one even in a skipped block, and in some comments. */
        if (!forced || bytes_contain(contents, "version"))
            scan_give_up(scan, "the source does not start with #version");
        return;
    }
    /* The cruder reader that looks for it first may miss it, and settle on a later one. */
    Bytes written = bytes_skip(source->version, 1);
    if (!bytes_start_with(written, "version ") && !bytes_start_with(written, "version\t") &&
        !bytes_start_with(written, " version "))
        scan_give_up(scan, "the #version line is unusual");
    if (source->items[0].flags & (ITEM_INNER_COMMENT | ITEM_CONTINUED | ITEM_ODD_IN_GLSL))
        scan_give_up(scan, "the #version line is unusual");
    apply_version(scan, outline_operand(source, &source->items[0]));
    for (const char *at = contents.data; at < source->version.data; at++)
        scan->version_is_late |= scan->may_be_es && *at != ' ' && *at != '\t';
}

void prelude_read(Scan *scan, const Outline *source)
{
    write_defines(scan);
    scan->defines_outline = outline_new(buffer_bytes(&scan->defines));
    if (scan->language == LANGUAGE_GLSL && !source->obstacles[LANGUAGE_GLSL])
        read_version(scan, source);
}
