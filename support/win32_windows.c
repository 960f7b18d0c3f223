#include "support/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sddl.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "support/path.h"

#define LONG_PREFIX L"\\\\?\\"
#define LONG_SHARE_PREFIX L"\\\\?\\UNC\\"

wchar_t *wide_from_text(const char *text)
{
    int room = (int)strlen(text) + 1;
    wchar_t *wide = memory_zeroed((size_t)room, sizeof *wide);

    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, room, wide, room))
        return wide;
    free(wide);
    return NULL;
}

char *text_from_wide(const wchar_t *text, size_t length)
{
    char *narrow = memory_zeroed(length + 1, 3);

    if (!length || WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, text, (int)length, narrow,
                                       (int)length * 3, NULL, NULL))
        return narrow;
    free(narrow);
    return NULL;
}

wchar_t *wide_from_path(const char *path)
{
    wchar_t *given = wide_from_text(path);
    DWORD room = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *full = memory_zeroed(room + COUNT_OF(LONG_SHARE_PREFIX), sizeof *full);
    bool is_valid = room && GetFullPathNameW(given, room, full, NULL) < room;

    free(given);
    if (!is_valid) {
        free(full);
        SetLastError(ERROR_INVALID_NAME);
        return NULL;
    }
    bool is_share = full[0] == '\\';
    if (is_share && (full[2] == '?' || full[2] == '.') && full[3] == '\\')
        return full;

    const wchar_t *prefix = is_share ? LONG_SHARE_PREFIX : LONG_PREFIX;
    const wchar_t *rest = is_share ? full + 2 : full;
    wmemmove(full + wcslen(prefix), rest, wcslen(rest) + 1);
    wmemcpy(full, prefix, wcslen(prefix));
    return full;
}

char *path_from_wide(const wchar_t *path)
{
    bool is_share = wcsncmp(path, LONG_SHARE_PREFIX, wcslen(LONG_SHARE_PREFIX)) == 0;

    if (is_share)
        path += wcslen(LONG_SHARE_PREFIX) - 2;
    else if (wcsncmp(path, LONG_PREFIX, wcslen(LONG_PREFIX)) == 0)
        path += wcslen(LONG_PREFIX);

    char *text = text_from_wide(path, wcslen(path));
    if (text && is_share)
        text[0] = '/';
    return text ? path_use_slashes(text) : NULL;
}

int last_errno(void)
{
    static const struct {
        DWORD code;
        int error;
    } meanings[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},    {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_NAME, ENOENT},      {ERROR_BAD_PATHNAME, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},     {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},      {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_ACCESS_DENIED, EACCES},     {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_SHARING_VIOLATION, EBUSY},  {ERROR_LOCK_VIOLATION, EBUSY},
        {ERROR_USER_MAPPED_FILE, EBUSY},   {ERROR_PIPE_BUSY, EAGAIN},

        {ERROR_FILE_EXISTS, EEXIST},       {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DISK_FULL, ENOSPC},         {ERROR_HANDLE_DISK_FULL, ENOSPC},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM}, {ERROR_COMMITMENT_LIMIT, ENOMEM},
        {ERROR_BROKEN_PIPE, EPIPE},        {ERROR_NO_DATA, EPIPE},
        {ERROR_BAD_EXE_FORMAT, ENOEXEC},   {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
    };
    DWORD code = GetLastError();

    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (meanings[i].code == code)
            return meanings[i].error;
    return EIO;
}

const char *last_error_text(void)
{
    static thread_local char text[768];
    wchar_t words[256] = L"";
    DWORD code = GetLastError();
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  code, 0, words, COUNT_OF(words), NULL);

    while (length && wcschr(L". \r\n", words[length - 1]))
        length--;
    char *narrow = text_from_wide(words, length);
    snprintf(text, sizeof text, "%s; error %lu", narrow ? narrow : "", code);
    free(narrow);
    return text;
}

HANDLE handle_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t *wide = wide_from_path(path);
    HANDLE handle =
        wide ? CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                           NULL, disposition, flags, NULL)
             : INVALID_HANDLE_VALUE;
    DWORD code = GetLastError();

    free(wide);
    SetLastError(code);
    return handle == INVALID_HANDLE_VALUE ? NULL : handle;
}

HANDLE handle_of_descriptor(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor); /* NOLINT(performance-no-int-to-ptr) */
}

int descriptor_of_handle(HANDLE handle)
{
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);

    if (descriptor >= 0)
        return descriptor;
    CloseHandle(handle);
    return -EMFILE;
}

bool security_describe(SECURITY_ATTRIBUTES *security, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);

    *security = (SECURITY_ATTRIBUTES){.nLength = sizeof *security};
    bool ok = ConvertStringSecurityDescriptorToSecurityDescriptorA(
        text, SDDL_REVISION_1, &security->lpSecurityDescriptor, NULL);
    free(text);
    return ok;
}
