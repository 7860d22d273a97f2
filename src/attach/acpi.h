/* The ACPI tables from which a guest learns of its host bridge and its window. They declare a PCI
 * segment of its own, so nothing in it is QEMU's. */
#ifndef FLITSIM_ATTACH_ACPI_H
#define FLITSIM_ATTACH_ACPI_H

#include "attach/aml.h"

void flitsim_write_ssdt(struct acpi_table *table);

/* Without a window if that is of size 0. */
void flitsim_write_cedt(struct acpi_table *table, uint64_t window_bytes);

#endif
