#include "tests/unit/unit.h"

#include <string.h>

#include "protocol/request.h"
#include "protocol/result.h"

static Buffer sample_result(const char *file_name)
{
    Result result = {.warning_count = 2, .microseconds = (1ull << 53) - 1};
    Buffer frame = {};

    buffer_append_string(&result.diagnostics, "a.frag:1: warning\n");
    result_set_output(&result, OUTPUT_OBJECT, (Bytes){"\0\1\2\3", 4});
    result_set_output(&result, "pdb", bytes_of_string(""))->file_name = string_copy(file_name);
    assert_true(result_encode(&frame, header_new("result"), &result));
    result_free(&result);
    return frame;
}

/* Decodes from a block of the exact size, so that the sanitizer sees any overrun. */
static bool decodes_as_result(Bytes bytes, Result *result)
{
    char *copy = memcpy(memory_resize(NULL, bytes.size, 1), bytes.data, bytes.size);
    Frame frame;
    bool ok = !frame_decode((Bytes){copy, bytes.size}, &frame);

    *result = (Result){};
    if (ok) {
        ok = result_decode(&frame, result);
        frame_free(&frame);
    }
    free(copy);
    return ok;
}

static void a_result_survives_the_wire(void **state)
{
    Buffer frame = sample_result("a.pdb");
    Result result;

    assert_true(decodes_as_result(buffer_bytes(&frame), &result));
    assert_int_equal(result.warning_count, 2);
    assert_int_equal(result.microseconds, (1ull << 53) - 1);
    assert_string_equal(buffer_string(&result.diagnostics), "a.frag:1: warning\n");
    assert_true(bytes_equal(buffer_bytes(&result.outputs[0].data), (Bytes){"\0\1\2\3", 4}));
    assert_string_equal(result.outputs[1].file_name, "a.pdb");
    result_free(&result);
    buffer_free(&frame);
}

static void a_suggested_file_name_must_be_bare(void **state)
{
    static const char *const names[] = {"", ".", "..", "../a.pdb", "/a.pdb", "a\\b.pdb"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Buffer frame = sample_result(names[i]);
        Result result;
        assert_false(decodes_as_result(buffer_bytes(&frame), &result));
        result_free(&result);
        buffer_free(&frame);
    }
}

static void every_beginning_of_a_frame_asks_for_more(void **state)
{
    Buffer frame = sample_result(NULL);

    for (size_t cut = 1; cut < frame.size; cut++) {
        size_t size;
        Result result;
        assert_null(frame_measure((Bytes){frame.data, cut}, &size));
        assert_int_equal(size, cut < FRAME_PREFIX_SIZE ? FRAME_PREFIX_SIZE : frame.size);
        assert_false(decodes_as_result((Bytes){frame.data, cut}, &result));
    }
    buffer_free(&frame);
}

static void a_damaged_frame_is_refused_or_stays_within_its_bytes(void **state)
{
    uint64_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        Buffer frame = sample_result("a.pdb");
        Result result;
        for (size_t hits = 1 + random_below(&seed, 3); hits; hits--)
            frame.data[random_below(&seed, frame.size)] = (char)random_below(&seed, 256);
        if (decodes_as_result(buffer_bytes(&frame), &result))
            assert_true(result.diagnostics.size < frame.size && result.status < STATUS_COUNT);
        result_free(&result);
        buffer_free(&frame);
    }
}

static void a_request_survives_the_wire_with_any_text(void **state)
{
    static const char text[] = "\"\\u0000\\\n\x01\xE9\xC3\xA9";
    Request sent = {.to = FORMAT_MSL, .path = string_copy(text), .verify = true}, got;
    cJSON *header = header_new("job");
    Buffer bytes = {};
    Frame frame;

    request_add_option(&sent, "limit", text);
    request_add_option(&sent, "limit", "");
    request_to_json(&sent, header);
    assert_true(frame_encode(&bytes, header, NULL, 0));
    assert_null(frame_decode(buffer_bytes(&bytes), &frame));
    assert_null(request_from_json(frame.header, &got));
    assert_string_equal(got.path, text);
    assert_string_equal(got.options[0].value, text);
    assert_string_equal(request_option(&got, "limit"), "");
    assert_true(got.to == FORMAT_MSL && got.verify && !got.no_cache);
    frame_free(&frame);
    buffer_free(&bytes);
    request_free(&sent);
    request_free(&got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_survives_the_wire),
        cmocka_unit_test(a_suggested_file_name_must_be_bare),
        cmocka_unit_test(every_beginning_of_a_frame_asks_for_more),
        cmocka_unit_test(a_damaged_frame_is_refused_or_stays_within_its_bytes),
        cmocka_unit_test(a_request_survives_the_wire_with_any_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
