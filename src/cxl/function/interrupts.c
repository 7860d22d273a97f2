/* MSI-X: an interrupt is a write of one DW, which stays behind the device's earlier writes. */
#include "cxl/function/internal.h"

static void send(struct function *function, unsigned vector)
{
    struct transactor *transactor = function->setup.transactor;
    uint64_t address = get(function, flitsim_reg_copy(VECTOR_DW_ADDRESS, vector)) * DW_BYTES;
    struct io_parcel *parcel =
        flitsim_io_parcel_new(transactor->port, flitsim_tlp_memory(TLP_MWR, address, DW_BYTES));

    if (parcel == NULL)
        return;
    flitsim_store_le32(parcel->tlp.payload,
                       (uint32_t)get(function, flitsim_reg_copy(VECTOR_DATA, vector)));
    flitsim_io_post(transactor, parcel, now_ps(function));
}

void flitsim_function_send_pending(struct function *function)
{
    uint64_t pending = get(function, PENDING_VECTORS);

    if (!get(function, MSIX_ENABLE) || get(function, MSIX_MASK_ALL) || function->is_flushed ||
        !function->setup.transactor->settings.bus_master)
        return;
    for (unsigned vector = 0; vector < MSIX_VECTORS; vector++) {
        if (!(pending >> vector & 1) || get(function, flitsim_reg_copy(VECTOR_MASK, vector)))
            continue;
        pending &= ~(UINT64_C(1) << vector);
        set(function, PENDING_VECTORS, pending);
        send(function, vector);
    }
}

void flitsim_function_interrupt(struct function *function, unsigned vector)
{
    assert(vector < MSIX_VECTORS);
    if (!get(function, MSIX_ENABLE))
        return;
    flitsim_reg_raise(&function->regs, PENDING_VECTORS, 1U << vector);
    flitsim_function_send_pending(function);
}
