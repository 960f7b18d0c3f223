#include "tests/unit/unit.h"

#include "daemon/cache/key.h"

/* Each field is "" or NULL in the job that the others are compared with. */
typedef struct {
    Sharing first_changed; /* the widest key that must differ */
    const char *group, *compiler, *toolchain, *output, *option, *value, *text, *places;
    const char *path, *source, *header_path, *header, *include_dir, *define;
    bool header_is_missing, resumes, to_msl;
} Change;

static Bytes or_empty(const char *text)
{
    return bytes_of_string(text ? text : "");
}

static Keys keys_with(const Change *change)
{
    Contents contents = {};
    static size_t charged;
    Scope *scope = scope_new(0, &charged);
    Request request = {.from = FORMAT_GLSL,
                       .to = change->to_msl ? FORMAT_MSL : FORMAT_SPIRV,
                       .path = string_copy(change->path ? change->path : "a.frag"),
                       .toolchain = string_copy(change->toolchain)};
    File *files[] = {scope_hold(scope, request.path),
                     scope_hold(scope, or_empty(change->header_path).data)};
    ScanKeys scan = {digest_of(or_empty(change->text)), digest_of(or_empty(change->places)), false};

    string_list_add(&request.outputs, or_empty(change->output).data);
    string_list_add(&request.defines, or_empty(change->define).data);
    string_list_add(&request.include_dirs, or_empty(change->include_dir).data);
    request_add_option(&request, or_empty(change->option).data, or_empty(change->value).data);
    file_settle(files[0], FILE_FOUND, content_intern(&contents, "", or_empty(change->source)),
                NULL);
    if (change->header_is_missing)
        file_settle(files[1], FILE_MISSING, NULL, NULL);
    else
        file_settle(files[1], FILE_FOUND, content_intern(&contents, "", or_empty(change->header)),
                    NULL);

    Keys keys = keys_of(&(KeyFacts){.group = or_empty(change->group).data,
                                    .compiler = or_empty(change->compiler).data,
                                    .request = &request,
                                    .resumes = change->resumes,
                                    .files = files,
                                    .file_count = COUNT_OF(files),
                                    .scan = &scan});
    for (size_t i = 0; i < COUNT_OF(keys.at); i++)
        keys.at[i] = key_in_group(or_empty(change->group).data, &keys.at[i]);
    scope_release(scope);
    contents_flush(&contents);
    request_free(&request);
    return keys;
}

static const Change changes[] = {
    {.first_changed = SHARING_NONE},
    {SHARING_SAME_TEXT, .group = "x"},
    {SHARING_SAME_TEXT, .compiler = "x"},
    {SHARING_SAME_TEXT, .toolchain = "x"},
    {SHARING_SAME_TEXT, .toolchain = ""},
    {SHARING_SAME_TEXT, .output = "x"},
    {SHARING_SAME_TEXT, .option = "x"},
    {SHARING_SAME_TEXT, .value = "x"},
    {SHARING_SAME_TEXT, .text = "x"},
    {SHARING_SAME_TEXT, .path = "a.vert"},
    {SHARING_SAME_TEXT, .header_is_missing = true},
    {SHARING_SAME_TEXT, .resumes = true},
    {SHARING_SAME_TEXT, .to_msl = true},
    {SHARING_SAME_FILES, .places = "x"},
    {SHARING_SAME_FILES, .path = "other/a.frag"},
    {SHARING_SAME_FILES, .source = "x"},
    {SHARING_SAME_FILES, .header_path = "x"},
    {SHARING_SAME_FILES, .header = "x"},
    {SHARING_SAME_FILES, .include_dir = "x"},
    {SHARING_SAME_REQUEST, .define = "x"},
};

static void each_fact_changes_its_level_and_the_narrower_ones(void **state)
{
    Keys plain = keys_with(&changes[0]);

    for (const Change *change = changes; change < changes + COUNT_OF(changes); change++) {
        Keys keys = keys_with(change);
        for (Sharing level = 0; level < SHARING_NONE; level++)
            assert_int_equal(digest_equal(&keys.at[level], &plain.at[level]),
                             level < change->first_changed);
    }
}

static void equal_text_in_another_field_gives_another_key(void **state)
{
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        for (size_t k = 0; k < i; k++) {
            Keys left = keys_with(&changes[i]), right = keys_with(&changes[k]);
            assert_false(
                digest_equal(&left.at[SHARING_SAME_REQUEST], &right.at[SHARING_SAME_REQUEST]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fact_changes_its_level_and_the_narrower_ones),
        cmocka_unit_test(equal_text_in_another_field_gives_another_key),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
