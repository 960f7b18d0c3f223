#include "tests/fuzz/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"

STAND_IN(file_read);
STAND_IN(file_read_descriptor);
STAND_IN(file_write_descriptor);
STAND_IN(file_replace);
STAND_IN(directory_make);
STAND_IN(access);

static Sections files;

Bytes files_open(Bytes input)
{
    files = sections_split(input);
    return files.items[0].contents;
}

const Sections *files_all(void)
{
    return &files;
}

void files_close(void)
{
    sections_free(&files);
}

static const Section *find(const char *path)
{
    const char *name = path_base_name(path);

    return strcmp(name, "head") == 0 ? files.items : sections_find(&files, name);
}

int __wrap_file_read(const char *path, size_t limit, Buffer *contents)
{
    const Section *file = find(path);

    if (!file)
        return strcmp(path, "locked") == 0 ? EACCES : ENOENT;
    if (file->contents.size > limit)
        return EFBIG;
    buffer_append_bytes(contents, file->contents);
    return 0;
}

int __wrap_file_read_descriptor(int descriptor, size_t limit, Buffer *contents)
{
    return __wrap_file_read("-", limit, contents);
}

int __wrap_file_replace(const char *path, Bytes contents)
{
    /* So that ASan checks what would have been written. */
    if (contents.size)
        free(exact_copy(contents));
    return strcmp(path, "locked") == 0 ? EACCES : 0;
}

int __wrap_file_write_descriptor(int descriptor, Bytes contents)
{
    return __wrap_file_replace("-", contents);
}

int __wrap_directory_make(const char *path, unsigned mode)
{
    return strcmp(path, "locked") == 0 ? EACCES : 0;
}

int __wrap_access(const char *path, int mode)
{
    errno = ENOENT;
    return find(path) ? 0 : -1;
}
