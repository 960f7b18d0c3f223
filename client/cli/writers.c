#include "client/cli/writers.h"

#include "support/file.h"
#include "support/locations.h"

static char *identify(const char *path)
{
    char *absolute = path_absolute(path), *normal = path_normalize(".", absolute);

    free(absolute);
    return normal;
}

Writer *writers_find(const Writers *writers, const char *path)
{
    if (!table_get(&writers->base_names, bytes_of_string(path_base_name(path))))
        return NULL;

    char *identity = identify(path);
    Writer *writer = table_get(&writers->by_path, bytes_of_string(identity));
    free(identity);
    return writer;
}

void writers_add(Writers *writers, const char *path, size_t number)
{
    char *identity = identify(path);
    Writer *writer = memory_zeroed(1, sizeof *writer);

    writer->number = number;
    free(table_put(&writers->by_path, bytes_of_string(identity), writer));
    table_put(&writers->base_names, bytes_of_string(path_base_name(path)), writers);
    free(identity);
}

void writers_free(Writers *writers)
{
    table_free(&writers->by_path, free);
    table_free(&writers->base_names, NULL);
}
