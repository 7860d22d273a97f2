/* The protocol IDs before flits, and errors in them. */
#include "comply/equipment/link_station.h"

#define BIT_OF(error) (1U << ((error)-FIRST_CORRECTABLE))

/* It is in the first DLLP or TLP of a flit, after the token. */
#define SPOILT_BYTE 5U

/* CXL 2.0 table 64, plain and with an implied EDS token. */
static const uint8_t codes[FLIT_PROTOCOLS][2] = { [FLIT_OF_IO] = { 0xFF, 0xD2 },
                                                  [FLIT_OF_CACHEMEM] = { 0x55, 0x87 },
                                                  [FLIT_OF_ALMP] = { 0xCC, 0x1E },
                                                  [FLIT_OF_NULL] = { 0x99, 0x4B } };

/* What is in a flit shows whether its ID is the right one. */
static void protocol_ids(struct station *at)
{
    static const enum sighting_kind contents[] = { SEEN_ALMP, SEEN_TLP, SEEN_CONTROL };
    static const char *const names[] = { "an ALMP", "a TLP", "a control flit of CXL.cache/mem" };
    unsigned found = 0;

    flitsim_calm_link(at);
    flitsim_watch(at, LINK_EVENTS | SEEN(SEEN_TLP) | SEEN(SEEN_DLLP) | SEEN(SEEN_CONTROL));
    flitsim_force_recovery(at);
    flitsim_await_quiet(at);
    flitsim_expect_answer(at);
    flitsim_try_memory(at, 1);
    FOR_EACH_SIGHTING (seen, at) {
        if (seen->direction == UP && seen->fault != NULL)
            flitsim_test_fail(at, "the right protocol ID twice before each flit", "%s",
                              flitsim_blame(at, seen));
        found |= seen->direction == UP ? SEEN(seen->kind) : 0;
    }
    for (size_t i = 0; i < COUNT_OF(contents) - (flitsim_last_vlsm(at) == VLSM_IO); i++)
        if (!(found & SEEN(contents[i])))
            flitsim_test_fail(at, flitsim_test_text(at, "%s under its ID", names[i]), "none");
}

/* For the host's next flit of CXL.io. */
struct forgery {
    int id[PROTOCOL_ID_BYTES]; /* or -1 to leave a copy as it is */
    bool spoils_content;       /* so that the device logs an error if it uses the flit */
    bool is_done;
};

static bool forge_id(void *context, struct wire_flit *flit)
{
    struct forgery *forgery = context;

    if (forgery->is_done || flit->direction != DOWN || flitsim_wire_protocol(flit) != FLIT_OF_IO)
        return true;
    for (size_t i = 0; i < PROTOCOL_ID_BYTES; i++)
        flit->id[i] = forgery->id[i] >= 0 ? (uint8_t)forgery->id[i] : flit->id[i];
    flit->bytes[SPOILT_BYTE] ^= forgery->spoils_content;
    forgery->is_done = true;
    return true;
}

static int invalid_code(struct station *at)
{
    int code = 0;

    do
        code = (int)flitsim_random_below(at->random, UINT8_MAX + 1);
    while (memchr(codes, code, sizeof(codes)) != NULL);
    return code;
}

