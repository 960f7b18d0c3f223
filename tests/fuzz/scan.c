/* The scanner. The head's first line is the source's path, then defines, -IDIRECTORY and
 * -OPTION=VALUE; the rest of the head is the source. */

#include <string.h>

#include "daemon/scan/scan.h"
#include "support/table.h"
#include "tests/fuzz/fuzz.h"

static void read_request(Bytes line, Request *request)
{
    char *text = bytes_to_string(line), *rest = text;

    request->path = string_copy(strsep(&rest, " "));
    request->from = format_from_path(request->path) == FORMAT_HLSL ? FORMAT_HLSL : FORMAT_GLSL;
    request->to = request->from == FORMAT_HLSL ? FORMAT_DXIL : FORMAT_SPIRV;
    for (char *word; (word = strsep(&rest, " "));) {
        if (string_starts_with(word, "-I")) {
            string_list_add(&request->include_dirs, word + 2);
        } else if (word[0] == '-') {
            const char *name = strsep(&word, "=") + 1;
            request_add_option(request, name, word ? word : "true");
        } else {
            string_list_add(&request->defines, word);
        }
    }
    free(text);
}

/* All zero when it gives up. */
static ScanKeys keys_of(const Request *request, const Sections *files, Outline *const *outlines)
{
    Scan *scan = scan_new(request, outlines[0]);
    ScanKeys keys = {};
    Table asked = {};
    ScanStep step;

    while ((step = scan_run(scan)) == SCAN_NEEDS_FILE) {
        const Section *file = sections_find(files, scan_wanted_path(scan));

        REQUIRE(!table_put(&asked, bytes_of_string(scan_wanted_path(scan)), scan));
        scan_supply(scan, file ? outlines[file - files->items] : NULL);
    }
    if (step == SCAN_DONE)
        keys = scan_keys(scan);
    else
        REQUIRE(scan_obstacle(scan)[0]);
    table_free(&asked, NULL);
    scan_free(scan);
    return keys;
}

void fuzz_one(Bytes input)
{
    Sections files = sections_split(input);
    Outline **outlines = memory_zeroed(files.count, sizeof *outlines);
    Bytes source = files.items[0].contents, line = bytes_of_string("");
    Request request = {};

    bytes_take_line(&source, &line);
    read_request(line, &request);
    for (size_t i = 0; i < files.count; i++)
        outlines[i] = outline_new(i ? files.items[i].contents : source);

    /* Jobs share outlines, so a scan must leave no trace in them. */
    ScanKeys first = keys_of(&request, &files, outlines);
    ScanKeys second = keys_of(&request, &files, outlines);
    REQUIRE(digest_equal(&first.text, &second.text) && digest_equal(&first.places, &second.places));

    for (size_t i = 0; i < files.count; i++)
        outline_free(outlines[i]);
    free(outlines);
    request_free(&request);
    sections_free(&files);
}
