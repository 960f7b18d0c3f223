#include "passes/dxc/com.h"

#include "support/library.h"
#include "support/win32.h"

wchar_t *com_widen(const char *text)
{
    return wide_from_text(text);
}

char *com_narrow(const wchar_t *text)
{
    return text_from_wide(text, wcslen(text));
}

/* DXC has loaded this library. A worker without DXC is spared it. */
void com_free_string(wchar_t *string)
{
    void(WINAPI * free_string)(wchar_t *) =
        library_symbol(GetModuleHandleW(L"oleaut32.dll"), "SysFreeString");

    free_string(string);
}
