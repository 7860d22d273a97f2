#include "attach/aml.h"

#include "base/bits.h"

#define LENGTH_AT 4U
#define CHECKSUM_AT 9U

/* Each PkgLength takes two bytes, whatever its value, and so can be filled in afterwards. */
#define PKG_LENGTH_BYTES 2U
#define PKG_ONE_MORE_BYTE 0x40U

void flitsim_acpi_put(struct acpi_table *table, uint64_t value, size_t size_bytes)
{
    assert(size_bytes <= sizeof(value) && table->size_bytes + size_bytes <= sizeof(table->bytes));
    for (size_t i = 0; i < size_bytes; i++)
        table->bytes[table->size_bytes++] = (uint8_t)(value >> 8 * i);
}

void flitsim_acpi_put_text(struct acpi_table *table, const char *text)
{
    for (; *text != '\0'; text++)
        flitsim_acpi_put(table, (uint8_t)*text, 1);
}

void flitsim_acpi_begin(struct acpi_table *table, const char *signature, unsigned revision)
{
    table->size_bytes = 0;
    flitsim_acpi_put_text(table, signature);
    flitsim_acpi_put(table, 0, 4); /* the length */
    flitsim_acpi_put(table, revision, 1);
    flitsim_acpi_put(table, 0, 1);            /* the checksum */
    flitsim_acpi_put_text(table, "FLTSIM");   /* the OEM, */
    flitsim_acpi_put_text(table, "CXL HOST"); /* its table, */
    flitsim_acpi_put(table, 1, 4);            /* and the revision of that */
    flitsim_acpi_put_text(table, "FLIT");     /* the creator, likewise */
    flitsim_acpi_put(table, 1, 4);
}

void flitsim_acpi_end(struct acpi_table *table)
{
    unsigned sum = 0;

    flitsim_store_le32(table->bytes + LENGTH_AT, (uint32_t)table->size_bytes);
    for (size_t i = 0; i < table->size_bytes; i++)
        sum += table->bytes[i];
    table->bytes[CHECKSUM_AT] = (uint8_t)-sum;
}

void flitsim_aml_put(struct acpi_table *table, enum aml_opcode opcode, const char *name)
{
    if (opcode > UINT8_MAX)
        flitsim_acpi_put(table, opcode >> 8, 1);
    flitsim_acpi_put(table, opcode, 1);
    flitsim_acpi_put_text(table, name);
}

void flitsim_aml_put_number(struct acpi_table *table, uint64_t value)
{
    assert(value <= UINT32_MAX);
    flitsim_aml_put(table, AML_DWORD, "");
    flitsim_acpi_put(table, value, 4);
}

void flitsim_aml_put_string(struct acpi_table *table, const char *text)
{
    flitsim_aml_put(table, AML_STRING, text);
    flitsim_acpi_put(table, 0, 1);
}

size_t flitsim_aml_open(struct acpi_table *table, enum aml_opcode opcode, const char *name)
{
    flitsim_aml_put(table, opcode, "");

    size_t mark = table->size_bytes;

    flitsim_acpi_put(table, 0, PKG_LENGTH_BYTES);
    flitsim_acpi_put_text(table, name);
    return mark;
}

void flitsim_aml_close(struct acpi_table *table, size_t mark)
{
    size_t length = table->size_bytes - mark;

    table->bytes[mark] = (uint8_t)(PKG_ONE_MORE_BYTE | length % 16);
    table->bytes[mark + 1] = (uint8_t)(length / 16);
}
