#include "support/path.h"

#include <string.h>

#include "support/win32.h"

char *path_absolute(const char *path)
{
    wchar_t *wide = wide_from_path(path);
    char *absolute = wide ? path_from_wide(wide) : NULL;

    free(wide);
    return absolute ? absolute : string_format("%s", path);
}

char *path_real(const char *path)
{
    HANDLE handle = handle_open(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);

    if (!handle)
        return NULL;
    DWORD room = GetFinalPathNameByHandleW(handle, NULL, 0, 0) + 1;
    wchar_t *wide = memory_zeroed(room, sizeof *wide);
    DWORD length = GetFinalPathNameByHandleW(handle, wide, room, 0);
    /* Some RAM disks cannot tell. */
    char *real = length && length < room ? path_from_wide(wide) : path_absolute(path);

    free(wide);
    CloseHandle(handle);
    return real;
}

char *path_follow_links(const char *path)
{
    wchar_t *wide = wide_from_path(path);
    DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    bool is_link =
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
    char *target = is_link ? path_real(path) : NULL;

    free(wide);
    return target ? target : string_format("%s", path);
}

/* NULL for text that is not Unicode. */
static wchar_t *in_capitals(const char *text)
{
    wchar_t *wide = wide_from_text(text);
    int length = wide ? (int)wcslen(wide) : 0;

    if (length)
        LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, wide, length, wide, length, NULL,
                      NULL, 0);
    return wide;
}

char *path_fold(char *path)
{
    wchar_t *wide = in_capitals(path);
    char *folded = wide ? text_from_wide(wide, wcslen(wide)) : NULL;

    free(wide);
    if (!folded)
        return path;
    free(path);
    return folded;
}

char *path_for_library(const char *path)
{
    wchar_t *wide = wide_from_path(path);
    char *spelt = wide ? text_from_wide(wide, wcslen(wide)) : NULL;

    free(wide);
    return spelt ? spelt : string_format("%s", path);
}

/* Returns the pattern after its first element, or NULL if that does not take the letter. */
static const wchar_t *match_letter(const wchar_t *pattern, wchar_t letter)
{
    bool is_negated = pattern[0] == '[' && (pattern[1] == '!' || pattern[1] == '^');
    const wchar_t *member = pattern + 1 + is_negated;
    const wchar_t *end = pattern[0] == '[' && *member ? wcschr(member + 1, ']') : NULL;
    bool is_member = false;

    if (!end)
        return *pattern == '?' || *pattern == letter ? pattern + 1 : NULL;
    for (; member < end; member++) {
        wchar_t low = *member;
        if (member[1] == '-' && member + 2 < end)
            member += 2;
        is_member |= low <= letter && letter <= *member;
    }
    return is_member != is_negated ? end + 1 : NULL;
}

static bool matches(const wchar_t *pattern, const wchar_t *name)
{
    const wchar_t *after_star = NULL, *starred = NULL;

    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            starred = name;
        } else if ((pattern = match_letter(pattern, *name))) {
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++starred;
        } else {
            return false;
        }
    }
    return !pattern[wcsspn(pattern, L"*")];
}

bool path_name_matches(const char *pattern, const char *name)
{
    wchar_t *wide_pattern = in_capitals(pattern), *wide_name = in_capitals(name);
    bool fits = wide_pattern && wide_name && (name[0] != '.' || pattern[0] == '.') &&
                matches(wide_pattern, wide_name);

    free(wide_name);
    free(wide_pattern);
    return fits;
}
