#include "client/cli/build/notifier.h"

#include <errno.h>

#include "support/file.h"
#include "support/table.h"
#include "support/win32.h"

enum {
    EVENTS = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME |
             FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_ATTRIBUTES
};

struct Notifier {
    Table directories; /* by their device and number */
    int last_number;
    NotifierEvent *event; /* NULL while it is being freed */
    void *owner;
};

typedef struct {
    OVERLAPPED progress;
    Notifier *notifier;
    uint64_t key[2];
    int number;
    char *path;
    HANDLE handle;
    alignas(DWORD) char news[8192];
} Directory;

static void CALLBACK on_news(DWORD error, DWORD size, OVERLAPPED *progress);

static bool listen_to(Directory *directory)
{
    return ReadDirectoryChangesW(directory->handle, directory->news, sizeof directory->news, FALSE,
                                 EVENTS, NULL, &directory->progress, on_news);
}

static bool is_directory(const Directory *parent, const char *name)
{
    char *path = path_normalize(parent->path, name);
    FileKind kind = file_facts(path).kind;

    free(path);
    return kind == KIND_DIRECTORY;
}

static void directory_free(Directory *directory)
{
    if (directory->handle)
        CloseHandle(directory->handle);
    free(directory->path);
    free(directory);
}

static void report_names(const Directory *directory)
{
    const Notifier *notifier = directory->notifier;

    for (const char *at = directory->news;;) {
        const FILE_NOTIFY_INFORMATION *item = (const void *)at;
        char *name = text_from_wide(item->FileName, item->FileNameLength / sizeof(WCHAR));
        bool in_listing = item->Action != FILE_ACTION_MODIFIED;
        /* NTFS calls a directory modified whenever something in it is. */
        if (in_listing || !name || !is_directory(directory, name))
            notifier->event(notifier->owner, directory->number, name, in_listing);
        free(name);
        if (!item->NextEntryOffset)
            return;
        at += item->NextEntryOffset;
    }
}

static void CALLBACK on_news(DWORD error, DWORD size, OVERLAPPED *progress)
{
    Directory *directory = (Directory *)progress;
    Notifier *notifier = directory->notifier;

    if (notifier->event && size)
        report_names(directory);
    else if (notifier->event)
        notifier->event(notifier->owner, directory->number, NULL, true);
    /* One that was removed stays in the way of a new one until it is closed. */
    if (!notifier->event || (error && error != ERROR_NOTIFY_ENUM_DIR) || !listen_to(directory)) {
        table_remove(&notifier->directories, TABLE_KEY(directory->key));
        directory_free(directory);
    }
}

Notifier *notifier_new(NotifierEvent *event, void *owner)
{
    Notifier *notifier = memory_zeroed(1, sizeof *notifier);

    *notifier = (Notifier){.event = event, .owner = owner};
    return notifier;
}

static bool cancel(void *directory, void *context)
{
    CancelIo(((Directory *)directory)->handle);
    return false;
}

void notifier_free(Notifier *notifier)
{
    notifier->event = NULL;
    table_sweep(&notifier->directories, cancel, NULL);
    while (notifier->directories.count)
        SleepEx(INFINITE, TRUE);
    table_free(&notifier->directories, NULL);
    free(notifier);
}

int notifier_add(Notifier *notifier, const char *path)
{
    FileFacts facts = file_facts(path);
    const uint64_t key[] = {facts.device, facts.number};
    Directory *directory = table_get(&notifier->directories, TABLE_KEY(key));

    if (facts.kind != KIND_DIRECTORY)
        return -ENOTDIR;
    if (directory)
        return directory->number;
    directory = memory_zeroed(1, sizeof *directory);
    *directory = (Directory){
        .notifier = notifier,
        .key = {key[0], key[1]},
        .number = ++notifier->last_number,
        .path = string_copy(path),
        .handle = handle_open(path, FILE_LIST_DIRECTORY, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED),
    };
    if (directory->handle && listen_to(directory)) {
        table_put(&notifier->directories, TABLE_KEY(key), directory);
        return directory->number;
    }

    int error = last_errno();
    directory_free(directory);
    return -error;
}

int notifier_wait(Notifier *notifier, int milliseconds)
{
    return SleepEx(milliseconds < 0 ? INFINITE : (DWORD)milliseconds, TRUE) ? 0 : ETIMEDOUT;
}
