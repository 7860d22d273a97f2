/* What a program sees of a run: its traffic, its files, and packets as fields. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/client.h"

struct seen {
    uint64_t of_kind[3];
    uint64_t in_boot;
    uint64_t with_secret[2]; /* down, up */
    uint64_t last_ps;
};

static const char secret[16] = "fifteen letters";

static void observe(void *context, const struct flitsim_traffic *traffic)
{
    struct seen *seen = context;

    assert_true(traffic->sent_ps <= traffic->arrived_ps && traffic->arrived_ps >= seen->last_ps);
    assert_string_not_equal(traffic->link, "unseen");
    seen->last_ps = traffic->arrived_ps;
    seen->of_kind[traffic->kind]++;
    seen->in_boot += traffic->arrived_ps == 0;
    for (size_t i = 0; i + sizeof(secret) <= traffic->size_bytes; i++)
        seen->with_secret[traffic->is_up] +=
            memcmp(traffic->bytes + i, secret, sizeof(secret)) == 0;
}

/* It frees the setup, and gives the digest. */
static uint64_t write_and_read(flitsim_setup *setup)
{
    flitsim_sim *sim = boot(setup);
    char data[sizeof(secret)];

    OK(flitsim_sim_advance(sim, 3 * US, &error));
    OK(flitsim_memory_write(memory_of(sim, "app"), 0, secret, sizeof(secret), &error));
    OK(flitsim_sim_advance(sim, 30 * US, &error));
    OK(flitsim_sim_add_event(sim, "blip", "{do: retrain, link: slot}", &error));
    OK(flitsim_sim_fire_event(sim, "blip", &error));
    for (unsigned i = 0; i < 2; i++)
        OK(flitsim_memory_read(memory_of(sim, "app"), 0, data, sizeof(data), &error));
    assert_true(finish(sim));

    uint64_t result = digest(sim);

    flitsim_sim_free(sim);
    return result;
}

TEST(the_callers_bytes_are_in_the_flits_and_looking_changes_nothing)
{
    flitsim_setup *setup = setup_of(EXPANDER);
    struct seen seen = { 0 };

    OK(flitsim_setup_observe(setup, NULL, observe, &seen, &error));
    assert_int_equal(write_and_read(setup), write_and_read(setup_of(EXPANDER)));
    assert_int_equal(seen.with_secret[0], 1);
    assert_int_equal(seen.with_secret[1], 2);
    assert_true(seen.in_boot > 100);
}

TEST(chosen_links_of_any_kind_are_observed)
{
    flitsim_setup *setup =
        setup_of("components: {cpu: {kind: host}, ssd: {kind: pcie}, mem: {kind: type3},\n"
                 "  req: {kind: genz-requester}, sw: {kind: genz-switch}, z: {kind: genz-memory}}\n"
                 "links: {pcie: {ends: [cpu, ssd]}, unseen: {ends: [cpu, mem]},\n"
                 "  za: {ends: [req, sw]}, zb: {ends: [sw, z]}}\n"
                 "workloads: {app: {agent: req, target: z, pattern: external}}\n");
    struct seen seen = { 0 };
    flitsim_sim *sim = NULL;

    OK(flitsim_setup_observe(setup, "pcei", observe, &seen, &error));
    MISUSED(flitsim_sim_new(setup, &sim, &error),
            "cannot watch 'pcei', which is no CXL, PCIe or Gen-Z link; did you mean 'pcie'?");
    OK(flitsim_setup_observe(setup, "pcie,zb", observe, &seen, &error));
    sim = boot(setup);
    OK(flitsim_memory_write(memory_of(sim, "app"), 0, secret, sizeof(secret), &error));
    assert_int_equal(seen.with_secret[0], 1);
    assert_int_equal(seen.of_kind[FLITSIM_TRAFFIC_CXL_FLIT], 0);
    assert_true(seen.of_kind[FLITSIM_TRAFFIC_PCIE_STREAM] > 0);
    assert_true(seen.of_kind[FLITSIM_TRAFFIC_GENZ_PACKET] > 1);
    flitsim_sim_free(sim);
}

static bool file_has(const char *path, const char *part)
{
    static char bytes[4 * MIB];
    FILE *file = fopen(path, "rb");

    assert_non_null(file);

    size_t size_bytes = fread(bytes, 1, sizeof(bytes), file);

    fclose(file);
    for (size_t i = 0; i + strlen(part) <= size_bytes; i++)
        if (memcmp(bytes + i, part, strlen(part)) == 0)
            return true;
    return false;
}

