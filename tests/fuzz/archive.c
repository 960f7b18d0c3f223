/* The files that users keep: archives of permutations, and replay bundles. The head is read as an
 * archive, a file named "bundle" as a replay bundle, and all the files are packed as an archive. */

#include <shadercd-archive.h>

#include "client/cli/build/packing.h"
#include "protocol/bundle.h"
#include "protocol/plain_command.h"
#include "tests/fuzz/fuzz.h"

static void read_archive(Bytes archive)
{
    scd_archive_entry entry;
    Buffer copy = {};
    size_t size;

    for (size_t i = 0; i < scd_archive_count(archive.data, archive.size); i++) {
        if (!scd_archive_get(archive.data, archive.size, i, &entry))
            continue;
        buffer_append(&copy, entry.code, entry.code_size + 1);
        (void)scd_archive_find(archive.data, archive.size, &entry.key, entry.key_size > 0, &size);
        buffer_free(&copy);
    }
}

/* Each file is a permutation, whose defines are its number and its name. */
static void pack_and_find(const Sections *files)
{
    Member *members = memory_zeroed(files->count, sizeof *members);
    Buffer archive = {};

    for (size_t i = 0; i < files->count; i++) {
        char *number = string_format("NUMBER=%zu", i);
        char *name = string_format("NAME=%s", files->items[i].name);
        string_list_add(&members[i].defines, number);
        string_list_add(&members[i].defines, name);
        members[i].code = files->items[i].contents;
        free(number);
        free(name);
    }
    packing_archive.pack(&(Contents){"unused", members, files->count}, &archive);
    for (Member *member = members; member < members + files->count; member++) {
        const char *reversed[] = {member->defines.items[1], member->defines.items[0]};
        Bytes found = {};

        found.data = scd_archive_find(archive.data, archive.size, reversed, 2, &found.size);
        REQUIRE(found.data && bytes_equal(found, member->code));
        string_list_free(&member->defines);
    }
    buffer_free(&archive);
    free(members);
}

static void read_bundle(Bytes bytes)
{
    char *copy = exact_copy(bytes);
    Bundle bundle, again;
    Buffer encoded = {};

    if (!bundle_decode((Bytes){copy, bytes.size}, &bundle) && bundle_encode(&bundle, &encoded)) {
        REQUIRE(!bundle_decode(buffer_bytes(&encoded), &again));
        REQUIRE(again.paths.count == bundle.paths.count);
        for (size_t i = 0; i < bundle.paths.count; i++)
            REQUIRE(bytes_equal(again.contents[i], bundle.contents[i]));
        free(plain_command(&bundle.request));
        bundle_free(&again);
    }
    bundle_free(&bundle);
    buffer_free(&encoded);
    free(copy);
}

void fuzz_one(Bytes input)
{
    Sections files = sections_split(input);
    const Section *bundle = sections_find(&files, "bundle");
    Buffer frame = {};

    read_archive(files.items[0].contents);
    read_bundle(files.items[0].contents);
    pack_and_find(&files);
    if (bundle) {
        append_frame(&frame, bundle->contents);
        read_bundle(buffer_bytes(&frame));
    }
    buffer_free(&frame);
    sections_free(&files);
}
