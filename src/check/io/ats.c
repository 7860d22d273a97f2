/* How a device uses the translations that it has been given (CXL 2.0 section 3.1.4). */
#include "cxl/wire/ats.h"

#include <inttypes.h>

#include "check/io/internal.h"

#define FOR_EACH_SHIFT(shift, shifts)           \
    for (uint64_t left = (shifts), (shift) = 0; \
         left != 0 && ((shift) = (uint64_t)__builtin_ctzll(left), true); left &= left - 1)

/* The low bits of a page's address have room for its size. */
static uint64_t key_of(uint64_t address, uint64_t shift)
{
    return address >> shift << shift | shift;
}

static uint64_t itag_key(uint64_t device, uint64_t itag)
{
    return device * ATS_ITAGS + itag;
}

void flitsim_io_forget_translations(void *translations)
{
    struct io_translations *self = translations;

    flitsim_ledger_clear(&self->frames);
    flitsim_map_free(&self->pages);
    flitsim_map_free(&self->confirmations);
    *self = (struct io_translations){ .frames = self->frames };
}

static void put(struct io_rules *self, struct map *map, uint64_t key, uint64_t value)
{
    uint64_t *place = flitsim_map_put(map, key);

    if (place != NULL)
        *place = value;
    else
        flitsim_check_fail_memory(self->link);
}

/* The record that has confirmed its invalidation; or NO_RECORD while it may be used. */
static record_number end_of(const struct io_translations *translations,
                            const struct io_frame *frame)
{
    if (frame->invalidated == NO_RECORD || frame->is_shared)
        return NO_RECORD;

    record_number confirmed =
        flitsim_map_get(&translations->confirmations, itag_key(frame->device, frame->itag));

    return confirmed > frame->invalidated ? confirmed : NO_RECORD;
}

/* Translations */

static void add_frame(struct io_rules *self, struct ats_page given, struct io_frame frame)
{
    struct io_translations *translations = &self->translations;
    struct io_frame *old =
        flitsim_ledger_enter(&translations->frames, self->link, key_of(given.address, given.shift));

    if (old == NULL)
        return;
    frame.is_shared = old->translated != NO_RECORD && end_of(translations, old) == NO_RECORD &&
                      (old->is_shared || old->page != frame.page || old->device != frame.device);
    frame.is_io_only &= !frame.is_shared || old->is_io_only;
    *old = frame;
    translations->shifts |= UINT64_C(1) << given.shift;
    translations->given++;
    put(self, &translations->pages, frame.page, key_of(given.address, given.shift));
}

/* One that cannot be read may have revived any frame. */
void flitsim_io_note_translation(struct io_rules *self, const struct record *record,
                                 const struct tlp_header *request, const struct tlp *completion)
{
    struct io_translations *translations = &self->translations;
    bool is_readable = request != NULL && flitsim_tlp_length_bytes(request) == ATS_ENTRY_BYTES &&
                       flitsim_tlp_payload_bytes(&completion->header) == ATS_ENTRY_BYTES;

    if (!is_readable || translations->given == MOST_IO_ENTRIES)
        flitsim_io_forget_translations(translations);
    if (!is_readable)
        return;

    struct ats_page given = flitsim_ats_unpack(completion->payload);

    if ((given.flags & (ATS_READ | ATS_WRITE)) && given.shift < 64)
        add_frame(self, given,
                  (struct io_frame){ .page = key_of(flitsim_tlp_address(request), given.shift),
                                     .translated = record->number,
                                     .device = (uint16_t)flitsim_tlp_get(request, TLP_REQUESTER),
                                     .is_io_only = given.flags & ATS_IO_ONLY });
}

/* Invalidation */

static void doom(struct io_frame *frame, struct ats_page range, const struct record *record,
                 const struct tlp_header *header)
{
    struct ats_page page = { .address = frame->page & ~flitsim_ones(ATS_LEAST_PAGE_SHIFT),
                             .shift =
                                 (unsigned)(frame->page & flitsim_ones(ATS_LEAST_PAGE_SHIFT)) };

    if (frame->invalidated != NO_RECORD || frame->device != flitsim_tlp_get(header, TLP_TARGET) ||
        !flitsim_ats_overlap(page, range))
        return;
    frame->invalidated = record->number;
    frame->itag = (uint8_t)(flitsim_tlp_get(header, TLP_TAG) % ATS_ITAGS);
}

