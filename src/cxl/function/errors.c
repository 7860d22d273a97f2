/* A function's errors: AER, CXL's RAS registers, the messages to the root port, and viral.
 *
 * An error sends its message once, until software clears its status. Otherwise the messages about
 * a noisy link would meet errors of their own without end. */
#include "cxl/function/internal.h"

static bool has_bit(const struct function *function, unsigned field, unsigned bit)
{
    return get(function, field) >> bit & 1;
}

static void raise_bits(struct function *function, unsigned field, uint64_t bits)
{
    flitsim_reg_raise(&function->regs, field, bits);
}

/* Viral */

static bool catch_viral(struct function *function)
{
    if (!get(function, is_bridge(function) ? CXLPORT_VIRAL_ENABLE : CXLDEV_VIRAL_ENABLE))
        return false;
    set(function, is_bridge(function) ? CXLPORT_VIRAL : CXLDEV_VIRAL, 1);
    if (!function->viral && function->setup.mailbox != NULL)
        function->setup.mailbox->go_viral(function->setup.mailbox);
    if (!function->viral && function->overlay != NULL)
        function->overlay->went_viral(function->overlay);
    function->viral = true;
    return true;
}

void flitsim_function_go_viral(struct function *function)
{
    const struct function_setup *setup = &function->setup;
    bool is_ld = setup->ld_count > 0 && setup->ld_id != MANAGER_LD_ID;

    if (catch_viral(function) && function->is_bound)
        flitsim_port_go_viral(setup->port, (uint16_t)(is_ld ? 1U << setup->ld_id : ALL_VIRAL));
}

/* Messages */

static void hear_error(struct function *root, enum error_class class, uint16_t source)
{
    bool correctable = class == CLASS_CORRECTABLE;
    unsigned received = correctable ? AER_ROOT_CE : AER_ROOT_UE;

    if (get(root, received)) {
        set(root, correctable ? AER_ROOT_MORE_CE : AER_ROOT_MORE_UE, 1);
    } else {
        set(root, received, 1);
        set(root, correctable ? AER_CE_SOURCE : AER_UE_SOURCE, source);
        raise_bits(root, AER_ROOT_FIRST_FATAL, class == CLASS_FATAL);
    }
    if (!correctable)
        set(root, class == CLASS_FATAL ? AER_ROOT_FATAL : AER_ROOT_NONFATAL, 1);
    if ((get(root, AER_ROOT_REPORTING) & class) && root->listener.error != NULL)
        root->listener.error(root->listener.software, class, source);
}

/* By the bit of each enum error_class. */
static const uint8_t message_codes[] = { MSG_ERR_COR, MSG_ERR_NONFATAL, MSG_ERR_FATAL };

bool flitsim_root_hear_message(struct function *root, const struct tlp_header *message)
{
    if (flitsim_tlp_form(message) != FORM_MESSAGE)
        return false;
    for (unsigned bit = 0; bit < COUNT_OF(message_codes); bit++) {
        if (flitsim_tlp_get(message, TLP_CODE) != message_codes[bit])
            continue;
        if (get(root, BRIDGE_SERR_ENABLE))
            hear_error(root, 1U << bit, (uint16_t)flitsim_tlp_get(message, TLP_REQUESTER));
        return true;
    }
    return false;
}

static void report(struct function *function, enum io_error error, enum error_class class)
{
    struct transactor *transactor = function->setup.transactor;
    bool is_system_error = class != CLASS_CORRECTABLE && get(function, PCI_SERR_ENABLE);

    if ((function->reported >> error & 1) || function->is_flushed ||
        !(is_system_error || (get(function, PCIE_REPORTING) & class)))
        return;
    function->reported |= UINT64_C(1) << error;
    raise_bits(function, PCI_SIGNALED_SERR, is_system_error);
    if (is_root(function)) {
        hear_error(function, class, function->setup.id);
        return;
    }

    struct io_parcel *parcel = flitsim_io_parcel_new(
        transactor->port, flitsim_tlp_message(ROUTE_TO_ROOT, message_codes[log2_u64(class)], 0));

    if (parcel != NULL)
        flitsim_io_post(transactor, parcel, now_ps(function));
}

/* Logging */

/* The registers that hold uncorrectable errors. */
struct error_log {
    unsigned status;
    unsigned mask;
    unsigned first_error;
    unsigned header[2];
};

static const struct error_log aer_log = {
    AER_UE_STATUS, AER_UE_MASK, AER_FIRST_ERROR, { AER_HEADER_LOW, AER_HEADER_HIGH }
};
static const struct error_log ras_log = {
    RAS_UE_STATUS, RAS_UE_MASK, RAS_FIRST_ERROR, { RAS_HEADER_LOW, RAS_HEADER_HIGH }
};

/* The first error keeps the header log until its status is cleared. False if this one is masked. */
static bool record(struct function *function, const struct error_log *log, unsigned bit,
                   const uint64_t header[2])
{
    unsigned first = (unsigned)get(function, log->first_error);
    bool is_taken = has_bit(function, log->status, first) && !has_bit(function, log->mask, first);

    raise_bits(function, log->status, 1U << bit);
    if (has_bit(function, log->mask, bit))
        return false;
    if (!is_taken) {
        set(function, log->first_error, bit);
        for (size_t i = 0; i < COUNT_OF(log->header); i++)
            set(function, log->header[i], header != NULL ? header[i] : 0);
    }
    return true;
}

