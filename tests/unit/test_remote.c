#include "tests/unit/unit.h"

#include "daemon/remote/envelope.h"
#include "daemon/remote/order.h"
#include "daemon/remote/reply.h"
#include "daemon/remote/url.h"

static void urls_give_their_parts_and_show_no_login(void **state)
{
    static const char *const cases[][2] = {
        {"redis://host", "redis://host:6379 host - - 0"},
        {" rediss://a.b:1/15\r\n", "rediss://a.b:1 a.b - - 15"},
        {"redis://[::1]:7/", "redis://[::1]:7 ::1 - - 0"},
        {"redis://:p@s/s:#@host", "redis://host:6379 host - p@s/s:# 0"},
        {"redis://m%65:%40%00%4@host", "redis://host:6379 host me @%00%4 0"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ServerUrl url;
        assert_null(url_parse(cases[i][0], &url));
        char *parts =
            string_format("%s %s %s %s %u", url.shown, url.host, url.user ? url.user : "-",
                          url.password ? url.password : "-", url.database);
        assert_string_equal(parts, cases[i][1]);
        free(parts);
        url_free(&url);
    }
}

static void malformed_urls_are_refused(void **state)
{
    static const char *const cases[] = {"",           "host:6379",     "redis://",
                                        "redis://u@", "redis://[::1",  "redis://h:0",
                                        "redis://h:", "redis://h/1/2", "redis://h:4294973675"};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ServerUrl url;
        assert_non_null(url_parse(cases[i], &url));
        url_free(&url);
    }
}

static void make_keys(GroupKey *secret, GroupKey *public)
{
    Buffer secret_text = {}, public_text = {};

    group_key_generate(&secret_text, &public_text);
    assert_true(group_key_parse(buffer_bytes(&secret_text), secret) && secret->can_sign);
    assert_true(group_key_parse(buffer_bytes(&public_text), public) && !public->can_sign);
    buffer_free(&secret_text);
    buffer_free(&public_text);
}

static void an_envelope_opens_only_whole_and_under_its_own_name_and_key(void **state)
{
    GroupKey secret, public, other;
    Buffer sealed = {}, forged = {}, opened = {};

    make_keys(&secret, &other);
    make_keys(&secret, &public);
    assert_true(envelope_seal(&secret, "name", bytes_of_string("contents"), &sealed));
    for (size_t i = 0; i < sealed.size; i++) {
        assert_false(envelope_open(&public, "name", (Bytes){sealed.data, i}, &opened));
        sealed.data[i] ^= 1;
        assert_false(envelope_open(&public, "name", buffer_bytes(&sealed), &opened));
        sealed.data[i] ^= 1;
    }
    assert_false(envelope_open(&public, "other", buffer_bytes(&sealed), &opened));
    assert_false(envelope_open(&other, "name", buffer_bytes(&sealed), &opened));
    envelope_seal(&public, "name", bytes_of_string("contents"), &forged);
    assert_false(envelope_open(&public, "name", buffer_bytes(&forged), &opened));
    assert_true(envelope_open(&public, "name", buffer_bytes(&sealed), &opened));
    assert_string_equal(opened.data, "contents");
    buffer_free(&sealed);
    buffer_free(&forged);
    buffer_free(&opened);
}

static void replies_may_come_byte_by_byte_but_not_in_any_size(void **state)
{
    const char text[] = "*3\r\n$1\r\nk\r\n$3\r\na\0b\r\n$-1\r\n";
    ReplyReader *reader = reply_reader_new();
    Reply *reply = NULL;

    for (size_t i = 0; i < sizeof text - 1; i++) {
        assert_null(reply);
        reply_reader_feed(reader, (Bytes){text + i, 1});
        assert_true(reply_reader_next(reader, &reply));
    }
    assert_true(bytes_equal(reply_bytes(reply_field(reply, "k")), (Bytes){"a\0b", 3}));
    assert_null(reply_bytes(reply_at(reply, 2)).data);
    assert_null(reply_at(reply, 3));
    freeReplyObject(reply);
    reply_reader_feed(reader, bytes_of_string("*1\r\n*1000000\r\n"));
    assert_false(reply_reader_next(reader, &reply));
    reply_reader_free(reader);
}

static void an_order_tells_missing_files_from_empty_ones(void **state)
{
    Order order = {.request = {.path = string_copy("a.frag"), .to = FORMAT_SPIRV}};
    Digest empty = digest_of(bytes_of_string(""));
    Buffer encoded = {};

    order_add_file(&order, "a.frag", &empty);
    order_add_file(&order, "absent.glsl", NULL);
    assert_true(order_encode(&order, &encoded));
    order_free(&order);
    assert_true(order_decode(buffer_bytes(&encoded), &order));
    assert_true(digest_equal(order_digest(&order, 0), &empty));
    assert_null(order_digest(&order, 1));
    order_free(&order);
    buffer_free(&encoded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls_give_their_parts_and_show_no_login),
        cmocka_unit_test(malformed_urls_are_refused),
        cmocka_unit_test(an_envelope_opens_only_whole_and_under_its_own_name_and_key),
        cmocka_unit_test(replies_may_come_byte_by_byte_but_not_in_any_size),
        cmocka_unit_test(an_order_tells_missing_files_from_empty_ones),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
