/* GCM wants all additional data first, but a flit must leave before the next header is known. So
 * an epoch takes two passes under one IV: flit by flit for the ciphertext, which does not depend
 * on the additional data, and as a whole for the MAC. */
#include "cxl/wire/mac_epoch.h"

#include <openssl/evp.h>

#include "base/crc_table.h"

#define GCM_TAG_BYTES 16U
#define IV_OF_CACHEMEM 0x80U /* bits 95:88 */

/* The first byte of the MAC comes before LLCTRL and SubType, and the others after them. */
#define TMAC_FIRST_BYTE 3U
#define TMAC_OTHER_BYTES 5U

/* AES-256-GCM */

struct gcm {
    EVP_CIPHER_CTX *context;
};

/* Once a context has its cipher, only misuse makes a call fail. */
static void must(int result)
{
    assert(result == 1);
}

static void free_context(void *context)
{
    EVP_CIPHER_CTX_free(context);
}

struct gcm *flitsim_gcm_new(struct arena *arena)
{
    struct gcm *gcm = ARENA_NEW(arena, struct gcm);

    if (gcm == NULL)
        return NULL;
    gcm->context = EVP_CIPHER_CTX_new();
    if (gcm->context == NULL || !flitsim_arena_defer(arena, free_context, gcm->context))
        return NULL;
    return EVP_EncryptInit_ex(gcm->context, EVP_aes_256_gcm(), NULL, NULL, NULL) == 1 ? gcm : NULL;
}

void flitsim_gcm_set_key(struct gcm *gcm, const uint8_t key[IDE_KEY_BYTES])
{
    must(EVP_EncryptInit_ex(gcm->context, NULL, NULL, key, NULL));
}

void flitsim_gcm_begin(struct gcm *gcm, const uint8_t iv[IDE_IV_BYTES])
{
    must(EVP_EncryptInit_ex(gcm->context, NULL, NULL, NULL, iv));
}

void flitsim_gcm_authenticate(struct gcm *gcm, const uint8_t *bytes, size_t size_bytes)
{
    int written = 0;

    must(EVP_EncryptUpdate(gcm->context, NULL, &written, bytes, (int)size_bytes));
}

void flitsim_gcm_encrypt(struct gcm *gcm, uint8_t *bytes, size_t size_bytes)
{
    int written = 0;

    must(EVP_EncryptUpdate(gcm->context, bytes, &written, bytes, (int)size_bytes));
}

void flitsim_gcm_end(struct gcm *gcm, uint8_t mac[MAC_BYTES])
{
    uint8_t nothing[GCM_TAG_BYTES];
    int written = 0;

    must(EVP_EncryptFinal_ex(gcm->context, nothing, &written));
    must(EVP_CIPHER_CTX_ctrl(gcm->context, EVP_CTRL_AEAD_GET_TAG, MAC_BYTES, mac));
}

/* The PCRC: polynomial 1EDC6F41h, lowest bit first. */

#define BIT_0 0xF26B8303U
#define BIT_1 0xE13B70F7U
#define BIT_2 0xC79A971FU
#define BIT_3 0x8AD958CFU
#define BIT_4 0x105EC76FU
#define BIT_5 0x20BD8EDEU
#define BIT_6 0x417B1DBCU
#define BIT_7 0x82F63B78U

uint32_t flitsim_crc32c(const uint8_t *bytes, size_t size_bytes)
{
    static const uint32_t table[] = { CRCS_256(BIT, 0U) };
    uint32_t crc = UINT32_MAX;

    for (size_t i = 0; i < size_bytes; i++)
        crc = crc >> 8 ^ table[(crc ^ bytes[i]) & UINT8_MAX];
    return ~crc;
}

/* Epochs */

static void begin_pass(struct mac_epoch *epoch)
{
    uint8_t iv[IDE_IV_BYTES] = { IV_OF_CACHEMEM };

    for (size_t i = 0; i < sizeof(epoch->number); i++)
        iv[IDE_IV_BYTES - 1 - i] = (uint8_t)(epoch->number >> 8 * i);
    flitsim_gcm_begin(epoch->gcm, iv);
}

