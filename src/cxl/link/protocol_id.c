#include "cxl/link/protocol_id.h"

/* Any two differ in at least four bits. */
static const uint8_t codes[FLIT_PROTOCOLS][2] = {
    [FLIT_OF_IO] = { 0xFF, 0xD2 },
    [FLIT_OF_CACHEMEM] = { 0x55, 0x87 },
    [FLIT_OF_ALMP] = { 0xCC, 0x1E },
    [FLIT_OF_NULL] = { 0x99, 0x4B },
};

uint8_t flitsim_protocol_id(enum flit_protocol protocol, bool implies_eds)
{
    return codes[protocol][implies_eds];
}

/* FLIT_PROTOCOLS if it is no valid code. */
static enum flit_protocol protocol_of(uint8_t code)
{
    unsigned protocol = 0;

    while (protocol < FLIT_PROTOCOLS && codes[protocol][0] != code && codes[protocol][1] != code)
        protocol++;
    return protocol;
}

enum id_verdict flitsim_protocol_id_read(const uint8_t id[PROTOCOL_ID_BYTES], bool has_cachemem,
                                         enum flit_protocol *protocol)
{
    bool agree = id[0] == id[1];
    enum flit_protocol first = protocol_of(id[0]);
    enum flit_protocol second = agree ? FLIT_PROTOCOLS : protocol_of(id[1]);

    if ((first == FLIT_PROTOCOLS) == (second == FLIT_PROTOCOLS))
        return ID_UNCORRECTABLE;
    *protocol = first != FLIT_PROTOCOLS ? first : second;
    if (*protocol == FLIT_OF_CACHEMEM && !has_cachemem)
        return ID_UNEXPECTED;
    return agree ? ID_GOOD : ID_CORRECTED;
}

enum flit_protocol flitsim_protocol_of_id(const uint8_t id[PROTOCOL_ID_BYTES])
{
    enum flit_protocol protocol = FLIT_PROTOCOLS;

    (void)flitsim_protocol_id_read(id, true, &protocol);
    return protocol;
}
