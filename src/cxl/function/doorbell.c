/* The registers in front of a memory device's mailbox (CXL 2.0 section 8.2.8.4). */
#include "cxl/function/internal.h"

static_assert(MAILBOX_PAYLOAD_BYTES == 1U << 11, "as MBOX_PAYLOAD_LOG2 says");

static void interrupt_if(struct function *function, unsigned enable)
{
    if (get(function, enable))
        flitsim_function_interrupt(function, (unsigned)get(function, MBOX_VECTOR));
}

static void run_command(struct timer *timer)
{
    struct function *function = CONTAINER_OF(timer, struct function, doorbell);
    struct mailbox *mailbox = function->setup.mailbox;
    size_t size_bytes = get(function, MBOX_LENGTH);

    set(function, MBOX_CODE,
        mailbox->run(mailbox, (uint16_t)get(function, MBOX_OPCODE), function->payload,
                     &size_bytes));
    set(function, MBOX_LENGTH, size_bytes);
    set(function, MBOX_DOORBELL, 0);
    flitsim_regs_lock(&function->regs, REGS_MBOX, 0, false);
    interrupt_if(function, MBOX_DOORBELL_INTERRUPT);
}

void flitsim_doorbell_obey(struct function *function)
{
    struct clock *clock = &function->setup.transactor->sim->clock;
    bool rung = get(function, MBOX_DOORBELL);

    flitsim_regs_lock(&function->regs, REGS_MBOX, 0, rung);
    if (rung)
        flitsim_timer_set_by(clock, &function->doorbell, clock->now_ps + MAILBOX_COMMAND_PS);
    else
        flitsim_timer_cancel(clock, &function->doorbell);
}

void flitsim_doorbell_refresh(struct function *function)
{
    struct mailbox_status status = function->setup.mailbox->status(function->setup.mailbox);

    set(function, DEVSTATUS_EVENT_LOGS, status.logs_with_events);
    set(function, MEMDEV_FATAL, status.fatal);
    set(function, MEMDEV_MEDIA, status.media_ready);
    set(function, MEMDEV_MAILBOX_READY, 1);
    set(function, MBOX_RUNNING, status.running);
    set(function, MBOX_BACKGROUND_OPCODE, status.opcode);
    set(function, MBOX_BACKGROUND_PERCENT, status.percent);
    set(function, MBOX_BACKGROUND_CODE, status.code);
}

static void background_done(void *registers)
{
    interrupt_if(registers, MBOX_BACKGROUND_INTERRUPT);
}

static void event_logged(void *registers, unsigned vector)
{
    flitsim_function_interrupt(registers, vector);
}

static void poison_received(void *registers)
{
    flitsim_function_log(registers, RAS_MEM_POISON, NULL);
}

bool flitsim_doorbell_init(struct function *function)
{
    struct mailbox *mailbox = function->setup.mailbox;

    function->doorbell = flitsim_timer(run_command);
    if (mailbox == NULL)
        return true;
    mailbox->owner =
        (struct mailbox_owner){ function, background_done, event_logged, poison_received };
    function->payload =
        ARENA_ARRAY(&function->setup.transactor->sim->arena, uint8_t, MAILBOX_PAYLOAD_BYTES);
    return function->payload != NULL;
}
