#include "attach/proxy.h"

#include <inttypes.h>

#include "base/bits.h"

#define REFUSE_MESSAGE(err, ...) flitsim_fail(err, FLITSIM_ERR_SYSTEM, NOWHERE, __VA_ARGS__)

/* QEMU sizes seven, and takes one that reads as 0 to be absent. */
#define PROBED_BARS 7U

const struct carrier_bar flitsim_carrier_bars[CARRIER_BAR_COUNT] = {
    { GUEST_WINDOW_BASE, GIB },
    { GUEST_WINDOW_BASE + GIB, 512 * MIB },
    { GUEST_WINDOW_BASE + GIB + 512 * MIB, 256 * MIB },
    { GUEST_ECAM_BASE, 512 * MIB },
};

/* The wire has the structs of the machine that both ends run on. */

enum proxy_command {
    PROXY_RAM_MAP,
    PROXY_REPLY,
    PROXY_CONFIG_WRITE,
    PROXY_CONFIG_READ,
    PROXY_BAR_WRITE,
    PROXY_BAR_READ,
    PROXY_INTERRUPT_FDS,
    PROXY_RESET,
    PROXY_COMMAND_COUNT,
};

struct proxy_header {
    uint32_t command;
    uint32_t padding;
    uint64_t payload_bytes;
};

struct config_payload {
    uint32_t offset;
    uint32_t value;
    uint32_t size_bytes;
};

struct bar_payload {
    uint64_t address;
    uint64_t value;
    uint32_t size_bytes;
    uint32_t kind; /* all of ours are of memory */
};

#define RAM_MAP_BYTES 192U

static_assert(sizeof(struct proxy_header) == PROXY_HEADER_BYTES, "as on the wire");

/* With a vendor ID of all ones, it is not there for any software that does not know of it. */
static enum flitsim_status serve_config(struct proxy *proxy, bool writes, flitsim_error **err)
{
    struct config_payload request;

    (void)err;
    memcpy(&request, proxy->input + PROXY_HEADER_BYTES, sizeof(request));

    uint32_t bar = (request.offset - FIRST_BAR_OFFSET) / 4;

    proxy->reply = bar < PROBED_BARS ? 0 : UINT32_MAX;
    if (bar >= CARRIER_BAR_COUNT || request.size_bytes != 4)
        return FLITSIM_OK;
    if (writes)
        proxy->bars[bar] = request.value & (uint32_t)-flitsim_carrier_bars[bar].size_bytes;
    proxy->reply = proxy->bars[bar];
    return FLITSIM_OK;
}

static enum flitsim_status serve_bar(struct proxy *proxy, bool writes, flitsim_error **err)
{
    struct bar_payload request;

    memcpy(&request, proxy->input + PROXY_HEADER_BYTES, sizeof(request));
    if (request.size_bytes == 0 || request.size_bytes > sizeof(request.value))
        return REFUSE_MESSAGE(err, "an access of %" PRIu32 " bytes", request.size_bytes);
    proxy->reply = UINT64_MAX;
    if (proxy->guest->is_busy)
        return FLITSIM_OK;
    flitsim_guest_access(proxy->guest, &(struct guest_access){ request.address, request.size_bytes,
                                                               writes, request.value });
    proxy->guest_has_reply = true;
    return FLITSIM_OK;
}

static enum flitsim_status serve_reset(struct proxy *proxy, bool writes, flitsim_error **err)
{
    (void)writes;
    (void)err;
    proxy->reply = 0;
    if (!proxy->guest->is_busy)
        flitsim_guest_reset(proxy->guest);
    return FLITSIM_OK;
}

/* Those that nothing serves need no reply. They bring descriptors, which a plain read drops. */
static const struct {
    size_t payload_bytes;
    enum flitsim_status (*serve)(struct proxy *proxy, bool writes, flitsim_error **err);
    bool writes;
} commands[PROXY_COMMAND_COUNT] = {
    [PROXY_RAM_MAP] = { RAM_MAP_BYTES, NULL, false },
    [PROXY_CONFIG_WRITE] = { sizeof(struct config_payload), serve_config, true },
    [PROXY_CONFIG_READ] = { sizeof(struct config_payload), serve_config, false },
    [PROXY_BAR_WRITE] = { sizeof(struct bar_payload), serve_bar, true },
    [PROXY_BAR_READ] = { sizeof(struct bar_payload), serve_bar, false },
    [PROXY_INTERRUPT_FDS] = { 0, NULL, false },
    [PROXY_RESET] = { 0, serve_reset, false },
};

enum flitsim_status flitsim_proxy_take(struct proxy *proxy, bool *took, flitsim_error **err)
{
    struct proxy_header header;

    assert(!proxy->owes_reply);
    *took = false;
    if (proxy->input_bytes < sizeof(header))
        return FLITSIM_OK;
    memcpy(&header, proxy->input, sizeof(header));
    if (header.command >= PROXY_COMMAND_COUNT || header.command == PROXY_REPLY ||
        header.payload_bytes != commands[header.command].payload_bytes)
        return REFUSE_MESSAGE(err, "command %" PRIu32 " with %" PRIu64 " bytes", header.command,
                              header.payload_bytes);

    size_t size_bytes = sizeof(header) + header.payload_bytes;

    if (proxy->input_bytes < size_bytes)
        return FLITSIM_OK;
    if (commands[header.command].serve != NULL) {
        proxy->guest_has_reply = false;
        TRY(commands[header.command].serve(proxy, commands[header.command].writes, err));
        proxy->owes_reply = true;
    }
    proxy->input_bytes -= size_bytes;
    memmove(proxy->input, proxy->input + size_bytes, proxy->input_bytes);
    proxy->messages++;
    *took = true;
    return FLITSIM_OK;
}

void flitsim_proxy_reply(struct proxy *proxy, uint8_t reply[PROXY_REPLY_BYTES])
{
    const struct proxy_header header = { .command = PROXY_REPLY,
                                         .payload_bytes = sizeof(uint64_t) };
    uint64_t value = proxy->guest_has_reply && !proxy->guest->is_busy ? proxy->guest->access.value
                                                                      : proxy->reply;

    assert(proxy->owes_reply);
    memcpy(reply, &header, sizeof(header));
    memcpy(reply + sizeof(header), &value, sizeof(value));
    proxy->owes_reply = false;
}
