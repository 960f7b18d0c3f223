#include "protocol/include_search.h"

#include <string.h>

static char *join(Bytes directory, const char *name)
{
    bool needs_slash = directory.size && directory.data[directory.size - 1] != '/';

    return string_format("%.*s%s%s", (int)directory.size, directory.data, needs_slash ? "/" : "",
                         name);
}

char *glsl_include_candidate(const char *includer, const char *name, const StringList *include_dirs,
                             size_t attempt)
{
    if (includer && attempt == 0) {
        size_t end = strlen(includer);
        while (end && includer[end - 1] != '/' && includer[end - 1] != '\\')
            end--;
        return join((Bytes){includer, end ? end - 1 : 0}, name);
    }
    size_t index = includer ? attempt - 1 : attempt;
    return index < include_dirs->count ? join(bytes_of_string(include_dirs->items[index]), name)
                                       : NULL;
}
