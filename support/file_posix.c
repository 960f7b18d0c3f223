#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_TEMPORARY_NAMES = 100
};

int file_read(const char *path, size_t limit, Buffer *contents)
{
    /* Opening a FIFO that nobody writes would otherwise wait for ever. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (descriptor < 0)
        return errno;
    fcntl(descriptor, F_SETFL, 0);
    int error = file_read_descriptor(descriptor, limit, contents);
    close(descriptor);
    return error;
}

static int write_and_close(int descriptor, Bytes contents)
{
    if (descriptor < 0)
        return errno;
    int error = file_write_descriptor(descriptor, contents);
    return close(descriptor) < 0 && !error ? errno : error;
}

static int replace_by_rename(const char *path, const struct stat *old, Bytes contents)
{
    int directory_size = (int)(path_base_name(path) - path);
    int error = EEXIST;

    for (unsigned attempt = 0; error == EEXIST && attempt < MOST_TEMPORARY_NAMES; attempt++) {
        char *temporary =
            string_format("%.*s.shadercd-%ld-%u", directory_size, path, (long)getpid(), attempt);
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 && old)
            fchmod(descriptor, old->st_mode & 0777);
        error = write_and_close(descriptor, contents);
        if (!error && rename(temporary, path) < 0)
            error = errno;
        if (error && descriptor >= 0)
            unlink(temporary);
        free(temporary);
    }
    return error;
}

int file_replace(const char *path, Bytes contents)
{
    struct stat status;

    if (lstat(path, &status) < 0)
        return errno == ENOENT ? replace_by_rename(path, NULL, contents) : errno;
    bool is_link = S_ISLNK(status.st_mode);
    bool exists = !is_link || stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    /* /dev/stdout and its kin name an open file, which a rename would leave empty. */
    if (exists && (!S_ISREG(status.st_mode) || string_starts_with(path, "/dev/std") ||
                   string_starts_with(path, "/dev/fd/") || string_starts_with(path, "/proc/")))
        return write_and_close(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY), contents);
    if (exists && access(path, W_OK) < 0)
        return errno;

    char *target = is_link ? path_follow_links(path) : string_copy(path);
    int error = replace_by_rename(target, exists ? &status : NULL, contents);
    free(target);
    return error;
}

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static FileFacts facts_of(int outcome, const struct stat *status)
{
    if (outcome < 0)
        return (FileFacts){};
    return (FileFacts){
        .kind = S_ISREG(status->st_mode)   ? KIND_FILE
                : S_ISDIR(status->st_mode) ? KIND_DIRECTORY
                                           : KIND_OTHER,
        .device = status->st_dev,
        .number = status->st_ino,
        .size = (uint64_t)status->st_size,
        .change_time = nanoseconds(status->st_ctim),
    };
}

FileFacts file_facts(const char *path)
{
    struct stat status;

    return facts_of(stat(path, &status), &status);
}

FileFacts link_facts(const char *path)
{
    struct stat status;

    return facts_of(lstat(path, &status), &status);
}

uint64_t file_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

bool file_is_program(const char *path)
{
    return file_facts(path).kind == KIND_FILE && access(path, X_OK) == 0;
}

int file_check_readable(const char *path)
{
    return access(path, R_OK) < 0 ? errno : 0;
}

void file_touch(const char *path)
{
    mknod(path, S_IFREG | 0600, 0);
}

void file_remove(const char *path)
{
    unlink(path);
}

int directory_make_one(const char *path, unsigned mode)
{
    return mkdir(path, mode) == 0 || errno == EEXIST ? 0 : errno;
}

int directory_make_private(const char *path)
{
    int error = directory_make(path, 0700);

    return !error && chmod(path, 0700) < 0 ? errno : error;
}

int directory_list(const char *path, StringList *names)
{
    DIR *stream = opendir(path);

    if (!stream)
        return errno;
    for (const struct dirent *item; (item = readdir(stream));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            string_list_add(names, item->d_name);
    closedir(stream);
    return 0;
}
