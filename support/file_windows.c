#include "support/file.h"

#include <errno.h>
#include <io.h>
#include <string.h>

#include "support/win32.h"

enum {
    MOST_TEMPORARY_NAMES = 100,
    /* A virus scanner or an editor may hold a file for a moment. */
    MOST_TRIES = 50,
    PAUSE_MILLISECONDS = 10
};

/* It counts tenths of a microsecond since 1601. */
static uint64_t nanoseconds(LARGE_INTEGER time)
{
    return ((uint64_t)time.QuadPart - 116444736000000000) * 100;
}

static FileFacts facts_of(const char *path, DWORD flags)
{
    HANDLE handle =
        handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags);
    FileFacts facts = {.kind = handle ? KIND_OTHER : KIND_ABSENT};
    BY_HANDLE_FILE_INFORMATION about;
    FILE_BASIC_INFO times;

    if (handle && GetFileType(handle) == FILE_TYPE_DISK &&
        GetFileInformationByHandle(handle, &about) &&
        GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times)) {
        bool is_link = flags && (about.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT);
        facts = (FileFacts){
            .kind = is_link                                             ? KIND_OTHER
                    : about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? KIND_DIRECTORY
                                                                        : KIND_FILE,
            .device = about.dwVolumeSerialNumber,
            .number = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow,
            .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
            /* FAT keeps no time of change. */
            .change_time =
                nanoseconds(times.ChangeTime.QuadPart ? times.ChangeTime : times.LastWriteTime),
        };
    }
    if (handle)
        CloseHandle(handle);
    return facts;
}

FileFacts file_facts(const char *path)
{
    return facts_of(path, 0);
}

FileFacts link_facts(const char *path)
{
    return facts_of(path, FILE_FLAG_OPEN_REPARSE_POINT);
}

uint64_t file_clock(void)
{
    /* Files are stamped by a clock that may lag by a tick. */
    const uint64_t tick = 16000000;
    FILETIME now;

    GetSystemTimeAsFileTime(&now);
    return nanoseconds((LARGE_INTEGER){{now.dwLowDateTime, (LONG)now.dwHighDateTime}}) - tick;
}

/* Gives a descriptor, or a negative errno value. */
static int open_file(const char *path, DWORD access, DWORD disposition)
{
    for (int tries = 1;; tries++) {
        HANDLE handle = handle_open(path, access, disposition, 0);
        if (handle)
            return descriptor_of_handle(handle);

        int error = last_errno();
        if (error == EACCES && file_facts(path).kind == KIND_DIRECTORY)
            return -EISDIR;
        if (error != EBUSY || tries == MOST_TRIES)
            return -error;
        Sleep(PAUSE_MILLISECONDS);
    }
}

int file_read(const char *path, size_t limit, Buffer *contents)
{
    int descriptor = open_file(path, GENERIC_READ, OPEN_EXISTING);

    if (descriptor < 0)
        return -descriptor;
    int error = file_read_descriptor(descriptor, limit, contents);
    _close(descriptor);
    return error;
}

static int write_and_close(int descriptor, Bytes contents)
{
    if (descriptor < 0)
        return -descriptor;
    int error = file_write_descriptor(descriptor, contents);
    return _close(descriptor) < 0 && !error ? errno : error;
}

bool file_is_program(const char *path)
{
    return file_facts(path).kind == KIND_FILE;
}

int file_check_readable(const char *path)
{
    return write_and_close(open_file(path, GENERIC_READ, OPEN_EXISTING), (Bytes){});
}

static int move_over(const char *from, const char *to)
{
    wchar_t *wide_from = wide_from_path(from), *wide_to = wide_from_path(to);
    int error = wide_from && wide_to ? EBUSY : ENOENT;

    for (int tries = 0; (error == EBUSY || error == EACCES) && tries < MOST_TRIES; tries++) {
        if (tries)
            Sleep(PAUSE_MILLISECONDS);
        error = MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ? 0 : last_errno();
    }
    free(wide_to);
    free(wide_from);
    return error;
}

static int replace_by_rename(const char *path, Bytes contents)
{
    int directory_size = (int)(path_base_name(path) - path);
    int error = EEXIST;

    for (unsigned attempt = 0; error == EEXIST && attempt < MOST_TEMPORARY_NAMES; attempt++) {
        char *temporary = string_format("%.*s.shadercd-%lu-%u", directory_size, path,
                                        GetCurrentProcessId(), attempt);
        int descriptor = open_file(temporary, GENERIC_WRITE, CREATE_NEW);
        error = write_and_close(descriptor, contents);
        if (!error)
            error = move_over(temporary, path);
        if (error && descriptor >= 0)
            file_remove(temporary);
        free(temporary);
    }
    return error;
}

/* Its full name tells. Looking at a pipe would use up the reader that waits there. */
static bool names_a_device(const wchar_t *path)
{
    return wcsncmp(path, L"\\\\.\\", 4) == 0 && !(path[4] && path[5] == ':');
}

int file_replace(const char *path, Bytes contents)
{
    wchar_t *wide = wide_from_path(path);
    bool is_device = wide && names_a_device(wide);
    DWORD attributes = wide && !is_device ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;

    free(wide);
    if (is_device || (attributes != INVALID_FILE_ATTRIBUTES && file_facts(path).kind == KIND_OTHER))
        return write_and_close(open_file(path, GENERIC_WRITE, OPEN_EXISTING), contents);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return replace_by_rename(path, contents);
    if (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY))
        return attributes & FILE_ATTRIBUTE_DIRECTORY ? EISDIR : EACCES;

    char *target = path_follow_links(path);
    int error = replace_by_rename(target, contents);
    free(target);
    return error;
}

void file_touch(const char *path)
{
    write_and_close(open_file(path, GENERIC_WRITE, CREATE_NEW), (Bytes){});
}

void file_remove(const char *path)
{
    wchar_t *wide = wide_from_path(path);

    if (wide)
        DeleteFileW(wide);
    free(wide);
}

int directory_make_one(const char *path, unsigned mode)
{
    wchar_t *wide = wide_from_path(path);
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};

    if (!(mode & 077))
        security_describe(&security, "D:P(A;OICI;GA;;;%s)(A;OICI;GA;;;SY)", account_current().id);
    int error = wide && CreateDirectoryW(wide, &security) ? 0 : last_errno();
    LocalFree(security.lpSecurityDescriptor);
    free(wide);
    return error == EEXIST || (error == EACCES && file_exists(path)) ? 0 : error;
}

int directory_make_private(const char *path)
{
    return directory_make(path, 0700);
}

int directory_list(const char *path, StringList *names)
{
    char *pattern = path_normalize(path, "*");
    wchar_t *wide = wide_from_path(pattern);
    WIN32_FIND_DATAW item;
    HANDLE search = wide ? FindFirstFileW(wide, &item) : INVALID_HANDLE_VALUE;
    int error = search == INVALID_HANDLE_VALUE ? last_errno() : 0;

    for (bool has_item = !error; has_item; has_item = FindNextFileW(search, &item)) {
        char *name = text_from_wide(item.cFileName, wcslen(item.cFileName));
        if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            string_list_add(names, name);
        free(name);
    }
    if (!error)
        FindClose(search);
    free(wide);
    free(pattern);
    return error;
}
