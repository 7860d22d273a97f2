/* Archives, pipes and signals. */
#include "workload/trace/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lzma.h>

static const char small[] = "LD 16\nST 32\nLD 48\n";
static const char small_read[] = "ramulator2-loadstore: R 10; W 20; R 30";

static struct text packed_small(enum packing packing)
{
    struct text archive = { 0 };

    add_packed(&archive, packing, small, strlen(small));
    return archive;
}

static void assert_built_reads(struct text *archive, const char *expected)
{
    struct outcome outcome = read_built(archive);

    assert_string_equal(outcome.text, expected);
    flitsim_text_free(archive);
}

TEST(members_join_even_within_a_line)
{
    for (enum packing packing = 0; packing < PACKINGS; packing++) {
        struct text archive = { 0 };

        add_packed(&archive, packing, small, 4);
        add_packed(&archive, packing, small, 0);
        add_packed(&archive, packing, small + 4, strlen(small) - 4);
        assert_built_reads(&archive, small_read);
    }
}

TEST(skippable_frames_and_padding_are_passed_over)
{
    struct text archive = { 0 };

    ADD_BYTES(&archive, "\x5A\x2A\x4D\x18\3\0\0\0xyz");
    add_packed(&archive, PACK_ZSTD, small, strlen(small));
    ADD_BYTES(&archive, "\x50\x2A\x4D\x18\0\0\0\0");
    assert_built_reads(&archive, small_read);

    archive = packed_small(PACK_XZ);
    ADD_BYTES(&archive, "\0\0\0\0");
    assert_built_reads(&archive, small_read);
}

TEST(an_archive_cut_at_any_byte_is_an_error)
{
    for (enum packing packing = 0; packing < PACKINGS; packing++) {
        struct text archive = packed_small(packing);
        size_t first_member = archive.length;

        add_packed(&archive, packing, small, strlen(small));
        for (size_t length = 0; length < archive.length; length++) {
            struct outcome outcome = read_bytes(archive.bytes, length, PLAINLY);

            assert_int_equal(outcome.status,
                             length == first_member ? FLITSIM_OK : FLITSIM_ERR_TRACE);
            if (length >= 6 && length != first_member)
                assert_contains(outcome.text, "data is truncated");
        }
        flitsim_text_free(&archive);
    }
}

/* Some bits, such as those of gzip's time stamp, do not matter. */
TEST(a_flipped_bit_never_gives_another_trace)
{
    for (enum packing packing = 0; packing < PACKINGS; packing++) {
        struct text archive = packed_small(packing);
        uint8_t *bytes = (uint8_t *)archive.bytes;

        for (size_t bit = 0; bit < 8 * archive.length; bit++) {
            bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
            struct outcome outcome = read_built(&archive);
            bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);

            if (outcome.status != FLITSIM_ERR_TRACE)
                assert_string_equal(outcome.text, small_read);
        }
        flitsim_text_free(&archive);
    }
}

TEST(bytes_after_an_archive_are_an_error)
{
    for (enum packing packing = 0; packing < PACKINGS; packing++) {
        struct text archive = packed_small(packing);

        for (size_t extra = 0; extra < 20; extra++) {
            ADD_BYTES(&archive, "\n");
            assert_int_equal(read_built(&archive).status, FLITSIM_ERR_TRACE);
        }
        struct outcome outcome = read_built(&archive);
        assert_contains(outcome.text, "data is corrupt, or other bytes follow its end");
        flitsim_text_free(&archive);
    }
}

TEST(an_archive_holds_a_trace)
{
    struct text inner = packed_small(PACK_XZ);
    struct text archive = { 0 };

    add_packed(&archive, PACK_GZIP, inner.bytes, inner.length);
    assert_built_reads(&archive, "trace: the trace is compressed twice; unpack it once");
    add_packed(&archive, PACK_GZIP, "", 0);
    assert_built_reads(&archive, "trace: the trace is empty");
    flitsim_text_free(&inner);
}

TEST(a_huge_window_is_refused)
{
    /* RFC 8878 3.1.1.1.2: a window of 2^(10 + 21) bytes. */
    static const char zstd[] = "\x28\xB5\x2F\xFD\x00\xA8\x01\x00\x00";
    assert_refused(read_bytes(zstd, sizeof(zstd) - 1, PLAINLY),
                   "trace: the zstd data needs a window above the limit of 256 MiB");

    /* The .xz File Format 3.1 and 5.3.1: a block whose dictionary is 1 GiB. */
    uint8_t block[12] = { 2, 0, 0x21, 1, 36 };
    uint32_t crc = lzma_crc32(block, 8, 0);
    struct text xz = packed_small(PACK_XZ);

    for (unsigned i = 0; i < 4; i++)
        block[8 + i] = (uint8_t)(crc >> 8 * i);
    memcpy(xz.bytes + LZMA_STREAM_HEADER_SIZE, block, sizeof(block));
    assert_refused(read_built(&xz), "trace: the xz data needs a window above the limit of 256 MiB");
    flitsim_text_free(&xz);
}

