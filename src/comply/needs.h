/* What a subject's data sheet says, for the `needs` of tests in any area. */
#ifndef FLITSIM_COMPLY_NEEDS_H
#define FLITSIM_COMPLY_NEEDS_H

#include "comply/test.h"

/* The protocols that its link and all above it are to have. None for Gen-Z. */
unsigned flitsim_subject_protocols(const struct subject *subject);

/* It has CXL.mem, and addresses in its host. */
bool flitsim_has_memory(const struct subject *subject);

/* The analyser can read the messages of CXL.cache and CXL.mem on its link. */
bool flitsim_shows_messages(const struct subject *subject);

const char *flitsim_needs_memory(const struct subject *subject);
const char *flitsim_needs_visible_memory(const struct subject *subject);

/* A device or a switch whose link is to train as CXL; and as CXL 2.0. */
const char *flitsim_needs_cxl(const struct subject *subject);
const char *flitsim_needs_cxl_2_0(const struct subject *subject);

/* These need as much, and more. */
const char *flitsim_needs_cxl_device(const struct subject *subject);
const char *flitsim_needs_cxl_2_0_device(const struct subject *subject);
const char *flitsim_needs_cxl_switch(const struct subject *subject);
const char *flitsim_needs_type3(const struct subject *subject);
const char *flitsim_needs_decoder(const struct subject *subject);
const char *flitsim_needs_root_port(const struct subject *subject);
const char *flitsim_needs_device_in_root_port(const struct subject *subject);

#endif
