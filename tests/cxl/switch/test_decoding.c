/* Addresses, from a host through its windows, switches and devices' decoders, against division and
 * remainder. */
#include "cxl/switch/yard.h"

#include <stdlib.h>

#include "base/text.h"

#define STORES 40U
#define LARGEST_GRANULE_BYTES (16 * KIB)

/* The host has `links` links, and each level of switches below spreads over `fans` ports. */
struct tree_shape {
    unsigned links;
    unsigned fans[2]; /* 0 where there is no such level */
    bool one_switch;  /* has all of the host's links */
    bool logical;     /* the ways are logical devices */
};

static unsigned ways_of(struct tree_shape shape)
{
    return shape.links * (unsigned)(max_u64(shape.fans[0], 1) * max_u64(shape.fans[1], 1));
}

/* The host's own memory puts the region at a base that is no multiple of 3. */
static void describe(struct text *text, struct tree_shape shape, uint64_t granule_bytes)
{
    const char *above = shape.fans[1] > 0 ? "t" : shape.fans[0] > 0 ? "s" : "cpu";

    flitsim_text_printf(text, "components:\n  cpu: {kind: host, capacity: 1280MiB}\n");
    flitsim_text_printf(text, "  m: {kind: type3, count: %u, media: ideal, capacity: 64GiB%s}\n",
                        ways_of(shape), shape.logical ? ", logical_devices: 4" : "");
    if (shape.fans[0] > 0)
        flitsim_text_printf(text, "  s: {kind: switch, count: %u}\n",
                            shape.one_switch ? 1 : shape.links);
    if (shape.fans[1] > 0)
        flitsim_text_printf(text, "  t: {kind: switch, count: %u}\n", shape.links * shape.fans[0]);
    flitsim_text_printf(text, "links:\n  leaf: {ends: [%s, m]}\n", above);
    for (unsigned i = 0; shape.fans[0] > 0 && i < shape.links; i++)
        flitsim_text_printf(text, "  up%u: {ends: [cpu, s%u]}\n", i, shape.one_switch ? 0 : i);
    if (shape.fans[1] > 0)
        flitsim_text_printf(text, "  trunk: {ends: [s, t]}\n");
    flitsim_text_printf(text, "regions: {r: {devices: m%s, granularity: %zuB}}\n",
                        shape.logical ? ".ld2" : "", (size_t)granule_bytes);
}

static const struct region_spec *find_region(const struct scenario *scenario)
{
    const struct region_spec *region = scenario->regions;

    while (strcmp(region->entry.name, "r") != 0)
        assert_true(++region < scenario->regions + scenario->region_count);
    return region;
}

static size_t lines_in(const struct store *store)
{
    size_t count = 0;

    free(flitsim_store_list(store, &count));
    return count;
}

/* The first stores go to the ends of the region and to each way, and the rest anywhere. */
static uint64_t choose_offset(const struct region_spec *region, size_t nth, struct random *random)
{
    if (nth == 0)
        return region->size_bytes - LINE_BYTES;
    if (nth <= region->ways)
        return (nth - 1) * region->granularity_bytes;
    return flitsim_random_below(random, region->size_bytes / LINE_BYTES) * LINE_BYTES;
}

static void check_stores(struct system *system, unsigned ways, uint64_t granule_bytes)
{
    const struct region_spec *region = find_region(system->scenario);
    const struct slot *slot = &system->slots[region->slots[0]];
    struct random random = flitsim_random_stream(ways * granule_bytes, "decoding", "offsets");
    size_t stores[MOST_DECODER_WAYS] = { 0 };

    assert_int_equal(region->ways, ways);
    for (size_t i = 0; i < STORES; i++) {
        uint64_t offset = choose_offset(region, i, &random);
        uint64_t granule = offset / granule_bytes;
        const struct type3 *device = system->components[region->devices[granule % ways]].type3;
        uint8_t line[LINE_BYTES];

        assert_int_equal(yard_store(slot, offset, ~offset), ACCESS_DONE);
        (void)flitsim_store_read(&device->store,
                                 granule / ways * granule_bytes + offset % granule_bytes, line);
        assert_int_equal(flitsim_load_le64(line), ~offset);
        assert_int_equal(word_at(slot, offset), ~offset);
        stores[granule % ways]++;
    }
    for (size_t way = 0; way < ways; way++)
        assert_int_equal(lines_in(&system->components[region->devices[way]].type3->store),
                         stores[way]);
}

