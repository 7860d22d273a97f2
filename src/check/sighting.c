#include "check/sighting.h"

#include <inttypes.h>

uint64_t flitsim_sighting_address(const struct sighting *seen)
{
    if (seen->kind == SEEN_TLP && flitsim_tlp_form(&seen->tlp.header) == FORM_MEMORY)
        return flitsim_tlp_address(&seen->tlp.header);
    return seen->kind == SEEN_MESSAGE ? flitsim_message_address(&seen->message) : NO_ADDRESS_SEEN;
}

static void describe_flit(const struct sighting *seen, struct text *out)
{
    static const char *const names[] = { [FLIT_OF_IO] = "CXL.io",
                                         [FLIT_OF_CACHEMEM] = "CXL.cache/mem",
                                         [FLIT_OF_ALMP] = "ALMP",
                                         [FLIT_OF_NULL] = "NULL",
                                         [FLIT_PROTOCOLS] = "unknown" };

    if (seen->flit.has_id)
        flitsim_text_printf(out, "%s flit, ID %02x%02x", names[seen->flit.protocol],
                            seen->flit.id[0], seen->flit.id[1]);
    else
        flitsim_text_printf(out, "64 bytes of PCIe");
}

static const char *control_name(const uint64_t slot[2])
{
    static const char *const names[1U << FIELD_WIDTH(CONTROL_KIND)] = {
        [LLCRD] = "LLCRD",           [LLCRD_ACK] = "LLCRD",     [RETRY_IDLE] = "RETRY.Idle",
        [RETRY_REQ] = "RETRY.Req",   [RETRY_ACK] = "RETRY.Ack", [RETRY_FRAME] = "RETRY.Frame",
        [IDE_IDLE] = "IDE.Idle",     [IDE_START] = "IDE.Start", [IDE_TMAC] = "IDE.TMAC",
        [INIT_PARAM] = "INIT.Param",
    };
    const char *name = names[flitsim_bits_get(slot, CONTROL_KIND)];

    return name != NULL ? name : "a reserved control flit";
}

void flitsim_describe_tlp_header(const struct tlp_header *header, struct text *out)
{
    enum tlp_form form = flitsim_tlp_form(header);

    flitsim_text_printf(out, "%s", flitsim_tlp_name(header));
    if (form == FORM_MEMORY)
        flitsim_text_printf(out, " Addr=0x%" PRIx64, flitsim_tlp_address(header));
    else if (form == FORM_CONFIG)
        flitsim_text_printf(out, " ID=0x%" PRIx64 " Offset=0x%" PRIx64,
                            flitsim_tlp_get(header, TLP_TARGET),
                            flitsim_tlp_get(header, TLP_REGISTER) * DW_BYTES);
    else if (form == FORM_MESSAGE)
        flitsim_text_printf(out, " Code=0x%" PRIx64, flitsim_tlp_get(header, TLP_CODE));
    else if (form == FORM_COMPLETION)
        flitsim_text_printf(out, " Status=%" PRIu64, flitsim_tlp_get(header, CPL_STATUS));
    if (flitsim_tlp_class(header) != POSTED)
        flitsim_text_printf(out, " Tag=0x%x", flitsim_tlp_tag(header));
}

static void describe_tlp(const struct sighting *seen, struct text *out)
{
    const struct tlp_header *header = &seen->tlp.header;

    if (flitsim_tlp_form(header) == FORM_RESERVED ||
        (seen->fault != NULL && (header->bits[0] | header->bits[1]) == 0)) {
        flitsim_text_printf(out, "a TLP");
        return;
    }
    flitsim_describe_tlp_header(header, out);
    if (flitsim_tlp_has_data(header))
        flitsim_text_printf(out, " Data=0x%08" PRIx32 "%s", flitsim_load_le32(seen->tlp.payload),
                            flitsim_tlp_payload_bytes(header) > DW_BYTES ? "..." : "");
}

