/* The scan's keys, on files held in memory. tests/e2e/test_sharing*.py check them against the
 * compilers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "daemon/scan/scan.h"

#define V "#version 450\n"
#define ES "#version 310 es\n"

enum {
    MOST_FILES = 3
};

typedef struct {
    const char *source;
    const char *defines[3];
    struct {
        const char *path, *contents;
    } files[MOST_FILES];
    const char *path, *include_dir, *std;
} Job;

typedef struct {
    const char *obstacle;
    ScanKeys keys;
    char asked[256];
} Outcome;

typedef struct {
    Format format;
    Job first, second;
} Pair;

static Outcome run(Format format, Job job)
{
    Request request = {.from = format, .path = string_copy(job.path ? job.path : "main")};
    Outline *source = outline_new(bytes_of_string(job.source)), *files[MOST_FILES] = {};
    Outcome outcome = {};
    Buffer asked = {};

    for (size_t i = 0; i < COUNT_OF(job.defines) && job.defines[i]; i++)
        string_list_add(&request.defines, job.defines[i]);
    if (job.include_dir)
        string_list_add(&request.include_dirs, job.include_dir);
    if (job.std)
        request_add_option(&request, "std", job.std);
    Scan *scan = scan_new(&request, source);
    ScanStep step;
    while ((step = scan_run(scan)) == SCAN_NEEDS_FILE) {
        const Outline *found = NULL;
        assert_int_equal(scan_run(scan), SCAN_NEEDS_FILE);
        buffer_printf(&asked, "%s;", scan_wanted_path(scan));
        for (size_t i = 0; i < MOST_FILES && job.files[i].path; i++) {
            if (strcmp(job.files[i].path, scan_wanted_path(scan)) == 0)
                found = files[i] = outline_new(bytes_of_string(job.files[i].contents));
        }
        scan_supply(scan, found);
    }
    if (step == SCAN_DONE)
        outcome.keys = scan_keys(scan);
    else
        outcome.obstacle = scan_obstacle(scan);
    strncpy(outcome.asked, buffer_string(&asked), sizeof outcome.asked - 1);
    scan_free(scan);
    for (size_t i = 0; i < MOST_FILES; i++)
        outline_free(files[i]);
    outline_free(source);
    request_free(&request);
    buffer_free(&asked);
    return outcome;
}

static void check_pairs(const Pair *pairs, size_t count, bool should_share)
{
    for (size_t i = 0; i < count; i++) {
        Outcome first = run(pairs[i].format, pairs[i].first);
        Outcome second = run(pairs[i].format, pairs[i].second);
        if (first.obstacle || second.obstacle)
            fail_msg("pair %zu: %s", i, first.obstacle ? first.obstacle : second.obstacle);
        if (digest_equal(&first.keys.text, &second.keys.text) != should_share)
            fail_msg("pair %zu:\n%s", i, pairs[i].second.source);
    }
}

/* clang-format off */
#define EDIT(language, before, after) {FORMAT_##language, {.source = (before)}, {.source = (after)}}
#define DEFINES(language, text, first, second) \
    {FORMAT_##language, {.source = (text), .defines = {first}}, {.source = (text), .defines = {second}}}
/* clang-format on */

static void what_cannot_matter_keeps_the_text(void **state)
{
    static const Pair pairs[] = {
        EDIT(GLSL, V "a  b; // one\n", "/* licence */\n" V "\n\na\tb; /* two\nlines */\n"),
        EDIT(GLSL, V "a b;\n", "\xEF\xBB\xBF#version 450\r\na b;\r\n"),
        EDIT(GLSL, V "#if 0\na\n#endif\nb", V "#if 0\nc 1.5f\n#include \"x\"\n#endif\nb"),
        EDIT(GLSL, V "#define U 1\nb", V "#define U(x) x ## \\\n 2\nb"),
        EDIT(HLSL, "#if 0\na\n#endif\nb", "#if 0\n1.0h don't\n#what\n#endif\nb"),
        EDIT(HLSL, "a // caf\xC3\xA9\n", "a // caf\xE9\n"),
        DEFINES(GLSL, V "a", "U=1", "OTHER"),
        DEFINES(GLSL, V "#if N > 1\na\n#endif\n", "N=2", "N=(1 << 4) % 7"),
        DEFINES(GLSL, V "#if N && defined(GL_X)\na\n#endif\n", "N=0", "U"),
        DEFINES(GLSL, ES "#if defined(N) && N\na\n#endif\n", "N=0", "U"),
        DEFINES(GLSL, V "#ifdef GL_X\n#if N\na\n#endif\n#endif\n", "N=1", "N=2"),
        DEFINES(GLSL, V "A", "A", "A="),
        DEFINES(HLSL, "A", "A", "A=1"),
        DEFINES(HLSL, "#if N\na\n#endif\n", "N=true", "N=1"),
        DEFINES(HLSL, "#define R(n) t##n\nR(1)", "USE_FOG=0", "USE_FOG=1"),
        {FORMAT_GLSL, {V "A", .defines = {"A=1", "A=2"}}, {V "A", .defines = {"A=2"}}},
        {FORMAT_GLSL,
         {V "#include \"h\"\n", .files = {{"one/h", "a"}}, .path = "one/main"},
         {V "#include \"h\"\n", .files = {{"two/h", "a"}}, .path = "two/main"}},
    };

    check_pairs(pairs, COUNT_OF(pairs), true);
}

static void a_macro_that_can_be_reached_changes_the_text(void **state)
{
    static const Pair pairs[] = {
        DEFINES(GLSL, V "#define A B\nA", "B=1", "B=2"),
        DEFINES(GLSL, V "#ifdef GL_FRAGMENT_SHADER\nN\n#endif\n", "N=1", "N=2"),
        DEFINES(GLSL, V "#ifdef VULKAN\n#else\nN\n#endif\n", "N=1", "N=2"),
        DEFINES(GLSL, V "#define S(n) TINT_##n\nS(RED)", "TINT_RED=1", "TINT_RED=2"),
        DEFINES(GLSL, V "#define C(a, b) a##b\n#define XY C(Z, 12)\nC(X, Y)", "Z12=1", "Z12=2"),
        DEFINES(GLSL, V "#define C(a) a##2D\nC(T)", "T2D=1", "T2D=2"),
        DEFINES(GLSL, V "a = 1N;", "N=+1", "N=+2"),
        DEFINES(GLSL, V "LO\\\nNG", "LONG=1", "LONG=2"),
        DEFINES(GLSL, V "#line N\n", "N=1", "N=2"),
        DEFINES(HLSL, "a = 1.xx;", "xx=x", "xx=xxx"),
        DEFINES(HLSL, "#pragma message(N)\n", "N=\"a\"", "N=\"b\""),
        DEFINES(HLSL, "#ifdef __spirv__\n#undef N\n#endif\n#ifdef N\na\n#endif\n", "N", "U"),
        DEFINES(HLSL, "int a;", "NULL=0", "U"),
    };

    check_pairs(pairs, COUNT_OF(pairs), false);
}

static void a_condition_that_the_compilers_may_see_otherwise_stays(void **state)
{
    static const char *const conditions[] = {
        "2147483647 + N", "N << 31",   "-N >> 1", "N / 0",   "N % 0 || 1",
        "N--1",           "N ? 1 : 1", "N + 1u",  "N + 08",  "F(N)",
        "N EMPTY",        "SELF + N",  "HAS + N", "N +",     "(N",
        "0xE+1 + N",      "N ^^ 0",    "N + __X", "N + 1.0",
    };

    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        char *source = string_format("#define F(x) x\n#define EMPTY\n#define SELF SELF\n"
                                     "#define HAS defined(F)\n#if %s\n#endif\n",
                                     conditions[i]);
        Pair pair = DEFINES(HLSL, source, "N=1", "N=2");
        check_pairs(&pair, 1, false);
        free(source);
    }
}

