#include "cxl/flaws/port_filters.h"

#include "cxl/coherence/encoding.h"
#include "cxl/io/transactor.h"
#include "cxl/link/port.h"
#include "cxl/wire/ats.h"

/* A flaw strikes the first message that it applies to, and then one in this many. */
#define PERIOD 100U

/* It has one of the two filters. */
struct port_flaw {
    struct flaw flaw;
    struct port_filter filter;
    struct io_filter io;
};

struct installed_flaw {
    struct port_filter filter;
    struct io_filter io;
    struct port *port;
    uint64_t chances;
};

static struct port *port_of(struct port_filter *filter)
{
    return CONTAINER_OF(filter, struct installed_flaw, filter)->port;
}

static bool strikes(struct port_filter *filter)
{
    return CONTAINER_OF(filter, struct installed_flaw, filter)->chances++ % PERIOD == 0;
}

/* The same bit of every byte, so that a load of any size sees it. */
static bool corrupt_data(struct port_filter *filter, struct parcel *parcel)
{
    if (flitsim_carries_data(parcel->message.channel) && strikes(filter))
        for (size_t i = 0; i < LINE_BYTES; i++)
            parcel->message.data[i] ^= 0x10;
    return true;
}

static bool drop_poison(struct port_filter *filter, struct parcel *parcel)
{
    (void)filter;
    if (flitsim_carries_data(parcel->message.channel))
        flitsim_message_set(&parcel->message, flitsim_poison_field(parcel->message.channel), 0);
    return true;
}

static bool false_poison(struct port_filter *filter, struct parcel *parcel)
{
    if (flitsim_carries_data(parcel->message.channel) && strikes(filter))
        flitsim_message_set(&parcel->message, flitsim_poison_field(parcel->message.channel), 1);
    return true;
}

static bool drop_write(struct port_filter *filter, struct parcel *parcel)
{
    struct message *message = &parcel->message;

    if (message->channel == M2S_RWD && strikes(filter)) {
        flitsim_message_set(message, M2S_OPCODE, MEM_WR_PTL);
        message->transfer = TRANSFER_ENABLES;
        message->byte_enables = 0;
    }
    return true;
}

static bool ignore_byte_enables(struct port_filter *filter, struct parcel *parcel)
{
    (void)filter;
    parcel->message.byte_enables = WHOLE_LINE;
    return true;
}

static bool drop_response(struct port_filter *filter, struct parcel *parcel)
{
    (void)parcel;
    return !strikes(filter);
}

static bool wrong_tag(struct port_filter *filter, struct parcel *parcel)
{
    struct message *message = &parcel->message;

    if (strikes(filter))
        flitsim_message_set(message, S2M_TAG, flitsim_message_get(message, S2M_TAG) ^ 0x8000);
    return true;
}

static bool snoop_type3(struct port_filter *filter, struct parcel *parcel)
{
    if (parcel->message.channel == M2S_REQ && strikes(filter))
        flitsim_message_set(&parcel->message, M2S_SNP_TYPE, M2S_SNP_INV);
    return true;
}

/* Forgets a credit that was about to go back. */
static bool leak_credit(struct port_filter *filter, struct parcel *parcel)
{
    struct credits *credits = &port_of(filter)->credits;

    if (credits->owed[parcel->message.channel] > 0 && strikes(filter)) {
        credits->owed[parcel->message.channel]--;
        credits->granted[parcel->message.channel]++;
    }
    return true;
}

static bool ignore_credits(struct port_filter *filter, struct parcel *parcel)
{
    port_of(filter)->credits.usable[parcel->message.channel]++;
    return true;
}

/* Makes each RETRY.Req seem to ask for nothing. */
static void no_replay(struct port_filter *filter, uint64_t slot[2])
{
    if (flitsim_bits_get(slot, CONTROL_KIND) == RETRY_REQ)
        flitsim_bits_set(slot, RETRY_REQ_ESEQ, port_of(filter)->retry.write_index);
}