/* A read gets through in the end. The one flag is set, and is then cleared. */
static void send_forged(struct station *at, struct forgery forgery, unsigned flag)
{
    static const unsigned flags[] = { FLEXBUS_ID_CORRECTED, FLEXBUS_ID_UNCORRECTABLE,
                                      FLEXBUS_ID_UNEXPECTED };

    flitsim_calm_link(at);
    flitsim_watch(at, LINK_EVENTS | SEEN(SEEN_TLP));
    flitsim_jam(at, forge_id, &forgery);
    flitsim_expect_answer(at);
    flitsim_await_quiet(at);
    flitsim_jam(at, NULL, NULL);
    if (flag == FLEXBUS_ID_CORRECTED) {
        unsigned reads = 0;

        flitsim_expect_no_state(at, NULL);
        FOR_EACH_SIGHTING (seen, at)
            reads += seen->kind == SEEN_TLP && flitsim_tlp_kind(&seen->tlp.header) == TLP_CFG_RD0;
        flitsim_expect_value(at, "the number of times that the host sends its read", reads, 1);
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        flitsim_expect_field(at, AT_DEVICE, flags[i], flags[i] == flag);
    flitsim_test_write(at, AT_DEVICE, flag, 1);
}

static void expect_drop(struct station *at, int first, int second, unsigned flag)
{
    send_forged(at, (struct forgery){ { first, second }, .spoils_content = true }, flag);
    (void)flitsim_expect_state(at, NULL, LTSSM_RECOVERY);
    if (flitsim_test_read(at, AT_DEVICE, AER_CE_STATUS) &
        (BIT_OF(IO_BAD_TLP) | BIT_OF(IO_BAD_DLLP)))
        flitsim_test_fail(at, "the flit to be dropped", "the device logs the bad CRC inside it");
}

static void id_corrected(struct station *at)
{
    send_forged(at, (struct forgery){ .id = { invalid_code(at), -1 } }, FLEXBUS_ID_CORRECTED);
    send_forged(at, (struct forgery){ .id = { -1, invalid_code(at) } }, FLEXBUS_ID_CORRECTED);
}

static void id_uncorrectable(struct station *at)
{
    int first = invalid_code(at);

    expect_drop(at, first, invalid_code(at), FLEXBUS_ID_UNCORRECTABLE);
}

static void id_mismatch(struct station *at)
{
    int other = codes[FLIT_OF_CACHEMEM + flitsim_random_below(at->random, FLIT_PROTOCOLS - 1)][0];

    expect_drop(at, -1, other, FLEXBUS_ID_UNCORRECTABLE);
    expect_drop(at, other, -1, FLEXBUS_ID_UNCORRECTABLE);
}

static void id_unexpected(struct station *at)
{
    struct abilities only_io = at->subject.link->config.ends[DOWN];
    int code = codes[FLIT_OF_CACHEMEM][0];

    only_io.protocols = PROTOCOL_IO;
    flitsim_calm_link(at);
    flitsim_offer(at, only_io);
    flitsim_restart_link(at);
    flitsim_expect_return(at);
    expect_drop(at, code, code, FLEXBUS_ID_UNEXPECTED);
    expect_drop(at, invalid_code(at), code, FLEXBUS_ID_UNEXPECTED);
}

#define SETUP "An active link in CXL mode."
#define DROPS(error)                                                                         \
    "The device drops the flit, retrains the link, and logs " error " in its Flex Bus Port " \
    "Status."

static const struct compliance_test tests[] = {
    { "phy.protocol-ids", "CXL 1.1 14.5.1", .setup = SETUP,
      .steps = "The host retrains the link, reads a register, and uses the memory if there is any.",
      .pass = "The device's ALMPs and the flits of each link layer have their ID twice, and make "
              "sense as what it says.",
      .flaws = "half-id", .needs = flitsim_needs_cxl_link, .run = protocol_ids },
    { "phy.id-corrected", "CXL 1.1 14.5.4", .setup = SETUP,
      .steps = "The jammer makes one copy of a flit's protocol ID invalid, and then the other.",
      .pass = "The device uses the flit without Recovery or a replay, and logs a correctable error "
              "in its Flex Bus Port Status.",
      .flaws = "unlogged-id-errors strict-id", .needs = flitsim_needs_cxl_link,
      .run = id_corrected },
    { "phy.id-uncorrectable", "CXL 1.1 14.5.5", .setup = SETUP,
      .steps = "The jammer makes both copies of a flit's protocol ID invalid.",
      .pass = DROPS("an uncorrectable error"), .flaws = "unlogged-id-errors use-bad-id",
      .needs = flitsim_needs_cxl_link, .run = id_uncorrectable },
    { "phy.id-unexpected", "CXL 1.1 14.5.6",
      .setup = "A link in CXL mode, on which the host has offered only CXL.io.",
      .steps = "The jammer gives a flit the protocol ID of CXL.cache and CXL.mem.",
      .pass = DROPS("an unexpected ID"), .flaws = "ignore-unexpected-id",
      .needs = flitsim_needs_cxl_link, .run = id_unexpected },
    { "phy.id-mismatch", "CXL 2.0 14.6.15", .setup = SETUP,
      .steps = "The jammer gives one copy of a flit's protocol ID another valid code, and then the "
               "other.",
      .pass = DROPS("an uncorrectable error"), .flaws = "trust-first-id",
      .needs = flitsim_needs_cxl_link, .run = id_mismatch },
};

const struct test_list flitsim_phy_ids_tests = TEST_LIST(tests);
