/* What a port knows of the slot below it: which link a downstream port shows, its hot-plug events
 * (PCIe 5.0 section 6.7), and how long to wait for a flush. */
#include "cxl/function/internal.h"

#define HOT_PLUG_VECTOR 0U

void flitsim_bridge_bind(struct function *bridge, struct port *port, bool governs_link)
{
    bridge->is_bound = port != NULL;
    bridge->governs_link = governs_link;
    bridge->viral = false;
    if (port != NULL) {
        bridge->setup.port = port;
        flitsim_function_identify_link(bridge);
    }
    flitsim_function_follow_mode(bridge);
}

bool flitsim_slot_is_watched(const struct function *bridge)
{
    return get(bridge, PCIE_SLOT_INTERRUPTS) && get(bridge, MSIX_ENABLE);
}

/* Returns whether software wants to hear of it. */
static bool note(struct function *bridge, unsigned event, unsigned watch)
{
    set(bridge, event, 1);
    return get(bridge, watch) && get(bridge, PCIE_SLOT_INTERRUPTS);
}

/* Software that has turned an empty slot off may watch only its button, as Linux does. The switch
 * then asks for power as a person would. */
static bool needs_button(const struct function *bridge)
{
    return get(bridge, PCIE_POWER_OFF) && !get(bridge, PCIE_WATCH_PRESENCE);
}

void flitsim_slot_show(struct function *bridge, bool present, bool link_active)
{
    bool is_lost = bridge->link_active && !link_active;
    bool interrupts = false;

    if (present != get(bridge, PCIE_PRESENT))
        interrupts |= note(bridge, PCIE_PRESENCE_CHANGED, PCIE_WATCH_PRESENCE);
    if (present && !get(bridge, PCIE_PRESENT) && needs_button(bridge))
        interrupts |= note(bridge, PCIE_BUTTON_PRESSED, PCIE_WATCH_BUTTON);
    if (link_active != bridge->link_active)
        interrupts |= note(bridge, PCIE_LINK_CHANGED, PCIE_WATCH_LINK);
    set(bridge, PCIE_PRESENT, present);
    bridge->link_active = link_active;
    if (is_lost && bridge->listener.link_lost != NULL)
        bridge->listener.link_lost(bridge->listener.software);
    if (interrupts)
        flitsim_function_interrupt(bridge, HOT_PLUG_VECTOR);
}

void flitsim_slot_press_button(struct function *bridge)
{
    if (note(bridge, PCIE_BUTTON_PRESSED, PCIE_WATCH_BUTTON))
        flitsim_function_interrupt(bridge, HOT_PLUG_VECTOR);
}

uint64_t flitsim_bridge_gpf_timeout_ps(const struct function *bridge, unsigned phase)
{
    const struct reg_file *regs = &bridge->regs;
    uint64_t base = flitsim_reg_get(regs, phase == 1 ? PORTGPF_PHASE1_BASE : PORTGPF_PHASE2_BASE);
    uint64_t scale =
        flitsim_reg_get(regs, phase == 1 ? PORTGPF_PHASE1_SCALE : PORTGPF_PHASE2_SCALE);
    uint64_t time_ps = base * US;

    for (scale = min_u64(scale, MOST_GPF_SCALE); scale > 0; scale--)
        time_ps *= 10;
    return time_ps;
}
