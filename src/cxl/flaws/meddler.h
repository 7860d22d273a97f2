/* What many flaws share: a filter on the TLPs of one function, and on the messages of its port. */
#ifndef FLITSIM_CXL_FLAWS_MEDDLER_H
#define FLITSIM_CXL_FLAWS_MEDDLER_H

#include "cxl/flaws/flaws.h"
#include "cxl/function/function.h"

#define IN_TYPE1_OR_2 (IN_TYPE1 | IN_TYPE2)
#define IN_TYPE2_OR_3 (IN_TYPE2 | IN_TYPE3)
#define IN_CXL_DEVICE (IN_TYPE1 | IN_TYPE2_OR_3)

struct meddler {
    /* Each may be NULL. Those that return false drop what they were given. */
    bool (*inbound)(struct meddler *meddler, struct tlp *tlp);
    bool (*outbound)(struct meddler *meddler, struct tlp *tlp);
    bool (*inbound_message)(struct meddler *meddler, struct message *message);
    bool (*outbound_message)(struct meddler *meddler, struct message *message);
    void (*link_lost)(struct meddler *meddler);

    /* For those to use. */
    const void *row;
    uint64_t note;
    struct message held;

    struct function *function;
    struct io_filter filter;
    struct port_filter port_filter;
    struct io_service service;
};

/* Fits a copy of `how`. False when memory has run out. */
bool flitsim_meddle(struct function *function, struct meddler how);

/* Defines the `fit` of a flaw, from members of its meddler. */
#define MEDDLER(name, ...)                                                \
    static bool name(struct function *function)                           \
    {                                                                     \
        return flitsim_meddle(function, (struct meddler){ __VA_ARGS__ }); \
    }

/* A field at an offset of a space, such as one of its lists. */
#define REGS_SPACE REG_BLOCK_COUNT

/* Whether a request of one DW is for the first DW of a field. */
bool flitsim_is_request_for(const struct function *function, const struct tlp_header *request,
                            enum reg_space space, unsigned field);

/* Whether a request writes a one to a field of one bit in config space. */
bool flitsim_sets_bit(const struct function *function, const struct tlp *request, unsigned field);

/* Of a field that lies in the DW that a TLP carries. */
void flitsim_replace_field(struct tlp *tlp, unsigned field, uint32_t value);

#endif
