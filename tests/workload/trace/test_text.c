/* What each text format means, and what it refuses. */
#include "workload/trace/fixture.h"

#define READ_ALL(examples) assert_examples_read(examples, COUNT_OF(examples))
#define FAIL_ALL(examples) assert_examples_fail(examples, COUNT_OF(examples))

TEST(lackey_gives_instructions_to_the_next_access)
{
    static const struct example examples[] = {
        { "I  0401ab70,3\nI  0401ab73,5\n S 1ffefffff8,8\n L 04032830,1\nI  0401ab78,2\n"
          " M 04032838,16\nI  0401ab7a,2\nI  0401ab7c,2\n",
          NULL, "lackey: W 1ffefffff8,8 +2; R 4032830,1; R 4032838,16 +1; W 4032838,16; C +2" },
        { "l\t0x10 , 4\ns A0,512\nWrite 20,1048576\nr fffffffffffffff7,8", NULL,
          "lackey: R 10,4; W a0,512; W 20,1048576; R fffffffffffffff7,8" },
    };

    READ_ALL(examples);
}

TEST(lackey_skips_what_shares_its_pipe)
{
    static const struct example examples[] = {
        { "==12== Lackey\n--12-- L 00000001,1\n==00:00:00:00.013 12== x L 00000002,1\n"
          "I think, therefore\nI\nL 5\nI am,here\na b\nSB 0401ab70\n1 2\n3 4\n5 6\n L 00000010,4\n"
          "done",
          NULL, "lackey: R 10,4" },
        { "name? I  0401ab70,3\n... L 00000010,4\nokI  0401ab73,3\n S 00000020,4\n", NULL,
          "lackey: R 10,4 +1; W 20,4 +1" },
    };

    READ_ALL(examples);
}

#define LACKEY " L 00000010,4\n"

TEST(lackey_refuses_damaged_records)
{
    static const struct example examples[] = {
        { LACKEY " X 0401ab70,8\n", NULL,
          "trace:2: found \"X\" in \" X 0401ab70,8\", expected an operation (I, L, S or M); a "
          "lackey line is I|L|S|M ADDRESS,SIZE" },
        { LACKEY "X 10,8\n", NULL, "trace:2: found \"X\"" },
        { LACKEY " LOAD 0401ab70,8\n", NULL, "trace:2: found \"LOAD\"" },
        { LACKEY " L zz,8\n", NULL,
          "trace:2: found \"zz\" in \" L zz,8\", expected a hexadecimal" },
        { LACKEY "L zz,8\n", NULL, "trace:2: found \"zz\"" },
        { LACKEY " L zz,yy\n", NULL, "trace:2: found \"zz\"" },
        { LACKEY " L 10,x\n", NULL,
          "trace:2: found \"x\" in \" L 10,x\", expected a decimal size" },
        { LACKEY " L 10,-4\n", NULL, "trace:2: found \"-4\"" },
        { LACKEY " L 0401ab70 8\n", NULL, "trace:2: found \"8\"" },
        { LACKEY " L 0401ab70,8 x\n", NULL, "trace:2: found \"x\"" },
        { LACKEY " L 10,0\n", NULL,
          "trace:2: found \"0\" in \" L 10,0\", expected a size of 1 to 1048576 bytes" },
        { LACKEY " L 10,1048577\n", NULL, "trace:2: found \"1048577\"" },
        { LACKEY " L 10,4294967304\n", NULL, "trace:2: found \"4294967304\"" },
        { LACKEY " L fffffffffffffff8,8\n", NULL,
          "trace:2: found \"8\" in \" L fffffffffffffff8,8\", expected an access that ends" },
        { LACKEY " L 10000000000000000,8\n", NULL,
          "trace:2: found \"10000000000000000\" in \" L 10000000000000000,8\", expected a number "
          "that fits in 64 bits" },
        { LACKEY " L 0401I  0401ab73,5\n", NULL, "trace:2: found \"0401I\"" },
        { LACKEY " L 0401\n" LACKEY, NULL, "trace:2: found nothing after \" L 0401\"" },
        { LACKEY " L 0401ab70,", NULL, "trace:2: found nothing after \" L 0401ab70,\"" },
        { LACKEY "I  04", NULL, "trace:2: found nothing after \"I  04\"" },
        { LACKEY " S", NULL, "trace:2: found nothing after \" S\"" },
        { LACKEY "I", NULL, "trace:2: found nothing after \"I\"" },
    };

    FAIL_ALL(examples);
}

