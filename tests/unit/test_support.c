#include "tests/unit/unit.h"

#include "client/cli/words.h"
#include "support/file.h"
#include "support/table.h"

static void assert_and_free(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static void paths_normalize_by_spelling(void **state)
{
    static const char *const cases[][3] = {
        {".", "", "."},           {".", "./a//b/", "a/b"},    {"a", "..", "."},
        {"a", "../../b", "../b"}, {"..", "../a/..", "../.."}, {"a", "/b/../../c", "/c"},
        {"/", "..", "/"},         {"/a/b", "../c", "/a/c"},   {"a", ".../..b", "a/.../..b"},
    };
    static const char *const on_windows[][3] = {
        {"C:\\a", "..\\..\\b", "C:/b"},
        {"C:/a", "d:\\b\\", "d:/b"},
        {"C:/a", "\\b", "C:/b"},
        {"\\\\host\\share\\a", "../../b", "//host/share/b"},
        {"\\\\host\\share", "b", "//host/share/b"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_and_free(path_normalize(cases[i][0], cases[i][1]), cases[i][2]);
    for (size_t i = 0; SYSTEM_IS_WINDOWS && i < COUNT_OF(on_windows); i++)
        assert_and_free(path_normalize(on_windows[i][0], on_windows[i][1]), on_windows[i][2]);
}

static void paths_join_with_one_slash(void **state)
{
    static const char *const cases[][3] = {
        {"a", "../b", "a/../b"},
        {"a/", "b", "a/b"},
        {"/", "b", "/b"},
        {"", "b", "b"},
        {".", "b", "b"},
        {"a", "/b", "/b"},
        {"//host/share", "b", "//host/share/b"},
        {"C:", "b", SYSTEM_IS_WINDOWS ? "C:b" : "C:/b"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_and_free(path_join(cases[i][0], cases[i][1]), cases[i][2]);
}

static void paths_split_into_their_parts(void **state)
{
    static const char *const cases[][4] = {
        {"a.frag", ".", "a.frag", "frag"},
        {"/a", "/", "a", ""},
        {"v1.2/a", "v1.2", "a", ""},
        {"a/b/c.frag.glsl", "a/b", "c.frag.glsl", "glsl"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_and_free(path_directory(cases[i][0]), cases[i][1]);
        assert_string_equal(path_base_name(cases[i][0]), cases[i][2]);
        assert_string_equal(path_extension(cases[i][0]), cases[i][3]);
    }
}

static void words_split_at_blanks_outside_quotes(void **state)
{
    static const char *const cases[][2] = {
        {" \t\r\n", ""},
        {"a\tb\r\nc", "<a><b><c>"},
        {"-D\"A B\"'C D' ''", "<-DA BC D><>"},
        {"a\\ b \\\" \"\\\"\" '\\'",
         SYSTEM_IS_WINDOWS ? "<a\\><b><\"><\"><\\>" : "<a b><\"><\"><\\>"},
        {"\\\\host", SYSTEM_IS_WINDOWS ? "<\\\\host>" : "<\\host>"},
        {"dir\\file.frag $HOME *.frag end\\", "<dir\\file.frag><$HOME><*.frag><end\\>"},
        {"\"open", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        StringList words = {};
        Buffer shown = {};
        assert_int_equal(words_split(bytes_of_string(cases[i][0]), &words) == NULL,
                         cases[i][1] != NULL);
        for (size_t k = 0; k < words.count; k++)
            buffer_printf(&shown, "<%s>", words.items[k]);
        if (cases[i][1])
            assert_string_equal(buffer_string(&shown), cases[i][1]);
        buffer_free(&shown);
        string_list_free(&words);
    }
}

static void a_table_behaves_as_an_array_does(void **state)
{
    enum {
        KEYS = 500
    };
    static char values[KEYS];
    void *model[KEYS] = {};
    Table table = {};
    uint64_t seed = 1;
    size_t count = 0;

    for (int step = 0; step < 50000; step++) {
        size_t key = random_below(&seed, KEYS);
        void *value = random_below(&seed, 3) ? &values[random_below(&seed, KEYS)] : NULL;
        assert_ptr_equal(table_get(&table, TABLE_KEY(key)), model[key]);
        assert_ptr_equal(value ? table_put(&table, TABLE_KEY(key), value)
                               : table_remove(&table, TABLE_KEY(key)),
                         model[key]);
        count = count + (value != NULL) - (model[key] != NULL);
        model[key] = value;
        assert_int_equal(table.count, count);
    }
    table_free(&table, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_normalize_by_spelling),
        cmocka_unit_test(paths_join_with_one_slash),
        cmocka_unit_test(paths_split_into_their_parts),
        cmocka_unit_test(words_split_at_blanks_outside_quotes),
        cmocka_unit_test(a_table_behaves_as_an_array_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
