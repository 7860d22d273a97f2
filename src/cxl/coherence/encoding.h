/* The bits of the messages that the protocol tables name (CXL 2.0 sections 3.2 and 3.3). */
#ifndef FLITSIM_CXL_COHERENCE_ENCODING_H
#define FLITSIM_CXL_COHERENCE_ENCODING_H

#include "cxl/coherence/events.h"
#include "cxl/wire/message.h"

/* CQIDs and UQIDs have 12 bits. */
#define QUEUE_IDS 4096U

/* As an event: the message is none that the specification allows. */
#define ILLEGAL_EVENT UINT8_MAX

/* A message, less its data. What it does not carry is zero. */
struct signal {
    uint8_t event;
    uint8_t meta;  /* the MetaValue of an M2S write or forward */
    uint16_t cqid; /* names the device's tracker; it is also the Tag of a forward */
    uint16_t uqid; /* names the host's; it is also the Tag of any other CXL.mem message */
    uint64_t address;
};

/* `signal.event` is a D2H request, answer or data. */
void flitsim_encode_for_home(struct message *message, struct signal signal);

/* `signal.event` is an H2D message or an M2S request. An M2S write is of a whole line. */
void flitsim_encode_for_cache(struct message *message, struct signal signal);

/* `event` is CMP, CMP_S or CMP_E. */
void flitsim_encode_completion(struct message *message, unsigned event, uint16_t tag);

/* For a D2H message or an NDR. */
struct signal flitsim_decode_for_home(const struct message *message);

/* For an H2D message or an M2S request other than MemSpecRd. */
struct signal flitsim_decode_for_cache(const struct message *message);

/* The Poison bit of a channel that carries data. */
static inline unsigned flitsim_poison_field(unsigned channel)
{
    if (channel == H2D_DATA || channel == D2H_DATA)
        return channel == H2D_DATA ? H2D_DATA_POISON : D2H_DATA_POISON;
    return channel == M2S_RWD ? M2S_RWD_POISON : S2M_DRS_POISON;
}

static inline bool flitsim_has_poison(const struct message *message, enum channel channel)
{
    return message->channel == channel &&
           flitsim_message_get(message, flitsim_poison_field(channel));
}

#endif