static void log_correctable(struct function *function, enum io_error error, bool may_report)
{
    unsigned bit = error - FIRST_CORRECTABLE;

    raise_bits(function, PCIE_DETECTED, CLASS_CORRECTABLE);
    raise_bits(function, AER_CE_STATUS, 1U << bit);
    if (may_report && !has_bit(function, AER_CE_MASK, bit))
        report(function, error, CLASS_CORRECTABLE);
}

/* Whether the requester learns of it too, so that the completer need only advise. */
static bool is_advisory(enum io_error error, const struct tlp_header *header)
{
    if (error == IO_UNSUPPORTED_REQUEST || error == IO_COMPLETER_ABORT)
        return header != NULL && flitsim_tlp_class(header) == NON_POSTED;
    return error == IO_UNEXPECTED_COMPLETION;
}

static void log_uncorrectable(struct function *function, enum io_error error, bool fatal,
                              const struct tlp_header *header)
{
    enum error_class class = fatal ? CLASS_FATAL : CLASS_NONFATAL;
    bool unsupported = error == IO_UNSUPPORTED_REQUEST;
    bool may_report = !unsupported || (get(function, PCIE_REPORTING) & CLASS_UNSUPPORTED);
    bool unmasked = record(function, &aer_log, error, header != NULL ? header->bits : NULL);

    raise_bits(function, PCIE_DETECTED, unsupported ? CLASS_UNSUPPORTED : 0);
    raise_bits(function, PCI_DETECTED_POISON, error == IO_POISONED_TLP);
    if (!fatal && is_advisory(error, header)) {
        log_correctable(function, IO_ADVISORY, may_report);
        return;
    }
    raise_bits(function, PCIE_DETECTED, class);
    if (unmasked && fatal && !is_bridge(function))
        flitsim_function_go_viral(function);
    if (unmasked && may_report)
        report(function, error, class);
}

void flitsim_function_log_io(void *registers, enum io_error error, const struct tlp_header *header)
{
    struct function *function = registers;

    if (error >= FIRST_CORRECTABLE)
        log_correctable(function, error, true);
    else
        log_uncorrectable(function, error, has_bit(function, AER_FATAL, error), header);
}

/* AER shows them as internal errors (CXL 2.0 section 12.2). */
void flitsim_function_log(struct function *function, enum ras_error error, const uint64_t header[2])
{
    if ((error == RAS_CACHE_POISON || error == RAS_MEM_POISON) &&
        !get(function, RAS_POISON_CORRECTABLE))
        error = RAS_POISON_RECEIVED;

    if (error >= FIRST_CORRECTABLE) {
        raise_bits(function, RAS_CE_STATUS, 1U << (error - FIRST_CORRECTABLE));
        if (!has_bit(function, RAS_CE_MASK, error - FIRST_CORRECTABLE))
            log_correctable(function, IO_CORRECTED_INTERNAL, true);
    } else if (record(function, &ras_log, error, header)) {
        log_uncorrectable(function, IO_UNCORRECTABLE_INTERNAL, has_bit(function, RAS_FATAL, error),
                          NULL);
    }
}

void flitsim_function_log_notice(struct function *function, enum port_notice notice)
{
    static const struct {
        enum port_notice notice;
        unsigned flag; /* or 0 */
        enum ras_error error;
    } rows[] = {
        { NOTICE_ID_CORRECTED, FLEXBUS_ID_CORRECTED, RAS_PHYSICAL },
        { NOTICE_ID_UNCORRECTABLE, FLEXBUS_ID_UNCORRECTABLE, RAS_PHYSICAL },
        { NOTICE_ID_UNEXPECTED, FLEXBUS_ID_UNEXPECTED, RAS_PHYSICAL },
        { NOTICE_RETIMER_MISMATCH, FLEXBUS_RETIMER_MISMATCH, RAS_PHYSICAL },
        { NOTICE_PHASE2_MISMATCH, FLEXBUS_PHASE2_MISMATCH, RAS_PHYSICAL },
        { NOTICE_CRC_ERROR, 0, RAS_CRC_THRESHOLD },
        { NOTICE_RETRY_THRESHOLD, 0, RAS_RETRY_THRESHOLD },
        { NOTICE_REINIT_THRESHOLD, 0, RAS_REINIT_THRESHOLD },
        { NOTICE_IDE_ERROR, 0, RAS_IDE_RECEIVE },
        { NOTICE_CACHE_POISON, 0, RAS_CACHE_POISON },
        { NOTICE_MEM_POISON, 0, RAS_MEM_POISON },
        { NOTICE_ILLEGAL_FLIT, 0, RAS_RESERVED_ENCODING },
        { NOTICE_OVERFLOW, 0, RAS_RECEIVER_OVERFLOW },
    };

    if (notice == NOTICE_VIRAL && catch_viral(function) && function->hooks.heard_viral != NULL)
        function->hooks.heard_viral(function->hooks.part);
    if (notice == NOTICE_IDE_ERROR)
        set(function, IDE_RECEIVE_ERROR, function->setup.port->ide->receiver.error);
    if (notice == NOTICE_SURPRISE_DOWN)
        flitsim_function_log_io(function, IO_SURPRISE_DOWN, NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].notice != notice)
            continue;
        if (rows[i].flag != 0)
            set(function, rows[i].flag, 1);
        flitsim_function_log(function, rows[i].error, NULL);
    }
}