/* A switch picks a port by the address bits above those that the levels before it have used. */
static bool is_decodable(struct tree_shape shape, uint64_t granule_bytes)
{
    granule_bytes *= shape.links % 3 == 0 ? shape.links / 3 : shape.links;
    if (shape.fans[1] > 1)
        return granule_bytes * shape.fans[0] <= LARGEST_GRANULE_BYTES;
    return shape.fans[0] <= 1 || granule_bytes <= LARGEST_GRANULE_BYTES;
}

static void check_refused(const char *text)
{
    struct scenario *scenario = NULL;
    flitsim_error *error = NULL;

    assert_int_equal(flitsim_scenario_load(&(struct scenario_source){ .path = "s", .text = text },
                                           &scenario, &error),
                     FLITSIM_ERR_SCENARIO);
    assert_contains(flitsim_error_message(error), "above 16KiB");
    flitsim_error_free(error);
}

static void check_shape(struct tree_shape shape)
{
    for (uint64_t granule_bytes = 256; granule_bytes <= LARGEST_GRANULE_BYTES; granule_bytes *= 2) {
        struct text text = { 0 };

        describe(&text, shape, granule_bytes);
        if (is_decodable(shape, granule_bytes)) {
            struct system *system = yard_boot(text.bytes);

            check_stores(system, ways_of(shape), granule_bytes);
            yard_free(system);
        } else {
            check_refused(text.bytes);
        }
        flitsim_text_free(&text);
    }
}

TEST(stores_land_in_devices_on_links_of_their_own)
{
    static const unsigned all_ways[] = { 1, 2, 3, 4, 6, 8, 12, 16 };

    for (size_t i = 0; i < COUNT_OF(all_ways); i++)
        check_shape((struct tree_shape){ .links = all_ways[i] });
}

TEST(stores_land_behind_a_switch_on_each_link)
{
    static const unsigned rows[][2] = { { 1, 1 }, { 1, 2 }, { 1, 4 }, { 1, 8 }, { 2, 8 },
                                        { 3, 1 }, { 3, 2 }, { 3, 4 }, { 4, 2 }, { 6, 2 } };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_shape((struct tree_shape){ .links = rows[i][0], .fans = { rows[i][1] } });
}

TEST(stores_land_behind_one_switch_with_several_links)
{
    check_shape((struct tree_shape){ .links = 3, .fans = { 4 }, .one_switch = true });
    check_shape((struct tree_shape){ .links = 2, .fans = { 8 }, .one_switch = true });
}

TEST(stores_land_behind_cascaded_switches)
{
    static const unsigned rows[][3] = {
        { 1, 1, 2 }, { 1, 4, 2 }, { 2, 2, 1 }, { 2, 2, 4 }, { 3, 2, 2 }
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_shape((struct tree_shape){ .links = rows[i][0], .fans = { rows[i][1], rows[i][2] } });
}

TEST(stores_land_in_logical_devices)
{
    check_shape((struct tree_shape){ .links = 1, .fans = { 4 }, .logical = true });
    check_shape((struct tree_shape){ .links = 3, .fans = { 2 }, .logical = true });
}

/* Each has a decoder of its own in the switch, which they get in the reverse of their order. */
TEST(a_switch_tells_32_regions_apart_at_their_edges)
{
    struct text text = { 0 };

    flitsim_text_printf(&text, "components: {cpu: {kind: host}, sw: {kind: switch},\n"
                               "  m: {kind: type3, count: 32, capacity: 256MiB}}\n"
                               "links: {up: {ends: [cpu, sw]}, down: {ends: [sw, m]}}\nregions:\n");
    for (unsigned i = 32; i-- > 0;)
        flitsim_text_printf(&text, "  r%u: {devices: m%u}\n", i, i);

    struct system *system = yard_boot(text.bytes);

    for (const struct slot *slot = system->slots + 1; slot <= system->slots + 32; slot++) {
        assert_int_equal(yard_store(slot, 0, 1), ACCESS_DONE);
        assert_int_equal(yard_store(slot, 256 * MIB - LINE_BYTES, 2), ACCESS_DONE);
        assert_int_equal(lines_in(&flitsim_device_in(slot)->type3->store), 2);
    }
    yard_free(system);
    flitsim_text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_land_in_devices_on_links_of_their_own),
        cmocka_unit_test(stores_land_behind_a_switch_on_each_link),
        cmocka_unit_test(stores_land_behind_one_switch_with_several_links),
        cmocka_unit_test(stores_land_behind_cascaded_switches),
        cmocka_unit_test(stores_land_in_logical_devices),
        cmocka_unit_test(a_switch_tells_32_regions_apart_at_their_edges),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
