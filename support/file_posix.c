#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_SYMLINKS = 40,
    MOST_TEMPORARY_NAMES = 100
};

int file_read_descriptor(int descriptor, size_t limit, Buffer *contents)
{
    struct stat status;
    size_t step = 65536, total = 0;

    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
        if ((uint64_t)status.st_size > limit)
            return EFBIG;
        step = (size_t)status.st_size + 1;
    }
    for (size_t room = step;; room = room ? room : step) {
        ssize_t count = read(descriptor, buffer_reserve(contents, room), room);
        if (count == 0)
            return 0;
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return errno;
        buffer_commit(contents, (size_t)count);
        room -= (size_t)count;
        total += (size_t)count;
        if (total > limit)
            return EFBIG;
    }
}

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

int file_write_descriptor(int descriptor, Bytes contents)
{
    while (contents.size) {
        ssize_t count = write(descriptor, contents.data, contents.size);
        if (count < 0 && errno != EINTR)
            return errno;
        if (count > 0)
            contents = bytes_skip(contents, (size_t)count);
    }
    return 0;
}

static int write_and_close(int descriptor, Bytes contents)
{
    if (descriptor < 0)
        return errno;
    int error = file_write_descriptor(descriptor, contents);
    return close(descriptor) < 0 && !error ? errno : error;
}

static char *read_link(const char *path)
{
    Buffer target = {};
    ssize_t size = readlink(path, buffer_reserve(&target, PATH_MAX), PATH_MAX);

    if (size < 0) {
        buffer_free(&target);
        return NULL;
    }
    buffer_commit(&target, (size_t)size);
    return buffer_take_string(&target);
}

char *path_follow_links(const char *path)
{
    char *current = string_copy(path);

    for (char *target = NULL, depth = 0; depth < MOST_SYMLINKS && (target = read_link(current));
         depth++) {
        int kept = target[0] == '/' ? 0 : (int)(path_base_name(current) - current);
        char *next = string_format("%.*s%s", kept, current, target);
        free(target);
        free(current);
        current = next;
    }
    return current;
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

int directory_make(const char *path, unsigned mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    if (errno != ENOENT)
        return errno;

    char *parent = path_directory(path);
    int error = strcmp(parent, path) == 0 ? ENOENT : directory_make(parent, mode);
    free(parent);
    if (!error && mkdir(path, mode) < 0 && errno != EEXIST)
        error = errno;
    return error;
}

uint64_t file_stamp(const char *path)
{
    struct stat status;
    uint64_t stamp = 0;

    if (stat(path, &status) < 0)
        return 0;
    const uint64_t facts[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                              (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        stamp = (stamp ^ facts[i]) * 0x9E3779B97F4A7C15u + 1;
    return stamp;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base_name(path), '.');

    return dot ? dot + 1 : "";
}

char *path_directory(const char *path)
{
    size_t size = (size_t)(path_base_name(path) - path);

    return bytes_to_string(size ? (Bytes){path, size > 1 ? size - 1 : 1} : bytes_of_string("."));
}

char *path_normalize(const char *directory, const char *path)
{
    char *whole = path[0] == '/' ? string_copy(path) : string_format("%s/%s", directory, path);
    size_t floor = whole[0] == '/';
    Buffer normal = {};
    char *rest = NULL;

    buffer_append(&normal, "/", floor);
    for (char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        bool goes_up = strcmp(part, "..") == 0;
        if (strcmp(part, ".") == 0 || (goes_up && whole[0] == '/' && normal.size == 1))
            continue;
        if (goes_up && normal.size > floor) {
            const char *slash = memrchr(normal.data, '/', normal.size - 1);
            normal.size = slash ? (size_t)(slash - normal.data) + 1 : 0;
            continue;
        }
        buffer_printf(&normal, "%s/", part);
        if (goes_up)
            floor = normal.size;
    }
    free(whole);
    if (normal.size == 0)
        buffer_append_string(&normal, ".");
    else if (normal.size > 1)
        normal.size--;
    buffer_commit(&normal, 0);
    return buffer_take_string(&normal);
}

static char *identity_in_directory(const char *path)
{
    char *target = path_follow_links(path), *directory = path_directory(target), *identity = NULL;
    struct stat status;

    if (stat(directory, &status) == 0)
        identity = string_format("%ju:%ju/%s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                                 path_base_name(target));
    free(directory);
    free(target);
    return identity;
}

char *path_identity(const char *path)
{
    char *identity = identity_in_directory(path);

    return identity ? identity : path_normalize(".", path);
}

char *path_of_executable(void)
{
    return read_link("/proc/self/exe");
}