/* A range that is no larger than a page lies within one, which spares the search. */
static void invalidate(struct io_translations *translations, const struct record *record,
                       const struct tlp *tlp)
{
    struct ats_page range = flitsim_ats_unpack(tlp->payload);

    if (translations->shifts & flitsim_ones(range.shift)) {
        for (size_t i = 0; i < translations->frames.count; i++)
            doom(flitsim_ledger_at(&translations->frames, i), range, record, &tlp->header);
        return;
    }
    FOR_EACH_SHIFT(shift, translations->shifts)
    {
        uint64_t frame = flitsim_map_get(&translations->pages, key_of(range.address, shift));

        if (frame != 0)
            doom(flitsim_ledger_find(&translations->frames, frame), range, record, &tlp->header);
    }
}

/* With several traffic classes there is a completion for each, which is not followed. */
static void confirm(struct io_rules *self, const struct record *record,
                    const struct tlp_header *header)
{
    if (flitsim_tlp_get(header, ATS_COMPLETION_COUNT) != 1)
        return;
    for (uint64_t itags = flitsim_tlp_get(header, TLP_DW3); itags != 0; itags &= itags - 1)
        put(self, &self->translations.confirmations,
            itag_key(flitsim_tlp_get(header, TLP_REQUESTER), (uint64_t)__builtin_ctzll(itags)),
            record->number);
}

/* Use */

/* The latest that holds the address, one that may be used before any other; or NULL. */
static const struct io_frame *frame_at(const struct io_translations *translations, uint64_t address)
{
    const struct io_frame *found = NULL;

    FOR_EACH_SHIFT(shift, translations->shifts)
    {
        const struct io_frame *frame =
            flitsim_ledger_find(&translations->frames, key_of(address, shift));

        if (frame != NULL && (found == NULL || end_of(translations, found) != NO_RECORD))
            found = frame;
    }
    return found;
}

static void check_use(struct io_rules *self, const struct record *record,
                      const struct tlp_header *header)
{
    const struct io_frame *frame = frame_at(&self->translations, flitsim_tlp_address(header));
    record_number confirmed = frame != NULL ? end_of(&self->translations, frame) : NO_RECORD;

    if (frame == NULL)
        IO_OMIT(self, IO_OMIT_TRANSLATIONS, record);
    else if (confirmed != NO_RECORD && frame->device == flitsim_tlp_get(header, TLP_REQUESTER))
        flitsim_io_blame(self,
                         IO_BREACH(IO_RULE_STALE, record, { frame->translated, "the translation" },
                                   { frame->invalidated, "its invalidation" },
                                   { confirmed, "the confirmation" }),
                         header, "uses a translation that has been invalidated");
}

/* A prefix may name a process, whose pages are its own; that is not followed. */
void flitsim_io_check_translated(struct io_rules *self, const struct record *record,
                                 const struct tlp *tlp)
{
    const struct tlp_header *header = &tlp->header;

    if (flitsim_tlp_form(header) == FORM_MEMORY) {
        if (flitsim_tlp_get(header, TLP_AT) == AT_TRANSLATED)
            check_use(self, record, header);
    } else if (self->translations.shifts == 0 || tlp->prefix != 0) {
        return;
    } else if (flitsim_is_message(header, MSG_INVALIDATED)) {
        confirm(self, record, header);
    } else if (flitsim_is_message(header, MSG_INVALIDATE) &&
               flitsim_tlp_payload_bytes(header) == ATS_ENTRY_BYTES) {
        invalidate(&self->translations, record, tlp);
    }
}

void flitsim_io_check_cached(struct io_rules *self, const struct record *record, uint64_t address)
{
    const struct io_frame *frame = frame_at(&self->translations, address);

    if (frame != NULL && frame->is_io_only && frame->invalidated == NO_RECORD)
        flitsim_check_violate(
            self->link,
            IO_BREACH(IO_RULE_IO_ONLY, record, { frame->translated, "the translation" }),
            "a D2H Req for line 0x%" PRIx64 ", whose translation allows only CXL.io", address);
}
