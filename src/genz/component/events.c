/* Makes an event of an occurrence, records it in its status register, and decides whether it is
 * reported. */
#include "genz/component/event_delivery.h"

#define CODE_RECOVERABLE_PROTOCOL_ERROR 0x00
#define CODE_UNRECOVERABLE_PROTOCOL_ERROR 0x01

const struct genz_status_fields flitsim_genz_status_fields[STATUS_REGISTER_COUNT] = {
    [C_ERROR] = { EVENT_C_ERROR_STATUS, EVENT_C_ERROR_DETECT, EVENT_C_ERROR_TARGETS },
    [C_EVENT] = { EVENT_C_EVENT_STATUS, EVENT_C_EVENT_DETECT, EVENT_C_EVENT_TARGETS },
    [I_EVENT] = { EVENT_I_EVENT_STATUS, EVENT_I_EVENT_DETECT, EVENT_I_EVENT_TARGETS },
    [I_ERROR] = { IFACE_ERROR_STATUS, IFACE_ERROR_DETECT, IFACE_ERROR_TARGETS },
    [MECHANICAL_EVENT] = { MECHANICAL_STATUS, MECHANICAL_DETECT, MECHANICAL_TARGETS },
};

/* The structure that has the register; NULL if the component lacks it. */
static uint64_t *structure_of(struct genz_component *component, enum genz_status_register which,
                              uint16_t interface)
{
    const struct genz_component_config *config = component->config;

    if (which == I_ERROR)
        return interface != GENZ_NO_INTERFACE ? component->interfaces[interface].registers.words
                                              : NULL;
    if (which == MECHANICAL_EVENT)
        return config->has_mechanical_structure ? component->control.mechanical : NULL;
    return config->has_event_structure ? component->control.event : NULL;
}

static bool has_reason(enum genz_cause cause)
{
    return cause == CAUSE_PROTOCOL_ERROR || cause == CAUSE_ACCESS_VIOLATION;
}

static uint8_t code_of(const struct genz_conventions *conventions,
                       const struct genz_occurrence *what)
{
    if (has_reason(what->cause))
        return flitsim_genz_is_transient(conventions->reason_classes[what->code % GENZ_REASONS])
                   ? CODE_RECOVERABLE_PROTOCOL_ERROR
                   : CODE_UNRECOVERABLE_PROTOCOL_ERROR;
    if (what->code >= GENZ_FIRST_VENDOR_EVENT &&
        flitsim_genz_cause_of(what->code, 0) == what->cause)
        return what->code;
    return flitsim_genz_causes[what->cause].code;
}

static struct genz_event event_of(const struct genz_component *component,
                                  const struct genz_occurrence *what)
{
    const struct genz_conventions *conventions = component->fabric->conventions;
    uint32_t reason = has_reason(what->cause) ? what->code % GENZ_REASONS : 0;
    uint8_t code = code_of(conventions, what);

    return (struct genz_event){
        .cause = (uint8_t)what->cause,
        .code = code,
        .level = conventions->event_levels[code],
        .interface =
            what->interface < component->config->interface_count ? what->interface : GENZ_NO_INTERFACE,
        .culprit = what->culprit,
        .es = flitsim_genz_causes[what->cause].es | what->es | reason,
    };
}

/* A vendor has more codes than bits, so its codes take the bits round and round. */
unsigned flitsim_genz_status_bit(const struct genz_event *event)
{
    const struct genz_cause_info *cause = &flitsim_genz_causes[event->cause];

    if (has_reason(event->cause))
        return (unsigned)min_u64(flitsim_genz_reasons[event->es % GENZ_REASONS].error_bit,
                                 NO_STATUS_BIT);
    if (cause->bits == 0)
        return NO_STATUS_BIT;
    return (unsigned)(__builtin_ctzll(cause->bits) +
                      (event->code - cause->code) % __builtin_popcountll(cause->bits));
}

/* Sets its status bit if that is to be detected. Returns whether management wants a packet. It
 * cannot refuse one where there is no structure to say so in. */
static bool record(struct genz_component *component, const struct genz_event *event)
{
    enum genz_status_register which = flitsim_genz_causes[event->cause].status;
    uint64_t *words = structure_of(component, which, event->interface);
    const struct genz_status_fields *fields = &flitsim_genz_status_fields[which];
    unsigned bit = flitsim_genz_status_bit(event);

    if (words == NULL)
        return true;

    bool detected = bit != NO_STATUS_BIT &&
                    flitsim_bits_get(words, flitsim_genz_nth_field(fields->detect, 1, bit));
    if (detected)
        flitsim_bits_set(words, flitsim_genz_nth_field(fields->status, 1, bit), 1);
    if (which == I_ERROR && !component->config->has_event_structure)
        return true;
    return detected && (flitsim_bits_get(words, flitsim_genz_signal_field(fields->targets, bit)) &
                        SIGNAL_BY_EVENT) != 0;
}

void flitsim_genz_signal(struct genz_component *component, const struct genz_occurrence *what)
{
    struct genz_recipient recipients[MOST_RECIPIENTS];

    if (component->absent)
        return;

    struct genz_event event = event_of(component, what);
    if (record(component, &event) &&
        flitsim_genz_recipients(component, what->cause, recipients) != 0)
        flitsim_genz_hold_event(component, &event);
    else
        flitsim_genz_pass_over_event(component, &event);
}

static void select_all(struct genz_component *component, enum genz_status_register which,
                       uint16_t interface)
{
    uint64_t *words = structure_of(component, which, interface);
    const struct genz_status_fields *fields = &flitsim_genz_status_fields[which];
    unsigned width = FIELD_WIDTH(fields->detect);

    if (words == NULL)
        return;
    flitsim_bits_set(words, fields->detect, flitsim_ones(width));
    for (unsigned bit = 0; bit < width; bit++)
        flitsim_bits_set(words, flitsim_genz_signal_field(fields->targets, bit), SIGNAL_BY_EVENT);
}

void flitsim_genz_report_everything(struct genz_component *component)
{
    for (enum genz_status_register which = 0; which < STATUS_REGISTER_COUNT; which++)
        select_all(component, which, GENZ_NO_INTERFACE);
    for (uint16_t i = 0; i < component->config->interface_count; i++)
        select_all(component, I_ERROR, i);
}
