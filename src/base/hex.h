/* Bytes as people write them in hexadecimal. */
#ifndef FLITSIM_BASE_HEX_H
#define FLITSIM_BASE_HEX_H

#include "base/error.h"

/* 0 to 15, or 16 for a character that is no hex digit. */
unsigned flitsim_hex_digit(char character);

/* Takes either letter case, skips white space, colons and commas, and lets each group of digits
 * start with 0x. *size_bytes counts all the bytes in the text, even past `capacity`. */
enum flitsim_status flitsim_hex_parse(const char *text, uint8_t *bytes, size_t capacity,
                                      size_t *size_bytes, flitsim_error **err);

/* `text` has room for 2 * size_bytes + 1. */
void flitsim_hex_format(const uint8_t *bytes, size_t size_bytes, char *text);

#endif
