#include "report/json.h"

#include <math.h>

#include "support/test.h"

static void assert_tree(struct json_node root, const char *expected)
{
    struct json_object *tree = flitsim_json_finish(root);

    assert_non_null(tree);
    assert_string_equal(json_object_to_json_string_ext(tree, JSON_C_TO_STRING_PLAIN), expected);
    json_object_put(tree);
}

TEST(reals_have_six_decimals_at_most_and_are_never_nan)
{
    const double values[] = {
        0, 2.5, 1.0 / 3, 0.9999996, 4e-7, 1e15, NAN, INFINITY, flitsim_ratio(1, 0),
    };
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);
    struct json_node list = flitsim_json_array(root, "a");

    for (size_t i = 0; i < COUNT_OF(values); i++)
        flitsim_json_real(list, NULL, values[i]);
    assert_tree(root, "{\"a\":[0.0,2.5,0.333333,1.0,0.0,1000000000000000.0,null,null,null]}");
}

TEST(counts_keep_64_bits_and_a_replaced_member_its_place)
{
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);

    flitsim_json_null(root, "first");
    flitsim_json_count(root, "count", UINT64_MAX);
    flitsim_json_string(root, "none", NULL);
    flitsim_json_bool(root, "first", true);
    assert_tree(root, "{\"first\":true,\"count\":18446744073709551615,\"none\":null}");
}

TEST(after_a_failure_there_is_no_tree)
{
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);

    failed = true;
    flitsim_json_count(flitsim_json_object(root, "inner"), "count", 1);
    assert_null(flitsim_json_finish(root));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_have_six_decimals_at_most_and_are_never_nan),
        cmocka_unit_test(counts_keep_64_bits_and_a_replaced_member_its_place),
        cmocka_unit_test(after_a_failure_there_is_no_tree),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
