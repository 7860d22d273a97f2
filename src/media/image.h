/* An image: what a persistent memory keeps without power, as a file. docs/images.md gives the
 * format, which later versions must go on reading. */
#ifndef FLITSIM_MEDIA_IMAGE_H
#define FLITSIM_MEDIA_IMAGE_H

#include "base/bits.h"
#include "media/store.h"

#define IMAGE_LABEL_BYTES (128 * KIB)
#define IMAGE_RECORD_BYTES (8 + LINE_BYTES)

/* Where an image is, and what it must fit. */
struct image_file {
    const char *path;
    const char *name;   /* the path as messages give it */
    struct location at; /* of what names it */
    uint64_t capacity_bytes;
};

/* What it holds beside its lines. */
struct image_state {
    const uint8_t *labels; /* those beyond `label_bytes` are zeros */
    size_t label_bytes;
    uint32_t dirty_shutdowns;
    bool dirty;
};

/* A file that has been read and checked. Zeroed, it is the image of a new memory. */
struct image {
    struct image_state state;
    uint8_t *records; /* of the lines, by rising offset */
    size_t line_count;
};

struct image_line {
    uint64_t offset; /* in the persistent memory */
    unsigned marks;
    uint8_t *data;
};

static inline struct image_line flitsim_image_line(const struct image *image, size_t index)
{
    uint8_t *record = image->records + index * IMAGE_RECORD_BYTES;
    uint64_t word = flitsim_load_le64(record);

    return (struct image_line){ word - word % LINE_BYTES, (unsigned)(word % LINE_BYTES),
                                record + sizeof(word) };
}

/* The image lives in `arena`. A file that does not exist gives that of a new memory. */
enum flitsim_status flitsim_image_read(const struct image_file *file, struct arena *arena,
                                       struct image *out, flitsim_error **err);

/* Fails where flitsim_image_write() can be seen to fail, and touches nothing. */
enum flitsim_status flitsim_image_check(const struct image_file *file, flitsim_error **err);

/* The lines of a store that go into an image. */
struct image_source {
    const struct store *store;
    uint64_t base; /* the address of offset 0 */
    uint64_t from; /* lines below this address are left out; at least `base` */
    struct image_state state;
};

/* Replaces the file as a whole, or leaves it as it was. Equal contents give equal bytes. */
enum flitsim_status flitsim_image_write(const struct image_file *file,
                                        const struct image_source *source, flitsim_error **err);

#endif