static void what_may_give_a_diagnostic_changes_the_text(void **state)
{
    static const Pair pairs[] = {
        EDIT(GLSL, V "#if 0\n1\n#endif\n", V "#if 0\n09\n#endif\n"),
        EDIT(GLSL, V "#if 0\n#1\n#endif\n", V "#if 0\n#0x\n#endif\n"),
        EDIT(GLSL, V "#define U 1\n", V "#define U 1.0lf\n"),
        EDIT(GLSL, V "#define U 1\n#define U 1\n", V "#define U 1\n#define U 2\n"),
        EDIT(GLSL, V "#define U\n", V "#define U__U\n"),
        EDIT(GLSL, V "#undef U\n", V "#undef GL_U\n"),
        EDIT(GLSL, V "#undef U\n", V "#undef U"),
        EDIT(GLSL, V "1.0lf\n", V "#if 1\n1.0lf\n#endif\n"),
        EDIT(GLSL, V "F(a,\nb)\n", V "F(a,\n#undef U\nb)\n"),
        EDIT(GLSL, "#version 330\n#define U 1\n", "#version 330\n#define U \\\n1\n"),
        EDIT(GLSL, "#version 330\n1.0lf /* */\n", "#version 330\n1.0lf /* \\\n*/\n"),
        EDIT(GLSL, ES "a", "// licence\n" ES "a"),
        DEFINES(GLSL, ES "#if N\n#endif\n", "N=0", "U"),
        DEFINES(GLSL, V "#if N\n#endif\n#define N 1\n", "N=0", "U"),
        {FORMAT_GLSL,
         {V "#if N\n#endif\n", .defines = {"N=0"}, .std = "310es"},
         {V "#if N\n#endif\n", .std = "310es"}},
        EDIT(HLSL, "/* a */\n", "/* /* a */\n"),
        EDIT(HLSL, "#define U a\n", "#define U ?\?=\n"),
        EDIT(HLSL, "#define U a\n", "#define U __VA_ARGS__\n"),
        EDIT(HLSL, "#define S(x) #x\nS(a+b)", "#define S(x) #x\nS(a + b)"),
        {FORMAT_HLSL, {"a", .defines = {"U=1", "U=1"}}, {"a", .defines = {"U=1", "U=2"}}},
    };

    check_pairs(pairs, COUNT_OF(pairs), false);
}

