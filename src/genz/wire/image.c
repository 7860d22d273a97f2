#include "genz/wire/image.h"

#include "base/bits.h"
#include "base/suggest.h"

#define ROW(name, word, lsb, width, from, member) { name, word, lsb, width, from },
#define ROWS(format, ...)                                                          \
    [format] = (const struct genz_row[]){ GENZ_COMMON_ROWS(ROW) format##_ROWS(ROW) \
                                              GENZ_FRAMING_ROWS(ROW){ 0 } },

const struct genz_row *const flitsim_genz_rows[GENZ_FORMAT_COUNT] = { GENZ_FORMATS(ROWS) };

const char *const flitsim_genz_reserved_names[WORD_COUNT] = {
    [WORD_DW2] = "DW2.Reserved",
    [WORD_BODY1] = "Body1.Reserved",
    [WORD_LAST] = "Tail.Reserved",
};

/* The first row from `row` on that has this name, or NULL. */
static const struct genz_row *next_row(const struct genz_row *row, const char *name)
{
    while (row->name != NULL && !flitsim_same_word(row->name, name))
        row++;
    return row->name != NULL ? row : NULL;
}

const struct genz_row *flitsim_genz_find_row(enum genz_format format, const char *name)
{
    return next_row(flitsim_genz_rows[format], name);
}

uint64_t flitsim_genz_largest(enum genz_format format, const char *name)
{
    struct genz_image ones = { .format = format };

    memset(ones.words, UINT8_MAX, sizeof(ones.words));
    return flitsim_genz_image_get(&ones, name);
}

uint64_t flitsim_genz_image_get(const struct genz_image *image, const char *name)
{
    const struct genz_row *row = flitsim_genz_find_row(image->format, name);
    uint64_t value = 0;

    for (; row != NULL; row = next_row(row + 1, name))
        value |= (image->words[row->word] >> row->lsb & flitsim_ones(row->width)) << row->from;
    return value;
}

void flitsim_genz_image_set(struct genz_image *image, const char *name, uint64_t value)
{
    const struct genz_row *row = flitsim_genz_find_row(image->format, name);

    for (; row != NULL; row = next_row(row + 1, name)) {
        image->words[row->word] |=
            (uint32_t)((value >> row->from & flitsim_ones(row->width)) << row->lsb);
    }
}

uint32_t flitsim_genz_reserved_bits(enum genz_format format, enum genz_word word)
{
    uint32_t used = 0;

    for (const struct genz_row *row = flitsim_genz_rows[format]; row->name != NULL; row++) {
        if (row->word == word)
            used |= (uint32_t)(flitsim_ones(row->width) << row->lsb);
    }
    return used == 0 ? 0 : ~used;
}
