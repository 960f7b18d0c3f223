#include "client/cli/build/guard.h"

#include <string.h>

#include "client/cli/build/outputs.h"
#include "protocol/limits.h"
#include "support/file.h"

struct HeldWrite {
    char *path;
    Buffer contents;
};

void guard_add_input(Guard *guard, const char *path)
{
    if (table_put(&guard->paths, bytes_of_string(path), guard))
        return;
    char *identity = path_identity(path);
    table_put(&guard->identities, bytes_of_string(identity), guard);
    free(identity);
}

static void write_unless_input(const Guard *guard, const char *path, Bytes contents, Report *report)
{
    char *identity = path_identity(path);

    if (table_get(&guard->identities, bytes_of_string(identity)))
        report_error(report, EXIT_USAGE, "'%s' is an input, and would be overwritten", path);
    else
        output_write(report, path, contents);
    free(identity);
}

static bool read_regular_file(const char *path, Buffer *contents)
{
    /* out/../a.glsl leads nowhere until out is made. */
    if (strstr(path, "../") || (SYSTEM_IS_WINDOWS && strstr(path, "..\\"))) {
        char *directory = path_directory(path);
        directory_make(directory, 0777);
        free(directory);
    }
    return file_facts(path).kind == KIND_FILE && !file_read(path, LIMIT_FILE_BYTES, contents);
}

static bool could_be_included(Bytes old, const char *symbol)
{
    return !(old.size && memchr(old.data, '\0', old.size)) &&
           !(symbol && bytes_contain(old, symbol) && bytes_contain(old, "[] = {"));
}

static void hold(Guard *guard, const char *path, Bytes contents)
{
    guard->held = memory_extend(guard->held, guard->held_count, sizeof *guard->held);
    HeldWrite *held = &guard->held[guard->held_count++];
    *held = (HeldWrite){.path = string_copy(path)};
    buffer_append_bytes(&held->contents, contents);
}

void guard_write(Guard *guard, const char *path, const char *symbol, Bytes contents, Report *report)
{
    Buffer old = {};

    if (!read_regular_file(path, &old)) {
        output_write(report, path, contents);
    } else if (!bytes_equal(buffer_bytes(&old), contents)) {
        if (could_be_included(buffer_bytes(&old), symbol))
            hold(guard, path, contents);
        else
            write_unless_input(guard, path, contents, report);
    }
    buffer_free(&old);
}

void guard_flush(Guard *guard, Report *report)
{
    for (size_t i = 0; i < guard->held_count; i++) {
        HeldWrite *held = &guard->held[i];
        write_unless_input(guard, held->path, buffer_bytes(&held->contents), report);
        buffer_free(&held->contents);
        free(held->path);
    }
    free(guard->held);
    guard->held = NULL;
    guard->held_count = 0;
}

void guard_free(Guard *guard)
{
    table_free(&guard->paths, NULL);
    table_free(&guard->identities, NULL);
}