static void begin_epoch(struct mac_epoch *epoch, uint64_t number)
{
    epoch->number = number;
    epoch->flits = 0;
    epoch->header_bytes = 0;
    epoch->text_bytes = 0;
    begin_pass(epoch);
}

void flitsim_epoch_set_key(struct mac_epoch *epoch, const uint8_t key[IDE_KEY_BYTES])
{
    flitsim_gcm_set_key(epoch->gcm, key);
    begin_epoch(epoch, 1);
}

/* How many of a flit's bytes are sent as they are. */
static size_t clear_bytes(const uint8_t *flit, bool all_data)
{
    if (all_data)
        return 0;
    return FLIT_HEADER_BYTES + (flitsim_flit_has_mac(flit, false) ? MAC_BYTES : 0);
}

static void remember(struct mac_epoch *epoch, const uint8_t *plain, bool all_data)
{
    size_t clear = clear_bytes(plain, all_data);

    assert(epoch->flits < SKID_EPOCH_FLITS);
    epoch->flits++;
    if (!all_data) {
        memcpy(epoch->headers + epoch->header_bytes, plain, FLIT_HEADER_BYTES);
        epoch->header_bytes += FLIT_HEADER_BYTES;
    }
    memcpy(epoch->text + epoch->text_bytes, plain + clear, FLIT_PAYLOAD_BYTES - clear);
    epoch->text_bytes += FLIT_PAYLOAD_BYTES - clear;
}

static void apply_key_stream(struct mac_epoch *epoch, uint8_t *flit, bool all_data)
{
    size_t clear = clear_bytes(flit, all_data);

    flitsim_gcm_encrypt(epoch->gcm, flit + clear, FLIT_PAYLOAD_BYTES - clear);
}

void flitsim_epoch_encrypt(struct mac_epoch *epoch, uint8_t flit[FLIT_PAYLOAD_BYTES], bool all_data)
{
    remember(epoch, flit, all_data);
    apply_key_stream(epoch, flit, all_data);
}

void flitsim_epoch_decrypt(struct mac_epoch *epoch, uint8_t flit[FLIT_PAYLOAD_BYTES], bool all_data)
{
    apply_key_stream(epoch, flit, all_data);
    remember(epoch, flit, all_data);
}

void flitsim_epoch_end(struct mac_epoch *epoch, uint8_t mac[MAC_BYTES])
{
    assert(epoch->flits > 0);
    flitsim_store_le32(epoch->text + epoch->text_bytes,
                       flitsim_crc32c(epoch->text, epoch->text_bytes));
    begin_pass(epoch);
    flitsim_gcm_authenticate(epoch->gcm, epoch->headers, epoch->header_bytes);
    flitsim_gcm_encrypt(epoch->gcm, epoch->text, epoch->text_bytes + PCRC_BYTES);
    flitsim_gcm_end(epoch->gcm, mac);
    begin_epoch(epoch, epoch->number + 1);
}

void flitsim_tmac_put(uint64_t slot[2], const uint8_t mac[MAC_BYTES])
{
    uint8_t bytes[CHUNK_BYTES] = { [TMAC_FIRST_BYTE] = mac[0] };

    memcpy(bytes + TMAC_OTHER_BYTES, mac + 1, MAC_BYTES - 1);
    slot[0] |= flitsim_load_le64(bytes);
    slot[1] |= flitsim_load_le64(bytes + 8);
}

void flitsim_tmac_get(const uint8_t flit[FLIT_PAYLOAD_BYTES], uint8_t mac[MAC_BYTES])
{
    mac[0] = flit[TMAC_FIRST_BYTE];
    memcpy(mac + 1, flit + TMAC_OTHER_BYTES, MAC_BYTES - 1);
}