static void an_elif_that_opens_a_conditional_differs_from_one_that_continues_it(void **state)
{
    static const Pair pair =
        EDIT(HLSL, "#if __A\n#if 0\n#elif __B\nb\n#endif\nu\n#elif __C\nc\n#endif\n",
             "#if __A\n#elif __B\nb\n#endif\nu\n#if 0\n#elif __C\nc\n#endif\n");

    check_pairs(&pair, 1, false);
}

static void equal_text_from_other_lines_has_other_places(void **state)
{
    const char *source = "#if N\na\n#else\na\n#endif\n";
    Outcome first = run(FORMAT_HLSL, (Job){source, .defines = {"N=0"}});
    Outcome second = run(FORMAT_HLSL, (Job){source, .defines = {"N=1"}});
    Outcome third = run(FORMAT_HLSL, (Job){source, .defines = {"U", "N=2"}});

    assert_true(digest_equal(&first.keys.text, &second.keys.text));
    assert_false(digest_equal(&first.keys.places, &second.keys.places));
    assert_true(digest_equal(&second.keys.places, &third.keys.places));
}

static void places_are_needed_only_where_they_can_show(void **state)
{
    static const struct {
        const char *source;
        bool needs_places;
    } cases[] = {
        {"__LINE__", true},
        {"#define HERE __FILE__\nHERE", true},
        {"#define C(a, b) a##b\nC(__LI, NE__)", true},
        {"for (;;);", true},
        {"#define IF(x) if (x)\nIF(a);", true},
        {"#define HERE __FILE__\n#if 0\n__LINE__\n#endif\n", false},
        {"do { if (a) { b(); } } while (c);", false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = run(FORMAT_HLSL, (Job){.source = cases[i].source});
        assert_null(outcome.obstacle);
        assert_int_equal(outcome.keys.needs_places, cases[i].needs_places);
    }
}

static void includes_are_searched_as_each_compiler_does(void **state)
{
    Outcome glsl = run(FORMAT_GLSL, (Job){V "#include \"a\"\n#include <b>\n#include \"a\"\n",
                                          .files = {{"inc/a", "#include \"c\"\n"}},
                                          .path = "src/main", .include_dir = "inc"});
    Outcome hlsl = run(FORMAT_HLSL, (Job){"#include \"sub\\a\"\n",
                                          .files = {{"./inc/sub/a", "#include \"c\"\n"}},
                                          .path = "src/main", .include_dir = "inc/"});

    assert_string_equal(glsl.asked, "src/a;inc/a;inc/c;inc/b;");
    assert_string_equal(hlsl.asked, "./src/sub/a;./inc/sub/a;./inc/sub/c;./src/c;./inc/c;");
}

static void guards_end_a_cycle_even_where_they_are_unresolved(void **state)
{
    static const char *const headers[] = {
        "#ifndef __H__\n#define __H__\n#include \"h\"\n#endif\n",
        "#if !defined(H)\n#define H\n#include \"h\"\n#endif\n",
        "#pragma once\n#include \"h\"\n",
    };
    const char *source = "#ifdef __spirv__\n#include \"h\"\n#endif\n#include \"h\"\n";

    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_null(run(FORMAT_HLSL, (Job){source, .files = {{"./h", headers[i]}}}).obstacle);
}

static void it_gives_up_with_a_reason_on_what_it_cannot_follow(void **state)
{
    static const struct {
        Format format;
        Job job;
        const char *reason;
    } cases[] = {
        {FORMAT_GLSL, {.source = "a\n" V}, "#version"},
        {FORMAT_GLSL, {V, .defines = {"VULKAN=7"}}, "reserved"},
        {FORMAT_GLSL, {V, .defines = {"A__B"}}, "reserved"},
        {FORMAT_GLSL, {V, .defines = {"A=1\n#error"}}, "line break"},
        {FORMAT_GLSL, {V, .path = "a\"b"}, "quote"},
        {FORMAT_GLSL, {.source = V "#if 0\n\"\n#endif\n"}, "string"},
        {FORMAT_GLSL, {.source = V "#if 0\n# # if\n#endif\n"}, "no name"},
        {FORMAT_GLSL, {.source = V "#define F(x) x\n#if F(\n#endif\n"}, "parentheses"},
        {FORMAT_GLSL, {.source = V "// a \\\nb\n"}, "backslash"},
        {FORMAT_HLSL, {.source = "a \\ \nb\n"}, "backslash"},
        {FORMAT_HLSL, {.source = "/* a"}, "comment"},
        {FORMAT_HLSL, {.source = "a\rb"}, "control"},
        {FORMAT_HLSL, {.source = "#if 1\n"}, "do not match"},
        {FORMAT_HLSL, {.source = "#if 1\n#else\n#else\n#endif\n"}, "do not match"},
        {FORMAT_HLSL, {.source = "#if 1\n#endif X\n"}, "tokens follow"},
        {FORMAT_HLSL, {.source = "#ifndef AB\n#define AC\n#endif\n"}, "guard"},
        {FORMAT_HLSL, {.source = "#define U(x) #y\n"}, "malformed"},
        {FORMAT_HLSL, {.source = "#include NAME\n"}, "computed"},
        {FORMAT_HLSL, {.source = "#include <vk/spirv.h>\n"}, "built into"},
        {FORMAT_HLSL, {.source = "#pragma dxc diagnostic warning \"-Wundef\"\n"}, "directive"},
        {FORMAT_HLSL, {.source = "#if __has_include(\"a\")\n#endif\n"}, "__has_include"},
        {FORMAT_HLSL, {"#include \"h\"\n", .files = {{"./h", "#include \"h\"\n"}}}, "deeply"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *obstacle = run(cases[i].format, cases[i].job).obstacle;
        if (!obstacle || !strstr(obstacle, cases[i].reason))
            fail_msg("case %zu: %s", i, obstacle ? obstacle : "no obstacle");
    }
}

static void a_small_tree_that_expands_without_end_meets_the_budget(void **state)
{
    Buffer header = {};

    for (int level = 0; level < 40; level++)
        buffer_printf(
            &header, "#%s !defined(L%d)\n#define L%d\n#include \"h\"\n#include \"h\"\n#undef L%d\n",
            level ? "elif" : "if", level, level, level);
    buffer_append_string(&header, "#endif\n");
    Outcome outcome = run(FORMAT_HLSL, (Job){"#include \"h\"\n", .files = {{"./h", header.data}}});
    assert_non_null(outcome.obstacle);
    assert_non_null(strstr(outcome.obstacle, "too much work"));
    buffer_free(&header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_matter_keeps_the_text),
        cmocka_unit_test(a_macro_that_can_be_reached_changes_the_text),
        cmocka_unit_test(a_condition_that_the_compilers_may_see_otherwise_stays),
        cmocka_unit_test(what_may_give_a_diagnostic_changes_the_text),
        cmocka_unit_test(an_elif_that_opens_a_conditional_differs_from_one_that_continues_it),
        cmocka_unit_test(equal_text_from_other_lines_has_other_places),
        cmocka_unit_test(places_are_needed_only_where_they_can_show),
        cmocka_unit_test(includes_are_searched_as_each_compiler_does),
        cmocka_unit_test(guards_end_a_cycle_even_where_they_are_unresolved),
        cmocka_unit_test(it_gives_up_with_a_reason_on_what_it_cannot_follow),
        cmocka_unit_test(a_small_tree_that_expands_without_end_meets_the_budget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
