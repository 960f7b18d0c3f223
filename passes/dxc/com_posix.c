#include "passes/dxc/com.h"

#include <string.h>

/* Both rest on the UTF-8 locale that loading a toolchain sets. */
wchar_t *com_widen(const char *text)
{
    size_t room = strlen(text) + 1;
    wchar_t *wide = memory_zeroed(room, sizeof(*wide));

    if (mbstowcs(wide, text, room) != (size_t)-1)
        return wide;
    free(wide);
    return NULL;
}

char *com_narrow(const wchar_t *text)
{
    size_t size = wcstombs(NULL, text, 0);

    if (size == (size_t)-1)
        return NULL;

    char *narrow = memory_zeroed(size + 1, 1);

    wcstombs(narrow, text, size + 1);
    return narrow;
}

/* Its allocation starts with a length word. */
void com_free_string(wchar_t *string)
{
    free((char *)string - sizeof(uint32_t));
}
