#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#define SECTION_MARK "\n--- "

enum {
    MOST_CPU_SECONDS = 10
};

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

char *exact_copy(Bytes bytes)
{
    return memcpy(memory_resize(NULL, bytes.size, 1), bytes.data, bytes.size);
}

static Bytes take_until(Bytes *rest, const char *mark)
{
    const char *found = memmem(rest->data, rest->size, mark, strlen(mark));
    Bytes taken = {rest->data, found ? (size_t)(found - rest->data) : rest->size};

    *rest = bytes_skip(*rest, taken.size + strlen(mark));
    return taken;
}

Sections sections_split(Bytes input)
{
    Sections sections = {};

    do {
        Bytes name = sections.count ? take_until(&input, "\n") : bytes_of_string("");
        Bytes contents = take_until(&input, SECTION_MARK);

        sections.items = memory_extend(sections.items, sections.count, sizeof *sections.items);
        sections.items[sections.count++] =
            (Section){bytes_to_string(name), {exact_copy(contents), contents.size}};
    } while (input.size);
    return sections;
}

const Section *sections_find(const Sections *sections, const char *name)
{
    for (size_t i = 1; i < sections->count; i++)
        if (strcmp(sections->items[i].name, name) == 0)
            return &sections->items[i];
    return NULL;
}

void sections_free(Sections *sections)
{
    for (size_t i = 0; i < sections->count; i++) {
        free(sections->items[i].name);
        free((void *)sections->items[i].contents.data);
    }
    free(sections->items);
    *sections = (Sections){};
}

void append_frame(Buffer *output, Bytes text)
{
    Bytes header = bytes_of_string("");
    Buffer sizes = {}, blobs = {};

    bytes_take_line(&text, &header);
    while (text.size) {
        const char *bar = memchr(text.data, '|', text.size);
        size_t size = bar ? (size_t)(bar - text.data) : text.size;

        buffer_append_u32(&sizes, (uint32_t)size);
        buffer_append(&blobs, text.data, size);
        text = bytes_skip(text, size + 1);
    }
    buffer_append_string(output, "SCD1");
    buffer_append_u32(output, (uint32_t)header.size);
    buffer_append_u32(output, (uint32_t)sizes.size / 4);
    buffer_append_u32(output, (uint32_t)blobs.size);
    buffer_append_bytes(output, buffer_bytes(&sizes));
    buffer_append_bytes(output, header);
    buffer_append_bytes(output, buffer_bytes(&blobs));
    buffer_free(&sizes);
    buffer_free(&blobs);
}

static void on_too_slow(int signal_number)
{
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer's own time-out goes by the wall clock, so a busy machine would set it off. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    signal(SIGPROF, on_too_slow);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
    fuzz_one((Bytes){(const char *)data, size});
    return 0;
}
