/* What the flaws of error logging share: something between a function's errors and its logs. */
#ifndef FLITSIM_CXL_FLAWS_LOG_KEEPER_H
#define FLITSIM_CXL_FLAWS_LOG_KEEPER_H

#include "cxl/flaws/meddler.h"

struct log_keeper {
    /* Each may be NULL, and returns whether the error is still to be logged. */
    bool (*io_error)(struct log_keeper *keeper, enum io_error error,
                     const struct tlp_header *header);
    bool (*notice)(struct log_keeper *keeper, enum port_notice notice);

    struct function *function;
    struct io_owner io_logs;
    struct port_owner port_logs;
};

/* Fits a copy of `how`. False when memory has run out. */
bool flitsim_keep_logs(struct function *function, struct log_keeper how);

/* Defines the `fit` of a flaw, from members of its keeper. */
#define LOG_KEEPER(name, ...)                                                   \
    static bool name(struct function *function)                                 \
    {                                                                           \
        return flitsim_keep_logs(function, (struct log_keeper){ __VA_ARGS__ }); \
    }

#endif
