#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `extra` more bytes and a terminator. */
static bool reserve(struct text *text, size_t extra)
{
    if (text->failed)
        return false;
    if (text->length + extra < text->capacity)
        return true;

    size_t capacity = next_power_of_two(max_u64(text->length + extra + 1, 64));
    char *bytes = realloc(text->bytes, capacity);
    if (bytes == NULL) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void flitsim_text_append(struct text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void flitsim_text_vprintf(struct text *text, const char *format, va_list args)
{
    va_list copy;
    va_copy(copy, args);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);

    if (length < 0)
        text->failed = true;
    else if (reserve(text, (size_t)length))
        text->length +=
            (size_t)vsnprintf(text->bytes + text->length, (size_t)length + 1, format, args);
}

void flitsim_text_printf(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    flitsim_text_vprintf(text, format, args);
    va_end(args);
}

void flitsim_text_cut(struct text *text, size_t length)
{
    assert(length <= text->length);
    if (length < text->length)
        text->bytes[length] = '\0';
    text->length = length;
}

/* The length of the printable UTF-8 character at `s` (RFC 3629, section 4), or 0. */
static size_t printable_length(const unsigned char *s)
{
    static const struct {
        unsigned char first_min, first_max, second_min, second_max, length;
    } forms[] = {
        { 0xC2, 0xC2, 0xA0, 0xBF, 2 }, /* leaves out the C1 controls */
        { 0xC3, 0xDF, 0x80, 0xBF, 2 }, { 0xE0, 0xE0, 0xA0, 0xBF, 3 }, { 0xE1, 0xEC, 0x80, 0xBF, 3 },
        { 0xED, 0xED, 0x80, 0x9F, 3 }, { 0xEE, 0xEF, 0x80, 0xBF, 3 }, { 0xF0, 0xF0, 0x90, 0xBF, 4 },
        { 0xF1, 0xF3, 0x80, 0xBF, 4 }, { 0xF4, 0xF4, 0x80, 0x8F, 4 },
    };

    if (s[0] < 0x80)
        return s[0] >= ' ' && s[0] != 0x7F;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (s[0] < forms[i].first_min || s[0] > forms[i].first_max)
            continue;
        if (s[1] < forms[i].second_min || s[1] > forms[i].second_max)
            return 0;
        for (size_t k = 2; k < forms[i].length; k++)
            if ((s[k] & 0xC0) != 0x80)
                return 0;
        return forms[i].length;
    }
    return 0;
}

void flitsim_text_make_printable(struct text *text)
{
    for (size_t i = 0; i < text->length;) {
        size_t length = printable_length((const unsigned char *)text->bytes + i);
        if (length == 0)
            text->bytes[i++] = '?';
        i += length;
    }
}

const char *flitsim_text_string(const struct text *text)
{
    return text->length != 0 ? text->bytes : "";
}

void flitsim_text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){ 0 };
}