static void describe_dllp(uint64_t dllp, struct text *out)
{
    static const char *const flows[] = {
        [INIT_FC1] = "InitFC1", [UPDATE_FC] = "UpdateFC", [INIT_FC2] = "InitFC2"
    };
    uint64_t type = flitsim_bits_get(&dllp, DLLP_TYPE);
    const char *name = flows[flitsim_bits_get(&dllp, DLLP_FLOW)];

    if (name == NULL)
        name = type == DLLP_ACK ? "Ack" : type == DLLP_NAK ? "Nak" : "other";
    flitsim_text_printf(out, "DLLP %s 0x%08" PRIx64, name, dllp);
}

static void describe_almp(uint64_t almp, struct text *out)
{
    static const char *const states[1U << FIELD_WIDTH(ALMP_STATE)] = {
        [VLSM_RESET] = "Reset", [VLSM_ACTIVE] = "Active", [VLSM_DEEPEST] = "the deepest state",
        [VLSM_L1_0] = "L1.0",   [VLSM_L1_1] = "L1.1",     [VLSM_L1_2] = "L1.2",
        [VLSM_L1_3] = "L1.3",   [VLSM_L2] = "L2",         [VLSM_RETRAIN] = "Retrain",
    };
    const char *state = states[flitsim_bits_get(&almp, ALMP_STATE)];

    flitsim_text_printf(out, "ALMP %s of %s: %s",
                        flitsim_bits_get(&almp, ALMP_REQUEST) ? "request" : "status",
                        flitsim_bits_get(&almp, ALMP_VLSM) == VLSM_IO ? "CXL.io" : "CXL.cache/mem",
                        state != NULL ? state : "a reserved state");
}

static void describe_set(const struct ordered_set *set, struct text *out)
{
    flitsim_text_printf(out, "ordered set ");
    for (unsigned symbol = 0; symbol < sizeof(set->bits); symbol++)
        flitsim_text_printf(out, "%02" PRIx64, flitsim_bits_get(set->bits, FIELD(8 * symbol, 8U)));
}

const char *flitsim_stream_set_name(enum stream_set set)
{
    static const char *const names[] = { [NO_SET] = "no",
                                         [SET_SKP] = "SKP",
                                         [SET_CONTROL_SKP] = "control SKP",
                                         [SET_EIOS] = "EIOS",
                                         [SET_EIEOS] = "EIEOS" };

    return names[set];
}

const char *flitsim_state_name(enum ltssm_state state)
{
    static const char *const states[] = {
        [LTSSM_DETECT] = "Detect",
        [LTSSM_POLLING] = "Polling",
        [LTSSM_LANENUM] = "Configuration",
        [LTSSM_COMPLETE] = "Configuration",
        [LTSSM_RECOVERY] = "Recovery",
        [LTSSM_L0] = "L0",
        [LTSSM_L1] = "L1",
        [LTSSM_L2] = "L2",
    };

    return states[state];
}

void flitsim_sighting_describe(const struct sighting *seen, struct text *out)
{
    switch (seen->kind) {
    case SEEN_FLIT:
        describe_flit(seen, out);
        break;
    case SEEN_CONTROL:
        flitsim_text_printf(out, "%s", control_name(seen->control));
        break;
    case SEEN_MESSAGE:
        flitsim_text_printf(out, "%s", flitsim_message_name(&seen->message).text);
        break;
    case SEEN_TLP:
        describe_tlp(seen, out);
        break;
    case SEEN_DLLP:
        describe_dllp(seen->dllp, out);
        break;
    case SEEN_ALMP:
        describe_almp(seen->almp, out);
        break;
    case SEEN_ORDERED_SET:
        describe_set(&seen->set, out);
        break;
    case SEEN_STREAM_SET:
        flitsim_text_printf(out, "%s ordered set", flitsim_stream_set_name(seen->stream_set));
        break;
    case SEEN_CREDITS:
        flitsim_text_printf(out, "credits for %u %s", seen->credits.count,
                            flitsim_channels[seen->credits.channel].name);
        break;
    case SEEN_STATE:
        flitsim_text_printf(out, "the link enters %s", flitsim_state_name(seen->state));
        break;
    }
    if (seen->fault != NULL)
        flitsim_text_printf(out, " (%s)", seen->fault);
}