TEST(a_long_run_of_fetches_comes_in_pieces)
{
    struct text trace = { 0 };

    add_repeated(&trace, "I  0401ab70,3\n", 200000);
    ADD_BYTES(&trace, LACKEY);
    struct outcome outcome = read_built(&trace);

    assert_string_equal(outcome.text, "lackey: C +65536; C +65536; C +65536; R 10,4 +3392");
    assert_int_equal(outcome.counts.fetches, 200000);
    flitsim_text_free(&trace);
}

TEST(pin_has_three_variants)
{
    static const struct example examples[] = {
        { "0x400810: R 0x602040\n0x400814: W (nil)\n(nil): read 0x8\n#eof\n", NULL,
          "pin: R 602040; W 0; R 8" },
        { "#\n# Title\n#\n0x00007f00: W 0x00007ffc  8 \n0x7f04: R 0x10  4     0x2a\n"
          "0x7f08: R 0x20 16 0x1f0x2 00\n",
          NULL, "pin: W 7ffc,8; R 10,4; R 20,16" },
        { "0x400810: R 0x602040; TID: 14030\n0x400943: W 0x6021b0; TID: 5\n", NULL,
          "pin: R 602040; W 6021b0" },
    };
    static const struct example faults[] = {
        { "0x1: X 0x2\n", "pin", "trace:1: found \"X\" in \"0x1: X 0x2\", expected an operation" },
        { "1: R 0x2\n", "pin", "trace:1: found \"1\" in \"1: R 0x2\", expected an instruction" },
        { "0x1 R 0x2\n", "pin", "trace:1: found \"R\" in \"0x1 R 0x2\", expected a colon" },
        { "0x1: R 0x\n", "pin", "trace:1: found \"0x\"" },
        { "0x1: R 0x2 0\n", "pin", "trace:1: found \"0\"" },
        { "0x1: R 0x2; PID: 3\n", "pin", "trace:1: found \"PID\"" },
        { "0x1: R 0x2; TID:\n", "pin", "trace:1: found nothing" },
        { "0x1: R 0x2 8 0x3: W 0x4 8\n", "pin", "trace:1: found \":\"" },
    };

    READ_ALL(examples);
    FAIL_ALL(faults);
}

/* A cycle of 1.6 GHz is 625 ps. */
TEST(dramsim3_knows_its_words)
{
    static const struct example examples[] = {
        { "0x2000D5C0 READ  30\n1FF96FC0\tWRITE 160\n", NULL,
          "dramsim3: R 2000d5c0 @18750; W 1ff96fc0 @100000" },
        { "1 P_MEM_RD 0\n2 P_FETCH 0\n3 P_MEM_WR 0\n4 BOFF 0\n5 W 0\n6 Write 0\n7 r 0\n8 IFETCH 0\n"
          "9 P_LOCK_RD 0\na P_LOCK_WR 0\n",
          NULL, "dramsim3: R 1; R 2; W 3; W 4; W 5; W 6; R 7; R 8; R 9; W a" },
        { "0 R 57600000000000\n", NULL, "dramsim3: R 0 @36000000000000000" },
    };
    static const struct example faults[] = {
        { "0x1 READ 1\n0x2 WRTIE 2\n", NULL, "trace:2: found \"WRTIE\"" },
        { "0x1 READ 1\n0x2 READ\n", NULL,
          "trace:2: found nothing after \"0x2 READ\", expected a "
          "decimal cycle" },
        { "0x1 READ 1\n0x2 READ 2.5\n", NULL, "trace:2: found \"2.5\"" },
        { "0x1 READ 1\n0x2 READ 2 3\n", NULL, "trace:2: found \"3\"" },
        { "0 R 57600000000001\n", NULL,
          "trace:1: found \"57600000000001\" in \"0 R 57600000000001\", expected a time within" },
    };

    READ_ALL(examples);
    FAIL_ALL(faults);
}

