/* Devices for components of kind `external`. They use nothing but the public header.
 *
 * The memory of examples/device is compiled with its calls renamed to those here, so that bugs and
 * a link layer can stand between it and the library. */
#ifndef FLITSIM_TESTS_DEVICES_DEVICES_H
#define FLITSIM_TESTS_DEVICES_DEVICES_H

#include <flitsim/flitsim.h>

#define LINE 64

/* The example's flitsim_make_device(). */
bool make_memory(const char *component, struct flitsim_device_hooks *hooks);

/* A link layer of CXL.mem, for a device with `level: flits`. */
struct link_layer;

struct link_layer *link_layer_new(const char *bug);
void link_layer_hear(struct link_layer *layer, const struct flitsim_notice *notice);
void link_layer_receive_flits(struct link_layer *layer, flitsim_device *device);
uint64_t link_layer_send_flits(struct link_layer *layer, flitsim_device *device, uint64_t now_ps);
bool link_layer_receive(struct link_layer *layer, enum flitsim_channel channel,
                        struct flitsim_message *out);
bool link_layer_send(struct link_layer *layer, const struct flitsim_message *message);

/* Puts the CRC in. */
void seal_flit(uint8_t flit[FLITSIM_FLIT_BYTES]);

/* The example, at either level. `bug` is "" or a name, and outlives the device. */
bool make_test_memory(const char *bug, struct flitsim_device_hooks *hooks);

/* A Type 1 or Type 2 device with a cache of one line, whose first word it counts up in. */
struct counter_setup {
    uint64_t address;
    unsigned increments; /* that are left */
    const char *bug;
};

/* `setup` outlives the device. */
bool make_counter(struct counter_setup *setup, struct flitsim_device_hooks *hooks);

#endif
