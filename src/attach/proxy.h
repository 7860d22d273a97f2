/* The far end of QEMU's x-pci-proxy-dev, as QEMU 7.2 speaks to it. This is the carrier: it answers
 * for its own config space, and passes what falls into its BARs on to the guest's host.
 *
 * It only turns bytes into bytes. Its owner has the socket, and runs the simulation. */
#ifndef FLITSIM_ATTACH_PROXY_H
#define FLITSIM_ATTACH_PROXY_H

#include "attach/guest.h"
#include "attach/guest_map.h"

#define PROXY_HEADER_BYTES 16U
#define PROXY_REPLY_BYTES 24U

/* Zeroed, with its guest, it is ready. */
struct proxy {
    struct guest *guest;
    uint64_t messages; /* so far */
    uint32_t bars[CARRIER_BAR_COUNT];

    bool owes_reply;
    bool guest_has_reply;
    uint64_t reply;

    /* What has come, and has yet to be taken. */
    size_t input_bytes;
    uint8_t input[1024];
};

/* Acts on the first message of the input if that is whole, and removes it. No reply is owed.
 * The error does not say whose QEMU it is. */
enum flitsim_status flitsim_proxy_take(struct proxy *proxy, bool *took, flitsim_error **err);

/* One is owed. If the guest is still busy, since its run has ended, all that it reads is ones. */
void flitsim_proxy_reply(struct proxy *proxy, uint8_t reply[PROXY_REPLY_BYTES]);

#endif
