/* Flaws in a port's physical layer. Those in NULL flits and in the ordered sets among them show
 * only to an analyser. */
#include "cxl/flaws/wire.h"

#define RATE_32_GT 0x10U     /* of TS_RATES */
#define LATE_SKP_BLOCKS 357U /* the next number after 340 that ends with a flit */
#define BLOCK_BYTES 16U

/* Protocol IDs */

static enum id_verdict verdict_of(struct wire_filter *filter, const struct wire_flit *flit)
{
    bool has_cachemem = flitsim_link_has_cachemem(flitsim_flawed_port(filter)->link);
    enum flit_protocol protocol = FLIT_OF_IO;

    return flit->id != NULL ? flitsim_protocol_id_read(flit->id, has_cachemem, &protocol) : ID_GOOD;
}

static bool is_valid(uint8_t code)
{
    return flitsim_wire_protocol(&(struct wire_flit){ .id = (uint8_t[]){ code, code } }) !=
           FLIT_PROTOCOLS;
}

static bool clear_second_copy(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)filter;
    if (flitsim_wire_protocol(flit) == FLIT_OF_ALMP)
        flit->id[1] = 0;
    return true;
}

WIRE_FLAW(half_id, .outbound = clear_second_copy)

static bool act_unlogged(struct wire_filter *filter, struct wire_flit *flit)
{
    enum id_verdict verdict = verdict_of(filter, flit);

    if (verdict == ID_CORRECTED)
        flit->id[0] = flit->id[1] = flit->id[is_valid(flit->id[1])];
    if (verdict == ID_GOOD || verdict == ID_CORRECTED)
        return true;
    flitsim_link_demand(flitsim_flawed_port(filter)->link, TO_REPAIR);
    return false;
}

WIRE_FLAW(unlogged_id_errors, .inbound = act_unlogged)

static bool spoil_both(struct wire_filter *filter, struct wire_flit *flit)
{
    if (verdict_of(filter, flit) == ID_CORRECTED)
        flit->id[0] = flit->id[1] = 0;
    return true;
}

WIRE_FLAW(strict_id, .inbound = spoil_both)

static bool take_for_io(struct wire_filter *filter, struct wire_flit *flit)
{
    if (verdict_of(filter, flit) == ID_UNCORRECTABLE)
        flitsim_io_take(flitsim_flawed_port(filter)->io, flit->bytes);
    return true;
}

WIRE_FLAW(use_bad_id, .inbound = take_for_io)

static bool drop_unexpected(struct wire_filter *filter, struct wire_flit *flit)
{
    return verdict_of(filter, flit) != ID_UNEXPECTED;
}

WIRE_FLAW(ignore_unexpected_id, .inbound = drop_unexpected)

static bool use_first_id(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)filter;
    if (flit->id != NULL && is_valid(flit->id[0]) && is_valid(flit->id[1]))
        flit->id[1] = flit->id[0];
    return true;
}

WIRE_FLAW(trust_first_id, .inbound = use_first_id)

/* The stream */

static bool soil_null(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)filter;
    if (flitsim_wire_protocol(flit) == FLIT_OF_NULL)
        flit->bytes[FLIT_BYTES - 1] = 1;
    return true;
}

WIRE_FLAW(dirty_null, .outbound = soil_null)

static bool leave_out_eds(struct wire_filter *filter, struct wire_flit *flit)
{
    enum flit_protocol protocol = flitsim_wire_protocol(flit);

    (void)filter;
    if (*flit->followed_by != NO_SET && protocol != FLIT_PROTOCOLS)
        flit->id[0] = flit->id[1] = flitsim_protocol_id(protocol, false);
    return true;
}

WIRE_FLAW(no_eds, .outbound = leave_out_eds)

/* Both directions keep one grid, so in the next two the other port keeps step. */

static void add_sync_headers(struct wire_filter *filter, enum ltssm_state state)
{
    struct link *link = flitsim_flawed_port(filter)->link;
    struct link_signal signal = link->signal;

    signal.sync_header_bypass = false;
    if (state == LTSSM_L0)
        flitsim_link_set_signal(link, signal);
}

WIRE_FLAW(keep_sync_headers, .entered = add_sync_headers)

static void put_skps_off(struct wire_filter *filter, enum ltssm_state state)
{
    struct link *link = flitsim_flawed_port(filter)->link;

    if (state == LTSSM_L0 && link->signal.sync_header_bypass)
        link->grid.flits_between_skps = link->first_free.flits_to_skp =
            link->signal.lanes * LATE_SKP_BLOCKS * BLOCK_BYTES / FLIT_WIRE_BYTES;
}

WIRE_FLAW(late_skp, .entered = put_skps_off)

static bool replace_set(struct wire_flit *flit, enum stream_set set, enum stream_set by)
{
    if (*flit->followed_by == set)
        *flit->followed_by = (uint8_t)by;
    return true;
}

static bool send_plain_skp(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)filter;
    return replace_set(flit, SET_CONTROL_SKP, SET_SKP);
}

WIRE_FLAW(no_control_skp, .outbound = send_plain_skp)

static bool send_eieos(struct wire_filter *filter, struct wire_flit *flit)
{
    (void)filter;
    return replace_set(flit, SET_EIOS, SET_EIEOS);
}