static void write_in_pieces(int descriptor, const struct text *bytes)
{
    for (size_t at = 0, piece = 1; at < bytes->length; piece = piece * 3 % 4099) {
        ssize_t written = write(descriptor, bytes->bytes + at, min_u64(piece, bytes->length - at));

        if (written < 0)
            _exit(EXIT_FAILURE);
        at += (size_t)written;
    }
    _exit(EXIT_SUCCESS);
}

static struct outcome read_piped(const struct text *bytes, int flags)
{
    int kept = dup(STDIN_FILENO);
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    pid_t writer = fork();
    if (writer == 0) {
        close(ends[0]);
        write_in_pieces(ends[1], bytes);
    }
    fcntl(ends[0], F_SETFL, flags);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);

    struct outcome outcome = read_path("-", PLAINLY);
    assert_int_not_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
    dup2(kept, STDIN_FILENO);
    close(kept);
    waitpid(writer, NULL, 0);
    return outcome;
}

TEST(a_long_trace_is_the_same_however_it_comes)
{
    struct text plain = { 0 };

    add_lackey_lines(&plain, 60000);
    struct outcome expected = read_built(&plain);
    struct outcome piped = read_piped(&plain, O_NONBLOCK);

    assert_int_equal(expected.records, 40000 + 1);
    assert_true(expected.can_reopen);
    assert_false(piped.can_reopen);
    assert_int_equal(piped.digest, expected.digest);
    assert_int_equal(
        read_bytes(plain.bytes, plain.length, (struct reading){ .capacity = 1 }).digest,
        expected.digest);

    for (enum packing packing = 0; packing < PACKINGS; packing++) {
        struct text archive = { 0 };

        add_packed(&archive, packing, plain.bytes, plain.length);
        assert_int_equal(read_built(&archive).digest, expected.digest);
        assert_int_equal(read_piped(&archive, 0).digest, expected.digest);
        archive.length--;
        assert_refused(read_piped(&archive, 0), "<stdin>: the ");
        flitsim_text_free(&archive);
    }
    flitsim_text_free(&plain);
}

TEST(a_path_that_cannot_be_read_says_why)
{
    struct text nothing = { 0 };
    int kept = dup(STDIN_FILENO);
    int folder = open(".", O_RDONLY);

    assert_refused(read_path("no-such-trace", PLAINLY),
                   "s.yaml:7:3: cannot open the trace \"no-such-trace\": No such file");
    assert_refused(read_path(".", PLAINLY), "s.yaml:7:3: the trace \".\" is a directory");
    assert_refused(read_piped(&nothing, 0), "<stdin>: the trace is empty; check the command");

    dup2(folder, STDIN_FILENO);
    assert_refused(read_path("-", PLAINLY), "<stdin>: cannot read the trace: ");
    dup2(kept, STDIN_FILENO);
    close(kept);
    close(folder);
}

static volatile sig_atomic_t alarms;
static volatile sig_atomic_t stop;

/* The first signals ask for nothing, so the wait goes on. */
static void on_alarm(int number)
{
    (void)number;
    alarms = alarms + 1;
    stop = alarms >= 3;
}

static enum flitsim_status read_under_alarms(const char *path)
{
    const struct itimerval often = { .it_interval.tv_usec = 5000, .it_value.tv_usec = 5000 };

    alarms = 0;
    stop = 0;
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    enum flitsim_status status = read_path(path, (struct reading){ .stop = &stop }).status;
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    return status;
}

TEST(a_signal_ends_the_wait_on_a_fifo)
{
    char path[64];

    snprintf(path, sizeof(path), "trace-test-%ld.fifo", (long)getpid());
    assert_int_equal(mkfifo(path, 0600), 0);
    enum flitsim_status without_writer = read_under_alarms(path);
    int writer = open(path, O_RDWR);
    enum flitsim_status with_silent_writer = read_under_alarms(path);

    close(writer);
    unlink(path);
    assert_int_equal(without_writer, FLITSIM_ERR_INTERRUPTED);
    assert_int_equal(with_silent_writer, FLITSIM_ERR_INTERRUPTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_join_even_within_a_line),
        cmocka_unit_test(skippable_frames_and_padding_are_passed_over),
        cmocka_unit_test(an_archive_cut_at_any_byte_is_an_error),
        cmocka_unit_test(a_flipped_bit_never_gives_another_trace),
        cmocka_unit_test(bytes_after_an_archive_are_an_error),
        cmocka_unit_test(an_archive_holds_a_trace),
        cmocka_unit_test(a_huge_window_is_refused),
        cmocka_unit_test(a_long_trace_is_the_same_however_it_comes),
        cmocka_unit_test(a_path_that_cannot_be_read_says_why),
        cmocka_unit_test(a_signal_ends_the_wait_on_a_fifo),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
