/* The Wireshark dissector for captures: one Lua script. */
#ifndef FLITSIM_OBSERVE_WIRESHARK_DISSECTOR_H
#define FLITSIM_OBSERVE_WIRESHARK_DISSECTOR_H

#include "base/text.h"

void flitsim_write_dissector(struct text *out);

#endif