/* A cycle of 200 MHz is 5000 ps. */
TEST(dramsys_counts_from_zero_or_from_the_line_before)
{
    static const char trace[] =
        "2:\tread\t0x80\n1: (32) write 0x100 0x00ff00ff00ff00ff00ff\n3: W c0";
    static const struct example examples[] = {
        { trace, NULL, "dramsys: R 80 @10000; W 100,32 @5000; W c0 @15000" },
        { trace, "dramsys-relative",
          "dramsys-relative: R 80 @10000; W 100,32 @15000; W c0 @30000" },
    };
    static const struct example faults[] = {
        { "1 read 0x0\n", "dramsys", "trace:1: found \"read\"" },
        { "1: erase 0x0\n", "dramsys", "trace:1: found \"erase\"" },
        { "1: (0) read 0x0\n", "dramsys", "trace:1: found \"0\"" },
        { "1: (8 read 0x0\n", "dramsys", "trace:1: found \"read\"" },
        { "1: (8) read 0xfffffffffffffffc\n", "dramsys", "trace:1: found \"0xfffffffffffffffc\"" },
        { "1: write 0x0 0x12zz\n", "dramsys", "trace:1: found \"zz\"" },
        { "1: read 0\n18446744073709551615: read 0\n", "dramsys-relative",
          "trace:2: found \"18446744073709551615\"" },
    };

    READ_ALL(examples);
    FAIL_ALL(faults);
}

TEST(rounding_does_not_add_up_over_gaps)
{
    static const char trace[] = "1: read 0\n1: read 0\n1: read 0\n";
    struct reading how = { .format = "dramsys-relative", .clock_hz = 3000000000 };
    struct outcome outcome = read_bytes(trace, strlen(trace), how);

    assert_string_equal(outcome.text, "dramsys-relative: R 0 @333; R 0 @666; R 0 @1000");
}

TEST(ramulator_has_five_formats)
{
    static const struct example examples[] = {
        { "0x12345680 R\n4cbd56c0 w\n10\n", NULL, "ramulator1-dram: R 12345680; W 4cbd56c0; R 10" },
        { "3 256\n0 0x200 0100\n1 0\n", NULL, "ramulator1-cpu: R 100 +4; R 200 +1; W 40; R 0 +2" },
        { "3 0100\n", "ramulator1-cpu", "ramulator1-cpu: R 40 +4" },
        { "3 0100 256\n", "ramulator2-inst", "ramulator2-inst: R 64 +4; W 100" },
        { "3 256\n1 0x40 W\n0 010 r\n", NULL,
          "ramulator1-cpu-unfiltered: R 100 +4; W 40 +2; R 8 +1" },
        { "LD 10\nST 0x10\nst 010\nWrite 1\n", NULL, "ramulator2-loadstore: R a; W 10; W a; W 1" },
        { "1000000000000 18446744073709551615\n", NULL,
          "ramulator1-cpu: R ffffffffffffffff +1000000000001" },
    };
    static const struct example faults[] = {
        { "0x10 R\n0x20 X\n", NULL, "trace:2: found \"X\"" },
        { "1 2\n-1 2\n", NULL, "trace:2: found \"-1\"" },
        { "1 2\n1000000000001 2\n", NULL, "trace:2: found \"1000000000001\"" },
        { "1 2\n1 18446744073709551616\n", NULL, "trace:2: found \"18446744073709551616\"" },
        { "1 2\n1 2 3 4\n", NULL, "trace:2: found \"4\"" },
        { "1 2\n1 2\n7\n", NULL, "trace:3: found nothing after \"7\", expected an address" },
        { "1 09\n", "ramulator1-cpu", "trace:1: found \"09\" in \"1 09\", expected an octal" },
        { "1 0x10\n", "ramulator2-inst", "trace:1: found \"0x10\"" },
        { "1 2 W\n1 2 3\n1 2 R\n", NULL, "trace:2: found \"3\"" },
        { "LD 1\nMV 2\n", NULL, "trace:2: found \"MV\" in \"MV 2\", expected an operation (LD or" },
        { "LD 1\nLD ff\n", NULL, "trace:2: found \"ff\"" },
    };

    READ_ALL(examples);
    FAIL_ALL(faults);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lackey_gives_instructions_to_the_next_access),
        cmocka_unit_test(lackey_skips_what_shares_its_pipe),
        cmocka_unit_test(lackey_refuses_damaged_records),
        cmocka_unit_test(a_long_run_of_fetches_comes_in_pieces),
        cmocka_unit_test(pin_has_three_variants),
        cmocka_unit_test(dramsim3_knows_its_words),
        cmocka_unit_test(dramsys_counts_from_zero_or_from_the_line_before),
        cmocka_unit_test(rounding_does_not_add_up_over_gaps),
        cmocka_unit_test(ramulator_has_five_formats),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
