/* Writes dependency rules in the syntax that make and ninja share. */
#include <string.h>

#include "client/cli/command.h"
#include "support/path.h"

/* Make takes what follows a semicolon for a recipe, and turns a tab into a space. Ninja splits the
 * name at either. */
static bool can_express(const char *path)
{
    size_t length = strlen(path);

    return !strpbrk(path, "\r\n\t;") && (length == 0 || path[length - 1] != '\\');
}

static bool append_path(Buffer *rule, const char *path, const char *special, Report *report)
{
    size_t backslashes = 0;

    if (!can_express(path))
        return report_error(report, EXIT_COMPILE_ERROR,
                            "cannot name '%s' in a depfile: make and ninja have no way to read a "
                            "line break, a tab, a semicolon or a final backslash in a path",
                            path);

    for (const char *at = path; *at; at++) {
        bool ends_drive = at == path + 1 && *at == ':' && path_root_size(path) > 1;
        if (strchr(special, *at) && !ends_drive) {
            /* Backslashes are special only here: a run of them doubles, and one more escapes. */
            for (size_t i = 0; i <= backslashes; i++)
                buffer_append_string(rule, "\\");
        } else if (*at == '$') {
            buffer_append_string(rule, "$");
        }
        buffer_append(rule, at, 1);
        backslashes = *at == '\\' ? backslashes + 1 : 0;
    }
    return true;
}

bool depfile_append(Buffer *depfile, const char *target, const scd_result *result, Report *report)
{
    if (!append_path(depfile, target, " #:", report))
        return false;
    buffer_append_string(depfile, ":");
    for (size_t i = 0; scd_result_read_path(result, i); i++) {
        buffer_append_string(depfile, " ");
        if (!append_path(depfile, scd_result_read_path(result, i), " #:|", report))
            return false;
    }
    buffer_append_string(depfile, "\n");
    return true;
}

bool depfile_escape_dxc_rule(Buffer *depfile, Bytes rule, Report *report)
{
    char *text = bytes_to_string(rule), *path = text;
    bool ok = true;

    for (const char *ending = ": "; ok && *path; ending = " \\\n ") {
        char *end = strstr(path, ending);
        if (!end) {
            end = path + strlen(path) - 1;
            ending = "\n";
        }
        *end = '\0';
        ok = append_path(depfile, path, path == text ? " #:" : " #:|", report);
        buffer_append_string(depfile, ending);
        path = end + strlen(ending);
    }
    free(text);
    return ok;
}
