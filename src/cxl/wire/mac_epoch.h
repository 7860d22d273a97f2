/* The cryptography of IDE on 68-byte flits (CXL 2.0 section 11.1): a MAC epoch is one message of
 * AES-256-GCM. Headers are its additional data, and all else but a MAC is its plaintext. */
#ifndef FLITSIM_CXL_WIRE_MAC_EPOCH_H
#define FLITSIM_CXL_WIRE_MAC_EPOCH_H

#include "base/arena.h"
#include "cxl/wire/slot.h"

#define IDE_KEY_BYTES 32U
#define IDE_IV_BYTES 12U
#define MAC_BYTES 12U
#define PCRC_BYTES 4U
#define FLIT_HEADER_BYTES 4U /* in an H6 slot, the MAC follows them */

#define CONTAINMENT_EPOCH_FLITS 5U
#define SKID_EPOCH_FLITS 128U

/* AES-256-GCM */

struct gcm;

/* It lasts as long as the arena. NULL if memory has run out, or libcrypto lacks the cipher. */
struct gcm *flitsim_gcm_new(struct arena *arena);
void flitsim_gcm_set_key(struct gcm *gcm, const uint8_t key[IDE_KEY_BYTES]);

/* A message takes these steps in this order. Encrypting a ciphertext gives its plaintext. */
void flitsim_gcm_begin(struct gcm *gcm, const uint8_t iv[IDE_IV_BYTES]);
void flitsim_gcm_authenticate(struct gcm *gcm, const uint8_t *bytes, size_t size_bytes);
void flitsim_gcm_encrypt(struct gcm *gcm, uint8_t *bytes, size_t size_bytes);
void flitsim_gcm_end(struct gcm *gcm, uint8_t mac[MAC_BYTES]);

uint32_t flitsim_crc32c(const uint8_t *bytes, size_t size_bytes);

/* Epochs */

/* The open epoch of one direction, at either end. */
struct mac_epoch {
    struct gcm *gcm;
    uint64_t number; /* the counter in its IV */
    unsigned flits;
    size_t header_bytes;
    size_t text_bytes;
    uint8_t headers[SKID_EPOCH_FLITS * FLIT_HEADER_BYTES];
    uint8_t text[SKID_EPOCH_FLITS * FLIT_PAYLOAD_BYTES + PCRC_BYTES];
};

/* Forgets the open epoch, and begins the first of this key. */
void flitsim_epoch_set_key(struct mac_epoch *epoch, const uint8_t key[IDE_KEY_BYTES]);

/* These add a protocol flit to the epoch, and change it in place. */
void flitsim_epoch_encrypt(struct mac_epoch *epoch, uint8_t flit[FLIT_PAYLOAD_BYTES],
                           bool all_data);
void flitsim_epoch_decrypt(struct mac_epoch *epoch, uint8_t flit[FLIT_PAYLOAD_BYTES],
                           bool all_data);

/* Gives the MAC of an epoch that is not empty, and begins the next. */
void flitsim_epoch_end(struct mac_epoch *epoch, uint8_t mac[MAC_BYTES]);

static inline bool flitsim_flit_has_mac(const uint8_t flit[FLIT_PAYLOAD_BYTES], bool all_data)
{
    uint64_t header = flitsim_load_le32(flit);

    return !all_data && flitsim_bits_get(&header, FLIT_SLOT0) == FORMAT_H6;
}

/* The MAC in slot 0 of an IDE.TMAC flit. */
void flitsim_tmac_put(uint64_t slot[2], const uint8_t mac[MAC_BYTES]);
void flitsim_tmac_get(const uint8_t flit[FLIT_PAYLOAD_BYTES], uint8_t mac[MAC_BYTES]);

#endif