TEST(files_are_written_when_the_run_ends_and_not_before)
{
    static const char *const paths[] = { "a.pcapng", "a.trace", "a.html", "a.json" };
    static const char *const marks[] = { secret, "(event blip)", "(event blip)", "\"writes\": 1" };
    char folder[] = "/tmp/flitsim-XXXXXX";
    flitsim_setup *setup = setup_of(EXPANDER);
    flitsim_sim *sim = NULL;

    assert_true(mkdtemp(folder) != NULL && chdir(folder) == 0);
    for (unsigned i = 0; i < COUNT_OF(paths); i++)
        OK(flitsim_setup_set_output(setup, i, paths[i], &error));
    OK(flitsim_sim_new(setup, &sim, &error));
    flitsim_sim_free(sim);
    assert_int_not_equal(access(paths[0], F_OK), 0);
    assert_int_equal(write_and_read(setup), write_and_read(setup_of(EXPANDER)));

    OK(flitsim_setup_from_file(paths[3], &setup, &error));
    OK(flitsim_setup_set_output(setup, FLITSIM_OUTPUT_HTML, "./a.json", &error));
    MISUSED(flitsim_sim_new(setup, &sim, &error), "overwrite the scenario");
    OK(flitsim_setup_set_output(setup, FLITSIM_OUTPUT_PCAP, paths[3], &error));
    MISUSED(flitsim_sim_new(setup, &sim, &error), "overwrite the output");
    OK(flitsim_setup_set_output(setup, FLITSIM_OUTPUT_PCAP, ".", &error));
    MISUSED(flitsim_sim_new(setup, &sim, &error), "no regular file");
    OK(flitsim_setup_set_output(setup, FLITSIM_OUTPUT_PCAP, "no/such", &error));
    FAILS(flitsim_sim_new(setup, &sim, &error), FLITSIM_ERR_SYSTEM, "cannot write 'no/such'");
    flitsim_setup_free(setup);

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_true(file_has(paths[i], marks[i]));
        unlink(paths[i]);
    }
    assert_true(chdir("/") == 0 && rmdir(folder) == 0);
}

/* A configuration read; tests/cli/test_io_codec.py says where its bytes come from. */
TEST(a_packet_goes_between_known_bytes_and_fields)
{
    static const char *const fields[] = { "kind=CfgRd0", "Seq=0", "Target=0x100" };
    uint8_t bytes[] = { 0, 0, 4, 0, 0, 1, 0, 0, 0, 0x0f, 1, 0, 0, 0, 0x4f, 0xa6, 0x2a, 0xff };
    flitsim_packet *packet = NULL;

    OK(flitsim_packet_encode("tlp", fields, COUNT_OF(fields), &packet, &error));
    assert_int_equal(flitsim_packet_size_bytes(packet), sizeof(bytes));
    assert_memory_equal(flitsim_packet_bytes(packet), bytes, sizeof(bytes));
    assert_true(flitsim_packet_crc_ok(packet));
    flitsim_packet_free(packet);

    bytes[10] = 2;
    OK(flitsim_packet_decode("tlp", bytes, sizeof(bytes), &packet, &error));
    assert_false(flitsim_packet_crc_ok(packet));
    assert_string_equal(flitsim_packet_field(packet, "Target"), "0x200");
    assert_null(flitsim_packet_field(packet, "Bus"));
    assert_contains(flitsim_packet_json(packet), "\"crc_ok\":false");
    flitsim_packet_free(packet);
}

TEST(a_packet_of_any_size_is_decoded_or_refused)
{
    static const char *const kinds[] = { "flit-down", "flit-data", "tlp", "dllp", "almp", "genz" };
    static const size_t sizes[] = { 0, 1, 4, 66, 4128, 4129, 9000 };
    static const uint8_t zeros[9000];

    for (size_t i = 0; i < COUNT_OF(kinds) * COUNT_OF(sizes); i++) {
        size_t size_bytes = sizes[i / COUNT_OF(kinds)];
        flitsim_packet *packet = NULL;
        enum flitsim_status status =
            flitsim_packet_decode(kinds[i % COUNT_OF(kinds)], zeros, size_bytes, &packet, NULL);

        assert_int_equal(status, packet != NULL ? FLITSIM_OK : FLITSIM_ERR_USAGE);
        assert_true(packet == NULL || (size_bytes >= 4 && size_bytes <= 66));
        flitsim_packet_free(packet);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_bytes_are_in_the_flits_and_looking_changes_nothing),
        cmocka_unit_test(chosen_links_of_any_kind_are_observed),
        cmocka_unit_test(files_are_written_when_the_run_ends_and_not_before),
        cmocka_unit_test(a_packet_goes_between_known_bytes_and_fields),
        cmocka_unit_test(a_packet_of_any_size_is_decoded_or_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
