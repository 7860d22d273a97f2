/* The byte that comes twice before a flit and says whose it is (CXL 2.0 section 6.2.2). */
#ifndef FLITSIM_CXL_LINK_PROTOCOL_ID_H
#define FLITSIM_CXL_LINK_PROTOCOL_ID_H

#include "base/common.h"

#define PROTOCOL_ID_BYTES 2U

enum flit_protocol {
    FLIT_OF_IO,
    FLIT_OF_CACHEMEM,
    FLIT_OF_ALMP,
    FLIT_OF_NULL,
    FLIT_PROTOCOLS,
};

enum id_verdict {
    ID_GOOD,
    ID_CORRECTED,
    ID_UNCORRECTABLE,
    ID_UNEXPECTED,
};

/* With an implied EDS token, an ordered set follows the flit. */
uint8_t flitsim_protocol_id(enum flit_protocol protocol, bool implies_eds);

/* Gives the protocol if the flit can be used. */
enum id_verdict flitsim_protocol_id_read(const uint8_t id[PROTOCOL_ID_BYTES], bool has_cachemem,
                                         enum flit_protocol *protocol);

/* As a receiver that knows all protocols takes it; FLIT_PROTOCOLS if it does not tell. */
enum flit_protocol flitsim_protocol_of_id(const uint8_t id[PROTOCOL_ID_BYTES]);

#endif
