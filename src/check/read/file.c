/* Tells a capture's format by its first bytes, and reads it. */
#include "check/read/readers.h"

#define MAGIC_BYTES 4U
#define NOT_PCAPNG                                                                             \
    "the capture is pcap, which has no directions; save it as pcapng, or print a file of one " \
    "direction with: tshark -r FILE -T fields -e frame.time_epoch -e data | sed 's/\\t/s down /'"
#define NOT_UTF8 "the capture is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"

/* The first that matches counts. */
static const struct capture_kind {
    const char *magic;
    const char *refusal;
    capture_reader *read;
    const char *format;
    const char *unit;
} kinds[] = {
    { "\n\r\r\n", NULL, flitsim_read_pcapng, "pcapng", "packet" },
    { "\xD4\xC3\xB2\xA1", .refusal = NOT_PCAPNG },
    { "\xA1\xB2\xC3\xD4", .refusal = NOT_PCAPNG },
    { "\x4D\x3C\xB2\xA1", .refusal = NOT_PCAPNG },
    { "\xA1\xB2\x3C\x4D", .refusal = NOT_PCAPNG },
    { "\xFF\xFE", .refusal = NOT_UTF8 },
    { "\xFE\xFF", .refusal = NOT_UTF8 },
    { "", NULL, flitsim_read_hex_flits, "text", "line" },
};

static enum flitsim_status require_substance(const struct checker *checker, flitsim_error **err)
{
    const struct tally *reason = checker->findings.omitted;
    bool has_records = false;

    for (const struct capture_link *link = checker->links; link != NULL; link = link->next) {
        if (link->link.checked != NULL || checker->findings.violation_count > 0 ||
            checker->findings.has_unreadable)
            return FLITSIM_OK;
        has_records |= link->total[DOWN] + link->total[UP] > 0;
        reason = reason != NULL ? reason : link->link.omitted;
    }
    return flitsim_fail(err, FLITSIM_ERR_TRACE, (struct location){ .file = checker->file },
                        "the capture holds %s%s%s",
                        has_records || reason != NULL ? "nothing that could be checked"
                                                      : "no packets, so nothing was checked",
                        reason != NULL ? ". Left out: " : "",
                        reason != NULL ? reason->rule->description : "");
}

enum flitsim_status flitsim_check_file(struct checker *checker, const char *path,
                                       flitsim_error **err)
{
    const struct capture_kind *kind = kinds;
    struct stream stream;

    TRY(flitsim_stream_open(&stream, &checker->arena, path, "capture", NOWHERE, NULL, err));
    TRY(flitsim_stream_want(&stream, MAGIC_BYTES, err));
    while (memcmp(stream.next, kind->magic, strlen(kind->magic)) != 0)
        kind++;
    if (kind->read == NULL)
        return flitsim_stream_fail(err, &stream, "%s", kind->refusal);
    checker->file = stream.name;
    checker->format = kind->format;
    checker->unit = kind->unit;
    TRY(kind->read(checker, &stream, err));
    flitsim_checker_end_section(checker);
    if (checker->findings.lacks_memory)
        return flitsim_fail_memory(err);
    return require_substance(checker, err);
}
