#include "client/cli/writers.h"

#include "support/file.h"

static Bytes identify(Writers *writers, const char *path)
{
    char *identity = table_get(&writers->identities, bytes_of_string(path));

    if (!identity)
        table_put(&writers->identities, bytes_of_string(path), identity = path_identity(path));
    return bytes_of_string(identity);
}

Writer *writers_find(Writers *writers, const char *path)
{
    return writers->by_identity.count ? table_get(&writers->by_identity, identify(writers, path))
                                      : NULL;
}

void writers_add(Writers *writers, const char *path, size_t number)
{
    Writer *writer = memory_zeroed(1, sizeof *writer);

    writer->number = number;
    free(table_put(&writers->by_identity, identify(writers, path), writer));
}

void writers_free(Writers *writers)
{
    table_free(&writers->by_identity, free);
    table_free(&writers->identities, free);
}
