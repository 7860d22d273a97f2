#include "check/cachemem/hunt.h"

#include "check/analyser.h"
#include "cxl/link/flit_record.h"

#define CONTROL_ZEROS FIELD(40, 24) /* before the payload, with CTL_FMT 0 */
#define ANY_ROLLOVER ((UINT32_C(2) << MOST_ROLLOVER) - 1)

/* Encrypted flits keep the rules by chance for a while, but are not tidy. Plain ones need not be.
 */
#define ENOUGH_TIDY_FLITS 3U
#define ENOUGH_FLITS 64U
#define MOST_FAILURES 8U

/* clang-format off */
#define FIELD_MASK(constant, name, lsb, width) | ((UINT64_C(1) << (width)) - 1) << (lsb)
#define HEADER_BITS (0 FLIT_HEADER_FIELDS(FIELD_MASK) PROTOCOL_FLIT_FIELDS(FIELD_MASK))
/* clang-format on */

bool flitsim_passes_for_control(const uint8_t flit[FLIT_BYTES])
{
    const uint64_t head[2] = { flitsim_load_le64(flit) };
    uint64_t kind = flitsim_bits_get(head, CONTROL_KIND);
    uint64_t format = flitsim_bits_get(head, CONTROL_FORMAT);

    if (!flitsim_looks_like_control(flit))
        return false;
    if (flitsim_is_ide_control(kind))
        return format == CONTROL_FORMAT_OF_IDE;
    return format == 0 && flitsim_bits_get(head, CONTROL_ZEROS) == 0 &&
           (kind == LLCRD || kind == LLCRD_ACK || kind == INIT_PARAM ||
            flitsim_is_retry_flit(head));
}

struct looks {
    bool is_tidy; /* it has messages with known opcodes, and zeros where it has nothing */
    bool has_data;
};

static bool has_known_opcode(const struct message *message)
{
    return flitsim_opcode_name(message) != NULL || message->channel == H2D_DATA ||
           message->channel == D2H_DATA;
}

static struct looks looks_of(enum direction direction, const uint8_t *flit)
{
    uint64_t header = flitsim_load_le32(flit);
    struct looks looks = { .is_tidy = true };
    unsigned messages = 0;

    for (unsigned slot = 0; slot < FLIT_SLOTS; slot++) {
        unsigned number = (unsigned)flitsim_bits_get(&header, FLIT_SLOT_FORMAT(slot));
        const struct slot_format *format = flitsim_slot_format(direction, slot, number);
        const uint8_t *bytes = flit + slot * CHUNK_BYTES;
        uint64_t found[2] = { flitsim_load_le64(bytes), flitsim_load_le64(bytes + 8) };
        uint64_t rebuilt[2] = { slot == 0 ? header & HEADER_BITS : 0 };
        bool is_data = slot != 0 && number == FORMAT_G0;

        for (size_t i = 0; i < format->place_count; i++) {
            struct message message = { .channel = format->places[i].channel };

            flitsim_slot_get(found, format->places[i], message.bits);
            if (!flitsim_message_get(&message, MESSAGE_VALID) || !has_known_opcode(&message))
                continue;
            flitsim_slot_put(rebuilt, format->places[i], message.bits);
            messages++;
        }
        looks.has_data |= is_data;
        looks.is_tidy &= is_data || memcmp(found, rebuilt, sizeof(found)) == 0;
    }
    looks.is_tidy &= messages > 0;
    return looks;
}

enum hunt_outcome flitsim_hunt(struct hunt *hunt, enum direction direction,
                               const uint8_t flit[FLIT_BYTES], unsigned *rollover)
{
    bool is_control = flitsim_passes_for_control(flit);
    uint32_t before = 0;
    uint32_t after = 0;

    for (unsigned tried = 0; tried <= MOST_ROLLOVER; tried++) {
        unsigned next = tried;

        if (!(hunt->ruled_out >> tried & 1) &&
            ((is_control && tried < FLIT_SLOTS) || flitsim_roll_over(direction, flit, &next))) {
            before |= UINT32_C(1) << tried;
            after |= UINT32_C(1) << next;
        }
    }
    if (before == 0) {
        *hunt = (struct hunt){ .failures = hunt->failures + 1 };
        return hunt->failures < MOST_FAILURES ? HUNT_GOES_ON : HUNT_HOPELESS;
    }
    hunt->ruled_out = ANY_ROLLOVER & ~after;
    if (is_control)
        return HUNT_GOES_ON;

    struct looks looks = looks_of(direction, flit);
    bool is_tidy_header = looks.is_tidy && before % (1U << FLIT_SLOTS) != 0;

    hunt->flits++;
    hunt->tidy_flits += is_tidy_header;
    *rollover = (unsigned)__builtin_ctz(before);
    if (is_tidy_header && !looks.has_data)
        return is_power_of_two(before) ? HUNT_FOUND : HUNT_GUESSED;
    return is_power_of_two(before) && *rollover < FLIT_SLOTS &&
                   (hunt->tidy_flits >= ENOUGH_TIDY_FLITS || hunt->flits >= ENOUGH_FLITS)
               ? HUNT_FOUND
               : HUNT_GOES_ON;
}
