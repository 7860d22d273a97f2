/* A CXL or PCIe link in a result. */
#include "report/result.h"

static void add_messages(struct json_node node, const struct port *sender)
{
    static const char *const keys[CHANNEL_COUNT] = {
        [H2D_REQ] = "h2d_req", [H2D_RSP] = "h2d_rsp",   [H2D_DATA] = "h2d_data",
        [M2S_REQ] = "m2s_req", [M2S_RWD] = "m2s_rwd",   [D2H_REQ] = "d2h_req",
        [D2H_RSP] = "d2h_rsp", [D2H_DATA] = "d2h_data", [S2M_NDR] = "s2m_ndr",
        [S2M_DRS] = "s2m_drs",
    };
    const struct link *link = sender->link;
    struct shape shape = { sender->direction, flitsim_link_channels(link), false };

    FOR_EACH_CHANNEL (channel, shape)
        flitsim_json_count(node, keys[channel], sender->packer.stats.messages[channel]);
}

static void add_io(struct json_node node, const struct io_stats *stats)
{
    flitsim_json_count(node, "posted", stats->tlps[POSTED]);
    flitsim_json_count(node, "non_posted", stats->tlps[NON_POSTED]);
    flitsim_json_count(node, "completions", stats->tlps[COMPLETION]);
    flitsim_json_count(node, "payload_bytes", stats->payload_bytes);
    flitsim_json_count(node, "dllps", stats->dllps);
    flitsim_json_count(node, "crc_errors", stats->crc_errors);
    flitsim_json_count(node, "retries", stats->retries);
    flitsim_json_count(node, "replayed_tlps", stats->replayed_tlps);
    flitsim_json_count(node, "passes", stats->passes);
    flitsim_json_count(node, "credit_stalls", stats->credit_stalls);
}

static void add_ide(struct json_node node, const struct ide *ide)
{
    static const char *const errors[] = {
        [IDE_MAC_MISMATCH] = "mac-mismatch",         [IDE_MAC_UNEXPECTED] = "mac-unexpected",
        [IDE_MAC_MISSING] = "mac-missing",           [IDE_TMAC_UNEXPECTED] = "tmac-unexpected",
        [IDE_EARLY_AFTER_TMAC] = "early-after-tmac", [IDE_EARLY_AFTER_START] = "early-after-start",
    };

    flitsim_json_string(node, "mode", ide->mode == IDE_SKID ? "skid" : "containment");
    flitsim_json_count(node, "full_epochs", ide->stats.full_epochs);
    flitsim_json_count(node, "truncated_epochs", ide->stats.truncated_epochs);
    flitsim_json_count(node, "idle_flits", ide->stats.idle_flits);
    flitsim_json_count(node, "key_changes", ide->stats.keys);
    flitsim_json_count(node, "errors", ide->stats.errors);
    flitsim_json_string(node, "last_error", errors[ide->stats.last_error]);
}

static void add_direction(struct json_node node, const struct port *sender, uint64_t l0_slots,
                          struct link_usage usage)
{
    const struct flit_stats *stats = &sender->stats;

    flitsim_json_count(node, "flits", stats->flits);
    flitsim_json_real(node, "utilization", usage.flits);
    flitsim_json_real(node, "slot_utilization", usage.slots);
    flitsim_json_real(node, "data_utilization", usage.data_slots);
    flitsim_json_count(node, "cachemem_flits", flitsim_cachemem_flits(stats));
    flitsim_json_count(node, "io_flits", stats->io_flits);
    flitsim_json_count(node, "almp_flits", stats->almp_flits);
    flitsim_json_count(node, "null_flits", l0_slots - stats->flits);
    flitsim_json_count(node, "protocol_id_errors", stats->id_errors);
    flitsim_json_count(node, "crc_errors", stats->crc_errors);
    flitsim_json_count(node, "retries", stats->retries);
    flitsim_json_count(node, "replayed_flits", stats->replayed_flits);
    flitsim_json_count(node, "control_flits", stats->control_flits);
    add_messages(flitsim_json_object(node, "messages"), sender);
    add_io(flitsim_json_object(node, "io"), &sender->io->stats);
    if (sender->ide != NULL)
        add_ide(flitsim_json_object(node, "ide"), sender->ide);
}

static void add_mode(struct json_node node, const struct link *link)
{
    static const char *const protocol_sets[] = {
        [PROTOCOL_IO] = "io",
        [PROTOCOL_IO | PROTOCOL_CACHE] = "io-cache",
        [PROTOCOL_IO | PROTOCOL_MEM] = "io-mem",
        [PROTOCOL_IO | PROTOCOL_CACHE | PROTOCOL_MEM] = "io-cache-mem",
    };
    bool is_cxl = !flitsim_link_is_pcie(link);
    const char *version = link->mode.version == CXL_2_0 ? "2.0" : "1.1";
    const char *mode = is_cxl ? "cxl" : "pcie";

    flitsim_json_string(node, "mode", link->has_trained ? mode : "none");
    flitsim_json_string(node, "version", is_cxl ? version : NULL);
    flitsim_json_string(node, "protocols", protocol_sets[link->mode.protocols]);
    flitsim_json_count(node, "lanes", link->signal.lanes);
    flitsim_json_count(node, "gt_per_s", link->signal.transfers_per_s / UINT64_C(1000000000));
    flitsim_json_bool(node, "sync_header_bypass", link->signal.sync_header_bypass);
}

static const char *state_name(const struct link *link)
{
    static const char *const names[] = {
        [LTSSM_RECOVERY] = "recovery", [LTSSM_L0] = "l0", [LTSSM_L1] = "l1", [LTSSM_L2] = "l2"
    };
    enum ltssm_state state = flitsim_link_state(link);

    return link->trained || state == LTSSM_L2 ? names[state] : "down";
}

void flitsim_result_link(struct json_node node, const struct link *link, const struct usage *usage,
                         uint64_t reached_ps)
{
    struct link_stats stats = flitsim_link_stats(link, reached_ps);

    add_mode(node, link);
    flitsim_json_string(node, "state", state_name(link));
    flitsim_json_bool(node, "failed", link->failed);
    flitsim_json_count(node, "retrains", stats.retrains);
    flitsim_json_count(node, "downs", stats.downs);
    flitsim_json_count(node, "l1_entries", stats.l1_entries);
    flitsim_json_ns(node, "l1_time_ns", (double)stats.l1_ps);
    add_direction(flitsim_json_object(node, "down"), &link->ports[DOWN], stats.l0_slots,
                  usage->link[DOWN]);
    add_direction(flitsim_json_object(node, "up"), &link->ports[UP], stats.l0_slots,
                  usage->link[UP]);
}