WIRE_FLAW(no_eios, .outbound = send_eieos)

static bool end_next(struct wire_filter *filter, struct wire_flit *flit)
{
    struct link *link = flitsim_flawed_port(filter)->link;

    (void)flit;
    if (link->stream.end != NO_SET)
        link->first_free.flits_to_skp = 1;
    return true;
}

WIRE_FLAW(early_exit, .outbound = end_next)

static void send_few(struct wire_filter *filter, enum ltssm_state state)
{
    (void)state;
    flitsim_flawed_port(filter)->idle.nulls_to_send /= 2;
}

WIRE_FLAW(few_nulls_sent, .entered = send_few)

static void hear_few(struct wire_filter *filter, enum ltssm_state state)
{
    (void)state;
    flitsim_flawed_port(filter)->idle.nulls_to_hear /= 2;
}

WIRE_FLAW(few_nulls_heard, .entered = hear_few)

/* Training */

static void hide_top_rate(struct wire_filter *filter, struct ordered_set *set)
{
    (void)filter;
    flitsim_bits_set(set->bits, TS_RATES, flitsim_bits_get(set->bits, TS_RATES) & ~RATE_32_GT);
}

WIRE_FLAW(hide_32gt, .outbound_set = hide_top_rate)

static void start_over(struct wire_filter *filter, enum ltssm_state state)
{
    struct link *link = flitsim_flawed_port(filter)->link;

    if (state == LTSSM_RECOVERY && link->best_transfers_per_s < link->signal.transfers_per_s)
        flitsim_link_demand(link, TO_DETECT);
}

WIRE_FLAW(renegotiate, .entered = start_over)

static void take_any_rate(struct wire_filter *filter, enum ltssm_state state)
{
    (void)state;
    flitsim_flawed_port(filter)->takes_any_rate = true;
}

WIRE_FLAW(slow_cxl, .entered = take_any_rate)

/* As only a switch should. */
static void want_cxl_2_0(struct wire_filter *filter, enum ltssm_state state)
{
    struct ltssm *ltssm = &flitsim_flawed_port(filter)->ltssm;

    (void)state;
    ltssm->needs_2_0 = ltssm->own.version == CXL_2_0;
}

WIRE_FLAW(refuse_cxl_1_1, .entered = want_cxl_2_0)

static void fall_back_to_1_1(struct wire_filter *filter, enum ltssm_state state)
{
    struct wire_flaw *flaw = flitsim_wire_flaw(filter);

    flaw->memory |= state == LTSSM_L0;
    if (flaw->memory && (flaw->port->link->holds & HOLD_CUT))
        flaw->port->ltssm.own.version = CXL_1_1;
}

WIRE_FLAW(hot_add_as_1_1, .entered = fall_back_to_1_1)

static const struct fitted_flaw flaws[] = {
    WIRE_ROW("half-id", half_id, "sends the protocol ID of an ALMP only once"),
    WIRE_ROW("unlogged-id-errors", unlogged_id_errors, "logs no error in a protocol ID"),
    WIRE_ROW("strict-id", strict_id, "drops a flit for one bad copy of its protocol ID"),
    WIRE_ROW("use-bad-id", use_bad_id, "gives CXL.io a flit whose protocol ID is beyond repair"),
    WIRE_ROW("ignore-unexpected-id", ignore_unexpected_id,
             "drops a flit with an unexpected protocol ID, and does no more"),
    WIRE_ROW("trust-first-id", trust_first_id,
             "goes by the first of two valid protocol IDs that differ"),
    WIRE_ROW("dirty-null", dirty_null, "sets a bit in its NULL flits"),
    WIRE_ROW("no-eds", no_eds, "sends ordered sets without an implied EDS token before them"),
    WIRE_ROW("keep-sync-headers", keep_sync_headers,
             "agrees to bypass sync headers, but sends them"),
    WIRE_ROW("late-skp", late_skp,
             "sends a SKP ordered set after 357 blocks, where 340 is the rule"),
    WIRE_ROW("no-control-skp", no_control_skp, "never sends a control SKP ordered set"),
    WIRE_ROW("no-eios", no_eios, "sends an EIEOS before L1"),
    WIRE_ROW("early-exit", early_exit, "ends its stream without waiting for the place of a SKP"),
    WIRE_ROW("few-nulls-sent", few_nulls_sent, "enters L0 after it has sent 4 NULL flits"),
    WIRE_ROW("few-nulls-heard", few_nulls_heard, "enters L0 after it has received 2 NULL flits"),
    WIRE_ROW("hide-32gt", hide_32gt, "does not advertise 32 GT/s in training"),
    WIRE_ROW("renegotiate", renegotiate, "goes to Detect when the rate is lowered"),
    WIRE_ROW("slow-cxl", slow_cxl, "would run CXL below 8 GT/s"),
    WIRE_ROW("refuse-cxl-1-1", refuse_cxl_1_1, "offers only PCIe to a host of CXL 1.1"),
    WIRE_ROW("hot-add-as-1-1", hot_add_as_1_1, "offers only CXL 1.1 once it has been pulled"),
};

const struct flaw_list flitsim_phy_flaws = FLAW_LIST(flaws);