/* Has each invalidation name a page that nobody uses. */
static bool stale_dtlb(struct io_filter *filter, struct io_parcel *parcel)
{
    (void)filter;
    if (flitsim_is_message(&parcel->tlp.header, MSG_INVALIDATE))
        flitsim_ats_pack((struct ats_page){ .shift = ATS_LEAST_PAGE_SHIFT }, parcel->tlp.payload);
    return true;
}

static bool ignore_io_only(struct io_filter *filter, struct io_parcel *parcel)
{
    const struct port *port = CONTAINER_OF(filter, struct installed_flaw, io)->port;
    const struct transactor *transactor = port->io->user.part;
    const struct tlp_header *header = &parcel->tlp.header;
    const struct io_request *request = flitsim_tlp_kind(header) == TLP_CPL_D && transactor->open > 0
                                           ? transactor->tags->requests[flitsim_tlp_tag(header)]
                                           : NULL;

    if (request != NULL && flitsim_is_ats_request(&request->header)) {
        struct ats_page frame = flitsim_ats_unpack(parcel->tlp.payload);

        frame.flags &= ~(unsigned)ATS_IO_ONLY;
        flitsim_ats_pack(frame, parcel->tlp.payload);
    }
    return true;
}

static const struct port_flaw flaws[] = {
    { { "corrupt-data", "flips bits in one of every 100 lines of data that it sends",
        IN_ANY_CXL_PART, false },
      .filter = { .outbound = corrupt_data } },
    { { "drop-poison", "sends poisoned data as good", IN_ANY_CXL_PART, false },
      .filter = { .outbound = drop_poison } },
    { { "false-poison", "marks one of every 100 lines of data that it sends as poisoned",
        IN_ANY_CXL_PART, false },
      .filter = { .outbound = false_poison } },
    { { "drop-write", "completes one of every 100 writes without storing it", IN_TYPE3, false },
      .filter = { .inbound = drop_write } },
    { { "ignore-byte-enables", "stores all 64 bytes of a partial write", IN_TYPE3, false },
      .filter = { .inbound = ignore_byte_enables } },
    { { "drop-response", "never sends one of every 100 responses", IN_TYPE3, false },
      .filter = { .outbound = drop_response } },
    { { "wrong-tag", "gives one of every 100 responses another tag", IN_TYPE3, false },
      .filter = { .outbound = wrong_tag } },
    { { "snoop-type3", "asks a Type 3 device for a snoop in one of every 100 reads", IN_HOST,
        false },
      .filter = { .outbound = snoop_type3 } },
    { { "leak-credit", "never returns one of every 100 credits", IN_ANY_CXL_PART, false },
      .filter = { .inbound = leak_credit } },
    { { "ignore-credits", "sends whether or not it has a credit", IN_ANY_CXL_PART, false },
      .filter = { .outbound = ignore_credits } },
    { { "no-replay", "answers a retry request but replays nothing; needs bit errors",
        IN_ANY_CXL_PART, false },
      .filter = { .inbound_control = no_replay } },
    { { "stale-dtlb", "confirms invalidations but keeps its translations; needs `remap` events",
        IN_TYPE1 | IN_TYPE2 | IN_PCIE, false },
      .io = { .inbound = stale_dtlb } },
    { { "ignore-io-only", "uses CXL.cache for pages whose translation forbids that",
        IN_TYPE1 | IN_TYPE2, false },
      .io = { .inbound = ignore_io_only } },
};

const struct flaw *flitsim_port_flaw(size_t index)
{
    return &flaws[index].flaw;
}

const size_t flitsim_port_flaw_count = COUNT_OF(flaws);

bool flitsim_port_flaw_install(const struct flaw *flaw, struct port *port)
{
    struct installed_flaw *installed = ARENA_NEW(&port->sim->arena, struct installed_flaw);

    if (installed == NULL)
        return false;
    installed->filter = CONTAINER_OF(flaw, const struct port_flaw, flaw)->filter;
    installed->io = CONTAINER_OF(flaw, const struct port_flaw, flaw)->io;
    installed->port = port;
    if (installed->io.inbound != NULL || installed->io.outbound != NULL)
        flitsim_io_add_filter(port->io, &installed->io);
    else
        flitsim_port_add_filter(port, &installed->filter);
    return true;
}
