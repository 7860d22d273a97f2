/* The rules of CXL.cache and CXL.mem that a capture is held to. */
#ifndef FLITSIM_CHECK_CACHEMEM_CATALOGUE_H
#define FLITSIM_CHECK_CACHEMEM_CATALOGUE_H

#include "check/rules.h"

enum cachemem_rule {
    RULE_PROTOCOL_ID,
    RULE_FLIT_CRC,
    RULE_FLIT_PACKING,
    RULE_FLIT_CONTROL,
    RULE_FLIT_INIT,
    RULE_FLIT_MISSING,
    RULE_RETRY_BUFFER,
    RULE_RETRY_FRAMES,
    RULE_RETRY_SEQUENCE,
    RULE_RETRY_COUNT,
    RULE_RETRY_ACK,
    RULE_RETRY_REPLAY,
    RULE_CREDIT_OVERRUN,
    RULE_CREDIT_LEAK,
    RULE_MEM_REQUEST,
    RULE_MEM_TAG,
    RULE_MEM_RESPONSE,
    RULE_MEM_UNANSWERED,
    RULE_MEM_DATA,
    RULE_MEM_POISON,
    RULE_CACHE_ENCODING,
    RULE_CACHE_ID,
    RULE_CACHE_RESPONSE,
    RULE_CACHE_UNANSWERED,
    RULE_COHERENCE_ORDER,
    RULE_COHERENCE_ANSWER,
    RULE_COHERENCE_REQUEST,
    RULE_COHERENCE_BOGUS,
    RULE_COHERENCE_OWNER,
};

enum cachemem_omission {
    OMIT_ROLLOVER,
    OMIT_ENCRYPTED,
    OMIT_UNREADABLE,
    OMIT_CREDITS,
    OMIT_REPLAY,
    OMIT_UNREPAIRED,
    OMIT_EARLIER_REQUEST,
    OMIT_OPEN_REQUEST,
    OMIT_RECONFIGURED,
    OMIT_CHANGED_DATA,
    OMIT_LOST_WRITE,
    OMIT_COHERENT_DATA,
    OMIT_HOSTS,
    OMIT_LINES,
};

extern const struct rule flitsim_cachemem_rule_list[];
extern const struct rule flitsim_cachemem_omissions[];
extern const struct rule_set flitsim_cachemem_rules;

#define BROKEN(rule, ...) BREACH(&flitsim_cachemem_rule_list[rule], __VA_ARGS__)

static inline void flitsim_cachemem_omit(struct checked_link *link, enum cachemem_omission omission,
                                         record_number number)
{
    flitsim_check_omit(link, &flitsim_cachemem_omissions[omission], number);
}

#endif
