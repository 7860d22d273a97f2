/* What the files of this folder share. */
#ifndef FLITSIM_CXL_FUNCTION_INTERNAL_H
#define FLITSIM_CXL_FUNCTION_INTERNAL_H

#include "cxl/function/function.h"

static inline uint64_t get(const struct function *function, unsigned field)
{
    return flitsim_reg_get(&function->regs, field);
}

static inline void set(struct function *function, unsigned field, uint64_t value)
{
    flitsim_reg_set(&function->regs, field, value);
}

static inline bool is_root(const struct function *function)
{
    return function->traits & TRAIT_ROOT;
}

static inline bool is_bridge(const struct function *function)
{
    return function->traits & TRAIT_BRIDGE;
}

static inline bool faces_down(const struct function *function)
{
    return function->traits & TRAIT_FACES_DOWN;
}

static inline struct port_status link_status(const struct function *function)
{
    return function->is_bound ? flitsim_port_status(function->setup.port)
                              : (struct port_status){ 0 };
}

static inline uint64_t now_ps(const struct function *function)
{
    return flitsim_now(function->setup.transactor->sim);
}

/* identity.c */

/* Sets the traits, and the fields that hardware initialises. */
void flitsim_function_identify(struct function *function);

/* The part of that which tells what its link can do. */
void flitsim_function_identify_link(struct function *function);

/* Lays the registers out for the mode in which the link has trained. */
void flitsim_function_follow_mode(struct function *function);

/* Of PCI_BAR0, ENDPOINT_BAR2 or RCRB_MEMBAR0; 0 if it has no such BAR. */
uint64_t flitsim_function_bar_bytes(const struct function *function, unsigned bar);

/* The enum flex_bus_mode bits. */
unsigned flitsim_flex_bus_mode(struct abilities abilities, bool sync_header_bypass);

/* access.c */

bool flitsim_function_take(struct io_service *service, struct io_parcel *parcel);

/* effects.c */

/* Has the model follow a block that was written or reset. */
void flitsim_function_obey(struct function *function, enum reg_block block);

/* status.c */

/* Has a block follow the model, before it is read. */
void flitsim_function_refresh(struct function *function, enum reg_block block);

/* decoding.c */

void flitsim_function_commit(struct function *function);
void flitsim_function_decode(struct function *function);

/* errors.c */

void flitsim_function_log_io(void *registers, enum io_error error, const struct tlp_header *header);
void flitsim_function_log_notice(struct function *function, enum port_notice notice);

/* Returns whether it is an error message. */
bool flitsim_root_hear_message(struct function *root, const struct tlp_header *message);

/* injection.c */

/* The port, if its link is up with one of these protocols; else NULL. What is injected there is
 * taken back when the link goes down. */
struct port *flitsim_function_port_to_spoil(struct function *function, unsigned protocols);

/* False if the link lacks its protocol. */
bool flitsim_function_arm(struct function *function, enum injection injection);

/* For its own registers, and for its bits among the test registers. */
void flitsim_injection_obey(struct function *function);
void flitsim_injection_refresh(struct function *function);

/* injection_requests.c */

/* Serves a compliance request whose code injects an error. */
enum compliance_status flitsim_injection_serve(struct function *function,
                                               const struct doe_object *request,
                                               struct doe_object *response);

/* interrupts.c */

void flitsim_function_send_pending(struct function *function);

/* doe.c */

/* After a write to an offset of the capability. */
void flitsim_doe_written(struct function *function, unsigned offset);

/* compliance.c */

/* Turns a request into its response, and returns that one's DWs; or 0 for an error. */
size_t flitsim_compliance_answer(struct function *function, struct doe_object *object);

/* test_registers.c */

void flitsim_test_identify(struct function *function);
void flitsim_test_reset(struct function *function);
void flitsim_test_obey_dvsec(struct function *function);
void flitsim_test_obey(struct function *function);
void flitsim_test_refresh(struct function *function);

/* cdat.c */

/* Returns the size. */
size_t flitsim_cdat_make(const struct function_setup *setup, uint8_t table[CDAT_MOST_BYTES]);

/* doorbell.c */

/* False when memory has run out. */
bool flitsim_doorbell_init(struct function *function);
void flitsim_doorbell_obey(struct function *function);
void flitsim_doorbell_refresh(struct function *function);

#endif
