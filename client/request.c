#include "client/request.h"

#include <string.h>

#include "support/file.h"
#include "support/nearest.h"

Format request_parse_format(scd_request *request, const char *name)
{
    Format format = format_from_name(name);
    Nearest nearest = {.wanted = name};

    if (format || request->problem)
        return format;
    for (Format each = FORMAT_UNKNOWN + 1; each < FORMAT_COUNT; each++)
        nearest_offer(&nearest, format_name(each));
    request->problem = string_format("unknown format '%s'; did you mean '%s'?", name, nearest.best);
    return FORMAT_UNKNOWN;
}

scd_request *scd_request_new(const char *path, const char *target)
{
    scd_request *request = memory_zeroed(1, sizeof *request);

    request->fields.path = string_copy(path ? path : "");
    request->fields.to = request_parse_format(request, target ? target : "");
    return request;
}

void scd_request_free(scd_request *request)
{
    if (!request)
        return;
    request_free(&request->fields);
    buffer_free(&request->source);
    for (size_t i = 0; i < request->file_count; i++) {
        free(request->files[i].path);
        buffer_free(&request->files[i].contents);
    }
    free(request->files);
    free(request->problem);
    free(request);
}

scd_request *request_clone(const scd_request *request)
{
    scd_request *copy = memory_zeroed(1, sizeof *copy);

    request_copy(&copy->fields, &request->fields);
    copy->problem = string_copy(request->problem);
    copy->shuns_disk = request->shuns_disk;
    if (request->has_source)
        scd_request_set_source(copy, request->source.data, request->source.size);
    for (const MemoryFile *file = request->files;
         file && file < request->files + request->file_count; file++)
        scd_request_add_file(copy, file->path, file->contents.data, file->contents.size);
    return copy;
}

void scd_request_set_source(scd_request *request, const void *data, size_t size)
{
    request->has_source = true;
    buffer_free(&request->source);
    buffer_append(&request->source, data, size);
}

void scd_request_add_file(scd_request *request, const char *path, const void *data, size_t size)
{
    MemoryFile file = {.path = path_normalize(".", path)};

    buffer_append(&file.contents, data, size);
    request->files = memory_extend(request->files, request->file_count, sizeof file);
    request->files[request->file_count++] = file;
}

bool request_memory_file(const scd_request *request, const char *path, Bytes *contents)
{
    if (!request->has_source && !request->file_count)
        return false;

    char *wanted = path_normalize(".", path), *source = path_normalize(".", request->fields.path);
    const Buffer *found =
        request->has_source && strcmp(source, wanted) == 0 ? &request->source : NULL;
    for (size_t i = request->file_count; !found && i-- > 0;)
        if (strcmp(request->files[i].path, wanted) == 0)
            found = &request->files[i].contents;
    if (found)
        *contents = buffer_bytes(found);
    free(wanted);
    free(source);
    return found != NULL;
}

void scd_request_set_format(scd_request *request, const char *format)
{
    request->fields.from = request_parse_format(request, format);
}

void scd_request_add_define(scd_request *request, const char *define)
{
    string_list_add(&request->fields.defines, define);
}

void scd_request_add_include_dir(scd_request *request, const char *directory)
{
    string_list_add(&request->fields.include_dirs, directory);
}

void scd_request_add_option(scd_request *request, const char *name, const char *value)
{
    request_add_option(&request->fields, name, value);
}

void scd_request_add_output(scd_request *request, const char *name)
{
    if (!string_list_has(&request->fields.outputs, name))
        string_list_add(&request->fields.outputs, name);
}

void scd_request_set_toolchain(scd_request *request, const char *name)
{
    string_replace(&request->fields.toolchain, name);
}

void scd_request_add_flags(scd_request *request, unsigned flags)
{
    request->fields.no_cache |= (flags & SCD_NO_CACHE) != 0;
    request->fields.verify |= (flags & SCD_VERIFY) != 0;
    request->fields.explain |= (flags & SCD_EXPLAIN) != 0;
}
