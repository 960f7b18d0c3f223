#include "support/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Windows counts the bytes of one call in an int. */
static unsigned at_most_one_call(size_t size)
{
    return size < 1u << 30 ? (unsigned)size : 1u << 30;
}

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
        ssize_t count = read(descriptor, buffer_reserve(contents, room), at_most_one_call(room));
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

int file_write_descriptor(int descriptor, Bytes contents)
{
    while (contents.size) {
        ssize_t count = write(descriptor, contents.data, at_most_one_call(contents.size));
        if (count < 0 && errno != EINTR)
            return errno;
        if (count > 0)
            contents = bytes_skip(contents, (size_t)count);
    }
    return 0;
}

int directory_make(const char *path, unsigned mode)
{
    int error = directory_make_one(path, mode);

    if (error != ENOENT)
        return error;

    char *parent = path_directory(path);
    error = strcmp(parent, path) == 0 ? ENOENT : directory_make(parent, mode);
    free(parent);
    return error ? error : directory_make_one(path, mode);
}

bool file_exists(const char *path)
{
    return file_facts(path).kind != KIND_ABSENT;
}

uint64_t file_stamp(const char *path)
{
    FileFacts facts = file_facts(path);
    const uint64_t parts[] = {facts.device, facts.number, facts.size,
                              facts.change_time / 1000000000, facts.change_time % 1000000000};
    uint64_t stamp = 0;

    for (size_t i = 0; facts.kind && i < COUNT_OF(parts); i++)
        stamp = (stamp ^ parts[i]) * 0x9E3779B97F4A7C15u + 1;
    return stamp;
}
