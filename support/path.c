#include "support/path.h"

#include <inttypes.h>
#include <string.h>

#include "support/file.h"

bool path_is_separator(char character)
{
    return character == '/' || (SYSTEM_IS_WINDOWS && character == '\\');
}

size_t path_root_size(const char *path)
{
    size_t size = 0;

    if (SYSTEM_IS_WINDOWS && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':')
        size = 2;
    if (SYSTEM_IS_WINDOWS && path_is_separator(path[0]) && path_is_separator(path[1])) {
        size = 2 + strcspn(path + 2, PATH_SEPARATORS);
        size += path[size] ? 1 + strcspn(path + size + 1, PATH_SEPARATORS) : 0;
    }
    return size + path_is_separator(path[size]);
}

char *path_use_slashes(char *path)
{
    for (char *at = path; SYSTEM_IS_WINDOWS && (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

const char *path_base_name(const char *path)
{
    const char *floor = path + path_root_size(path), *name = path + strlen(path);

    while (name > floor && !path_is_separator(name[-1]))
        name--;
    return name;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base_name(path), '.');

    return dot ? dot + 1 : "";
}

char *path_directory(const char *path)
{
    size_t size = (size_t)(path_base_name(path) - path);

    return bytes_to_string(size ? (Bytes){path, size - (size > path_root_size(path))}
                                : bytes_of_string("."));
}

char *path_join(const char *directory, const char *path)
{
    size_t size = strlen(directory);

    if (path_root_size(path) || !size || strcmp(directory, ".") == 0)
        return string_copy(path);
    /* A second slash at the start would name a share, and one after "C:" the top of the drive. */
    bool is_drive = size == 2 && path_root_size(directory) == 2;
    bool ends_in_name = !is_drive && !path_is_separator(directory[size - 1]);
    return string_format("%s%s%s", directory, ends_in_name ? "/" : "", path);
}

static char *resolve(const char *directory, const char *path)
{
    /* A lone slash starts at the top of the directory's drive. */
    if (SYSTEM_IS_WINDOWS && path_root_size(path) == 1 && path_root_size(directory) > 2)
        return string_format("%.*s%s", (int)path_root_size(directory) - 1, directory, path);
    return path_join(directory, path);
}

char *path_normalize(const char *directory, const char *path)
{
    char *whole = path_use_slashes(resolve(directory, path)), *rest = NULL;
    size_t root = path_root_size(whole), floor = root;
    Buffer normal = {};

    buffer_append(&normal, whole, root);
    for (char *part = strtok_r(whole + root, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        bool goes_up = strcmp(part, "..") == 0;
        if (strcmp(part, ".") == 0 || (goes_up && root && normal.size == root))
            continue;
        if (goes_up && normal.size > floor) {
            for (normal.size--; normal.size > floor && normal.data[normal.size - 1] != '/';)
                normal.size--;
            continue;
        }
        buffer_printf(&normal, "%s/", part);
        if (goes_up)
            floor = normal.size;
    }
    free(whole);
    if (normal.size == 0)
        buffer_append_string(&normal, ".");
    else if (normal.size > root)
        normal.size--;
    buffer_commit(&normal, 0);
    return buffer_take_string(&normal);
}

char *path_identity(const char *path)
{
    char *target = path_follow_links(path), *directory = path_directory(target);
    FileFacts facts = file_facts(directory);
    char *identity = facts.kind ? string_format("%" PRIu64 ":%" PRIu64 "/%s", facts.device,
                                                facts.number, path_base_name(target))
                                : path_normalize(".", path);

    free(directory);
    free(target);
    return path_fold(identity);
}
