#include "cxl/wire/fm_api.h"

void flitsim_fm_begin(struct fm_message *message, enum fm_category category, uint16_t opcode,
                      size_t payload_bytes)
{
    assert(payload_bytes <= FM_MOST_PAYLOAD_BYTES);
    memset(message, 0, FM_HEADER_BYTES + payload_bytes);
    flitsim_payload_set(message->header, FM_CATEGORY, category);
    flitsim_payload_set(message->header, FM_OPCODE, opcode);
    flitsim_payload_set(message->header, FM_LENGTH, payload_bytes);
}

void flitsim_fm_answer(struct fm_message *response, const uint8_t request[FM_HEADER_BYTES],
                       uint16_t code, size_t payload_bytes)
{
    uint64_t tag = flitsim_payload_get(request, FM_TAG);

    flitsim_fm_begin(response, FM_RESPONSE, (uint16_t)flitsim_payload_get(request, FM_OPCODE), 0);
    flitsim_payload_set(response->header, FM_TAG, tag);
    flitsim_payload_set(response->header, FM_CODE, code);
    flitsim_payload_set(response->header, FM_LENGTH,
                        (code == RETURN_SUCCESS ? payload_bytes : 0) |
                            (code == RETURN_STARTED ? FM_IN_BACKGROUND : 0));
}

bool flitsim_fm_read(struct fm_message *message, const uint8_t *bytes, size_t size_bytes)
{
    if (size_bytes < FM_HEADER_BYTES || size_bytes > sizeof(*message))
        return false;
    memmove(message, bytes, size_bytes);
    return flitsim_fm_bytes(message) == size_bytes;
}

/* Tunnels */

/* Moves the message into its own payload, and returns its size. */
static size_t sink(struct fm_message *message)
{
    size_t size_bytes = flitsim_fm_bytes(message);

    assert(TUNNEL_BYTES + size_bytes <= FM_MOST_PAYLOAD_BYTES);
    memmove(message->payload + TUNNEL_BYTES, message, size_bytes);
    memset(message->payload, 0, TUNNEL_BYTES);
    return size_bytes;
}

void flitsim_fm_wrap_request(struct fm_message *message, uint8_t target)
{
    size_t size_bytes = sink(message);

    flitsim_fm_begin(message, FM_REQUEST, FM_TUNNEL, 0);
    flitsim_payload_set(message->header, FM_LENGTH, TUNNEL_BYTES + size_bytes);
    flitsim_payload_set(message->payload, TUNNEL_TARGET, target);
    flitsim_payload_set(message->payload, TUNNEL_REQUEST_SIZE, size_bytes);
}

void flitsim_fm_wrap_response(struct fm_message *message, const uint8_t request[FM_HEADER_BYTES])
{
    if (TUNNEL_BYTES + flitsim_fm_bytes(message) > FM_MOST_PAYLOAD_BYTES) {
        flitsim_fm_answer(message, request, RETURN_INTERNAL_ERROR, 0);
        return;
    }

    size_t size_bytes = sink(message);

    flitsim_payload_set(message->payload, TUNNEL_RESPONSE_SIZE, size_bytes);
    flitsim_fm_answer(message, request, RETURN_SUCCESS, TUNNEL_BYTES + size_bytes);
}

bool flitsim_fm_unwrap(struct fm_message *inner, const struct fm_message *outer)
{
    if (flitsim_fm_payload_bytes(outer) < TUNNEL_BYTES)
        return false;

    bool is_request = flitsim_fm_is(outer, FM_REQUEST);
    size_t size_bytes = flitsim_payload_get(outer->payload, is_request ? TUNNEL_REQUEST_SIZE
                                                                       : TUNNEL_RESPONSE_SIZE);

    return TUNNEL_BYTES + size_bytes <= flitsim_fm_payload_bytes(outer) &&
           flitsim_fm_read(inner, outer->payload + TUNNEL_BYTES, size_bytes);
}

/* Serving */

enum return_code flitsim_fm_open_tunnel(struct fm_message *inner, const struct fm_message *outer)
{
    if (!flitsim_fm_unwrap(inner, outer))
        return RETURN_INVALID_LENGTH;
    return flitsim_fm_wants_answer(inner) ? RETURN_SUCCESS : RETURN_INVALID_INPUT;
}

void flitsim_fm_serve(const struct fm_command *commands, void *part,
                      const struct fm_message *request, struct fm_message *response)
{
    struct fm_call call = { request->payload, flitsim_fm_payload_bytes(request), response->payload,
                            0 };
    const struct fm_command *command = commands;
    enum return_code code = RETURN_UNSUPPORTED;

    while (command->opcode != 0 && command->opcode != flitsim_fm_get(request, FM_OPCODE))
        command++;
    memset(response->payload, 0, sizeof(response->payload));
    if (command->opcode != 0)
        code = call.in_bytes < command->least_in_bytes || call.in_bytes > command->most_in_bytes
                   ? RETURN_INVALID_LENGTH
                   : command->run(part, &call);
    flitsim_fm_answer(response, request->header, (uint16_t)code, call.out_bytes);
}
