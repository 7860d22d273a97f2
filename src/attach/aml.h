/* Writes ACPI tables, and as much of AML as ours need (ACPI 6.5 sections 5.2.6 and 20.2). */
#ifndef FLITSIM_ATTACH_AML_H
#define FLITSIM_ATTACH_AML_H

#include "base/common.h"

struct acpi_table {
    size_t size_bytes;
    uint8_t bytes[1024];
};

/* Those of two bytes have their prefix in the upper one. */
enum aml_opcode {
    AML_NAME = 0x08,
    AML_DWORD = 0x0C,
    AML_STRING = 0x0D,
    AML_SCOPE = 0x10,
    AML_BUFFER = 0x11,
    AML_PACKAGE = 0x12,
    AML_METHOD = 0x14,
    AML_ARG3 = 0x6B,
    AML_STORE = 0x70,
    AML_RETURN = 0xA4,
    AML_REGION = 0x5B80,
    AML_FIELD = 0x5B81,
    AML_DEVICE = 0x5B82,
};

void flitsim_acpi_begin(struct acpi_table *table, const char *signature, unsigned revision);

/* Sets the length and the checksum. */
void flitsim_acpi_end(struct acpi_table *table);

/* A little-endian number of up to eight bytes. */
void flitsim_acpi_put(struct acpi_table *table, uint64_t value, size_t size_bytes);

/* Without its end; in AML, a name. */
void flitsim_acpi_put_text(struct acpi_table *table, const char *text);

/* `name` may be "". */
void flitsim_aml_put(struct acpi_table *table, enum aml_opcode opcode, const char *name);
void flitsim_aml_put_number(struct acpi_table *table, uint64_t value);
void flitsim_aml_put_string(struct acpi_table *table, const char *text);

/* For what states its own length. The first gives the mark that the second takes. */
size_t flitsim_aml_open(struct acpi_table *table, enum aml_opcode opcode, const char *name);
void flitsim_aml_close(struct acpi_table *table, size_t mark);

#endif
