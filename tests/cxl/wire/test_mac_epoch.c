/* The cipher and the PCRC against known values, and an epoch against GCM in one piece. */
#include "support/test.h"

#include "base/random.h"
#include "cxl/wire/mac_epoch.h"

static const uint8_t zeros[IDE_KEY_BYTES];

TEST(crc32c_gives_its_check_value)
{
    assert_int_equal(flitsim_crc32c((const uint8_t *)"123456789", 9), 0xE3069283);
    assert_int_equal(flitsim_crc32c(zeros, 32), 0x8A9136AA); /* RFC 3720, B.4 */
}

/* Test cases 13 and 14 of McGrew and Viega's specification of GCM. */
TEST(gcm_gives_the_published_values)
{
    struct arena arena = { 0 };
    struct gcm *gcm = flitsim_gcm_new(&arena);
    uint8_t text[16] = { 0 };
    uint8_t mac[MAC_BYTES];

    assert_non_null(gcm);
    flitsim_gcm_set_key(gcm, zeros);
    flitsim_gcm_begin(gcm, zeros);
    flitsim_gcm_end(gcm, mac);
    assert_memory_equal(mac, "\x53\x0f\x8a\xfb\xc7\x45\x36\xb9\xa9\x63\xb4\xf1", MAC_BYTES);

    flitsim_gcm_begin(gcm, zeros);
    flitsim_gcm_encrypt(gcm, text, sizeof(text));
    flitsim_gcm_end(gcm, mac);
    assert_memory_equal(text, "\xce\xa7\x40\x3d\x4d\x60\x6b\x6e\x07\x4e\xc5\xd3\xba\xf3\x9d\x18",
                        sizeof(text));
    assert_memory_equal(mac, "\xd0\xd1\xc8\xa7\x99\x99\x6b\xf0\x26\x5b\x98\xb5", MAC_BYTES);
    flitsim_arena_free(&arena);
}

/* A flit with an H6 slot, an all-data flit, and a flit with an H5 slot. */
static void check_epoch(struct mac_epoch *epoch, struct gcm *gcm, uint8_t number)
{
    const uint8_t iv[IDE_IV_BYTES] = { 0x80, [11] = number };
    struct random random = { number };
    uint8_t flits[3][FLIT_PAYLOAD_BYTES];
    uint8_t clear[CHUNK_BYTES];
    uint8_t headers[8];
    uint8_t text[48 + 64 + 60 + PCRC_BYTES];
    uint8_t expected[MAC_BYTES];
    uint8_t mac[MAC_BYTES];

    for (size_t i = 0; i < sizeof(flits); i++)
        flits[i / 64][i % 64] = (uint8_t)flitsim_random_next(&random);
    flits[0][0] = flits[1][0] = 6 << 5;
    flits[2][0] = 5 << 5;
    memcpy(clear, flits[0], sizeof(clear));
    memcpy(headers, flits[0], 4);
    memcpy(headers + 4, flits[2], 4);
    memcpy(text, flits[0] + 16, 48);
    memcpy(text + 48, flits[1], 64);
    memcpy(text + 112, flits[2] + 4, 60);
    flitsim_store_le32(text + 172, flitsim_crc32c(text, 172));
    flitsim_gcm_begin(gcm, iv);
    flitsim_gcm_authenticate(gcm, headers, sizeof(headers));
    flitsim_gcm_encrypt(gcm, text, sizeof(text));
    flitsim_gcm_end(gcm, expected);

    for (size_t i = 0; i < COUNT_OF(flits); i++)
        flitsim_epoch_encrypt(epoch, flits[i], i == 1);
    flitsim_epoch_end(epoch, mac);
    assert_memory_equal(mac, expected, MAC_BYTES);
    assert_memory_equal(flits[0], clear, sizeof(clear));
    assert_memory_equal(flits[0] + 16, text, 48);
    assert_memory_equal(flits[1], text + 48, 64);
    assert_memory_equal(flits[2], headers + 4, 4);
    assert_memory_equal(flits[2] + 4, text + 112, 60);
}

TEST(an_epoch_is_one_message_of_gcm)
{
    struct arena arena = { 0 };
    struct mac_epoch epoch = { .gcm = flitsim_gcm_new(&arena) };
    struct gcm *gcm = flitsim_gcm_new(&arena);
    const uint8_t key[IDE_KEY_BYTES] = { 1, 2, 3 };

    flitsim_gcm_set_key(gcm, key);
    flitsim_epoch_set_key(&epoch, key);
    check_epoch(&epoch, gcm, 1);
    check_epoch(&epoch, gcm, 2);
    flitsim_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crc32c_gives_its_check_value),
        cmocka_unit_test(gcm_gives_the_published_values),
        cmocka_unit_test(an_epoch_is_one_message_of_gcm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
