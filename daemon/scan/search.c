/* The paths that each compiler tries for an #include, in its order and its spelling. */
#include <string.h>

#include "daemon/scan/state.h"
#include "protocol/include_search.h"
#include "support/path.h"

enum {
    GLSLANG_LONGEST_PATH = 1000,
    DXC_MOST_FILES = 900,
};

/* glslang writes each path into a #line directive, and reads that back. */
static char *checked_for_glslang(Scan *scan, char *path)
{
    if (path && (strpbrk(path, "\"\r\n") || strlen(path) > GLSLANG_LONGEST_PATH))
        scan_give_up(scan, "a path is very long, or holds a quote or a line break");
    return path;
}

static bool is_absolute_to_dxc(const char *path)
{
    return path_root_size(path) > (SYSTEM_IS_WINDOWS ? 2 : 0);
}

/* DXC asks for a path with "./" before it unless it has that or is absolute, and with no doubled
 * slashes. It tells files apart by their spelling before the slashes are merged. */
static char *spell_for_dxc(Scan *scan, Bytes directory, const char *name)
{
    Buffer joined = {};

    buffer_append_bytes(&joined, directory);
    if (directory.size && !path_is_separator(directory.data[directory.size - 1]))
        buffer_append_string(&joined, "/");
    buffer_append_string(&joined, name);

    const char *whole = path_use_slashes(joined.data);
    bool is_anchored =
        is_absolute_to_dxc(whole) || string_starts_with(whole, "./") || strcmp(whole, ".") == 0;
    char *path = string_format("%s%s", is_anchored ? "" : "./", whole), *out = path + 1;
    buffer_free(&joined);
    if (SYSTEM_IS_WINDOWS && !is_anchored && path_root_size(path + 2))
        scan_give_up(scan, "a path has only one of a drive and a leading slash");
    if (strchr(path, '\\') || string_starts_with(path, "//"))
        scan_give_up(scan, "a directory is spelt with a backslash or two leading slashes");
    for (const char *at = out; *at; at++) {
        if (*at == '/' && out[-1] == '/')
            scan->has_two_spellings = true;
        else
            *out++ = *at;
    }
    *out = '\0';
    return path;
}

/* A quoted name is tried beside each open file, from the innermost outwards. */
static char *dxc_candidate(Scan *scan, const char *name, bool is_quoted, size_t attempt)
{
    const StringList *directories = &scan->request->include_dirs;
    size_t includers = is_quoted ? scan->cursor_count : 0;

    if (scan->file_count > DXC_MOST_FILES)
        scan_give_up(scan, "it reads nearly as many files as DXC can");
    if (path_root_size(name))
        return attempt ? NULL : spell_for_dxc(scan, bytes_of_string(""), name);
    if (attempt < includers) {
        const char *includer = scan->cursors[includers - 1 - attempt].file->path;
        size_t size = (size_t)(strrchr(includer, '/') - includer);
        scan->has_two_spellings |= !size;
        return spell_for_dxc(scan, (Bytes){includer, size + 1}, name);
    }
    if (attempt - includers < directories->count)
        return spell_for_dxc(scan, bytes_of_string(directories->items[attempt - includers]), name);
    if (!is_quoted)
        scan_give_up(scan, "an #include may name one of the headers built into DXC");
    return NULL;
}

char *search_candidate(Scan *scan, Bytes quoted_name, size_t attempt)
{
    bool is_quoted = quoted_name.data[0] == '"';
    char *name = bytes_to_string((Bytes){quoted_name.data + 1, quoted_name.size - 2}), *path;

    if (scan->language == LANGUAGE_GLSL) {
        const char *includer = is_quoted ? scan->cursors[scan->cursor_count - 1].file->path : NULL;
        path = glsl_include_candidate(includer, name, &scan->request->include_dirs, attempt);
        path = checked_for_glslang(scan, path);
    } else {
        for (char *at = name; (at = strchr(at, '\\'));)
            *at = '/';
        path = dxc_candidate(scan, name, is_quoted, attempt);
        /* DXC would not ask for it, and the file may not be what was sent as the source. */
        if (path && strcmp(path, scan->files[FILE_SOURCE]->path) == 0)
            scan_give_up(scan, "the source includes itself");
    }
    free(name);
    if (scan_spend(scan, path ? strlen(path) : 1))
        return path;
    free(path);
    return NULL;
}

/* Stand-ins for the source's directory and the include directories keep equal routes equal to DXC,
 * however it spells those. It puts a slash after an includer's directory, and a backslash after an
 * include directory. */
void search_note_route(Scan *scan, Bytes quoted_name, size_t attempt, File *file)
{
    if (!SYSTEM_IS_WINDOWS || scan->language != LANGUAGE_HLSL)
        return;

    size_t includers = quoted_name.data[0] == '"' ? scan->cursor_count : 0;
    Buffer route = {};

    if (attempt < includers) {
        const char *includer = scan->cursors[includers - 1 - attempt].file->route;
        buffer_printf(&route, "%.*s/",
                      includer ? (int)(path_base_name(includer) - includer) - 1 : 1,
                      includer ? includer : "|");
    } else {
        buffer_printf(&route, "|%zu\\", attempt - includers);
    }
    buffer_append(&route, quoted_name.data + 1, quoted_name.size - 2);
    scan->has_two_spellings |= file->route && strcmp(file->route, route.data) != 0;
    free(file->route);
    file->route = buffer_take_string(&route);
}

char *search_source_path(Scan *scan)
{
    const char *path = scan->request->path ? scan->request->path : "";

    if (scan->language == LANGUAGE_GLSL)
        return checked_for_glslang(scan, string_copy(path));
    char *spelt = spell_for_dxc(scan, bytes_of_string(""), path);
    if (!strchr(spelt, '/') || string_list_has(&scan->request->include_dirs, ""))
        scan_give_up(scan, "the source or an include directory has no name");
    return spelt;
}
