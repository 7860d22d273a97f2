/* UUIDs as text, and those that are made from names. */
#include "support/test.h"

#include "base/uuid.h"

TEST(bytes_are_in_the_order_of_the_text)
{
    struct uuid uuid;

    assert_true(flitsim_uuid_parse("00112233-4455-6677-8899-AaBbCcDdEeFf", &uuid));
    for (unsigned i = 0; i < UUID_BYTES; i++)
        assert_int_equal(uuid.bytes[i], 0x11 * i);
    assert_string_equal(flitsim_uuid_format(uuid).text, "00112233-4455-6677-8899-aabbccddeeff");
    assert_true(flitsim_uuid_equal(flitsim_uuid_at(uuid.bytes), uuid));
}

TEST(no_other_form_is_taken)
{
    static const char *const texts[] = {
        "",
        "00112233445566778899aabbccddeeff",
        "00112233-4455-6677-8899-aabbccddeef",
        "00112233-4455-6677-8899-aabbccddeeff0",
        "0011223-34455-6677-8899-aabbccddeeff",
        "00112233-4455-6677-8899-aabbccddeefg",
        "{00112233-4455-6677-8899-aabbccddeeff}",
    };
    struct uuid uuid;

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(flitsim_uuid_parse(texts[i], &uuid));
}

TEST(every_byte_tells_a_uuid_from_nil)
{
    assert_true(flitsim_uuid_is_nil((struct uuid){ 0 }));
    for (unsigned i = 0; i < UUID_BYTES; i++) {
        struct uuid uuid = { 0 };

        uuid.bytes[i] = 1;
        assert_false(flitsim_uuid_is_nil(uuid));
    }
}

/* From uuid.uuid5(uuid.NAMESPACE_URL, "flitsim:media/dram") and so on. */
TEST(named_uuids_are_those_that_python_makes)
{
    assert_string_equal(flitsim_uuid_format(flitsim_uuid_named("media", "dram")).text,
                        "484178bd-5702-5e60-842a-183c99e22183");
    assert_string_equal(flitsim_uuid_format(flitsim_uuid_named("component", "genz-switch")).text,
                        "86c197b9-8283-54df-a486-8c8dbcfa8a98");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_in_the_order_of_the_text),
        cmocka_unit_test(no_other_form_is_taken),
        cmocka_unit_test(every_byte_tells_a_uuid_from_nil),
        cmocka_unit_test(named_uuids_are_those_that_python_makes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
