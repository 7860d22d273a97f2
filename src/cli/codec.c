/* flitsim decode and flitsim encode: between a packet's bytes and its fields. */
#include <stdio.h>
#include <string.h>

#include "base/hex.h"
#include "base/text.h"
#include "cli/cli.h"
#include "report/packet.h"

#define KINDS_HELP                                                                  \
    "KIND is flit-down (host to device), flit-up (device to host), flit-data\n"     \
    "(an all-data flit, which has no header), tlp or dllp (packets of CXL.io and\n" \
    "PCIe), almp (a packet of the ARB/MUX) or genz (an explicit Gen-Z packet).\n"

/* Values wider than this are bytes, which have no meaning to line up. */
#define VALUE_COLUMNS 14

static enum flitsim_status packet_from_hex(struct coding *job, const char *const *words,
                                           size_t count, flitsim_error **err)
{
    struct text hex = { 0 };
    enum flitsim_status status = FLITSIM_ERR_MEMORY;

    for (size_t i = 0; i < count; i++)
        flitsim_text_printf(&hex, "%s ", words[i]);
    if (hex.failed) {
        flitsim_error_set_memory(err);
    } else {
        status = flitsim_hex_parse(flitsim_text_string(&hex), job->packet.bytes, MOST_PACKET_BYTES,
                                   &job->packet.size_bytes, err);
    }
    flitsim_text_free(&hex);
    return status;
}

typedef enum flitsim_status make_packet_fn(struct coding *job, const char *const *words,
                                           size_t count, flitsim_error **err);

/* All that the two commands share. An encoded packet is decoded too, to see what it holds. */
static enum flitsim_status do_job(struct coding *job, const struct arguments *arguments,
                                  make_packet_fn *make_packet, flitsim_error **err)
{
    TRY(flitsim_codec_find(arguments->operands[0], &job->codec, err));
    TRY(make_packet(job, (const char *const *)arguments->operands + 1, arguments->operand_count - 1,
                    err));
    TRY(flitsim_coding_decode(job, err));

    /* After a bad CRC, a broken rule is no news. */
    if (job->decoded.crc_ok && job->decoded.broken_rule != NULL)
        fprintf(stderr, "flitsim: warning: this breaks a rule: %s\n", job->decoded.broken_rule);

    struct json_object *result = flitsim_coding_json(job);
    enum flitsim_status status = cli_write_json(arguments, result, err);

    json_object_put(result);
    return status;
}

/* The fields of one message share all of their names but the end. */
static bool are_apart(const char *name, const char *next)
{
    const char *dot = strrchr(name, '.');

    if (dot == NULL)
        return strchr(next, '.') != NULL;
    return strncmp(name, next, (size_t)(dot - name) + 1) != 0;
}

static void print_fields(const struct decoded *decoded)
{
    size_t width = 0;

    for (size_t i = 0; i < decoded->field_count; i++)
        width = max_u64(width, strlen(decoded->fields[i].name));
    for (size_t i = 0; i < decoded->field_count; i++) {
        const struct decoded_field *field = &decoded->fields[i];

        if (i > 0 && are_apart(field[-1].name, field->name))
            putchar('\n');
        printf("%-*s  ", (int)width, field->name);
        if (field->meaning[0] == '\0')
            puts(field->value);
        else
            printf("%-*s  %s\n", VALUE_COLUMNS, field->value, field->meaning);
    }
}

static enum flitsim_status print_packet(const struct coding *job, flitsim_error **err)
{
    struct text drawing = { 0 };

    if (job->codec->draw != NULL)
        job->codec->draw(job->codec->variant, &job->packet, &drawing);

    bool failed = drawing.failed;

    if (!failed) {
        printf("%s%s", flitsim_text_string(&drawing), drawing.length > 0 ? "\n" : "");
        print_fields(&job->decoded);
    }
    flitsim_text_free(&drawing);
    return failed ? flitsim_fail_memory(err) : FLITSIM_OK;
}

static enum exit_status run_decode(const struct arguments *arguments)
{
    struct coding job = { 0 };
    flitsim_error *error = NULL;
    enum flitsim_status status = do_job(&job, arguments, packet_from_hex, &error);

    if (status == FLITSIM_OK && !cli_json_only(arguments))
        status = print_packet(&job, &error);
    if (status != FLITSIM_OK)
        return cli_report_error(status, error);
    return job.decoded.crc_ok ? EXIT_WELL : EXIT_CHECK_FAILED;
}

static enum exit_status run_encode(const struct arguments *arguments)
{
    struct coding job = { 0 };
    flitsim_error *error = NULL;
    enum flitsim_status status = do_job(&job, arguments, flitsim_coding_encode, &error);
    char hex[2 * MOST_PACKET_BYTES + 1];

    if (status != FLITSIM_OK)
        return cli_report_error(status, error);
    if (!job.decoded.crc_ok) {
        fprintf(stderr, "flitsim: warning: the %s given is wrong; leave it out to have it set\n",
                job.codec->checks);
    }
    flitsim_hex_format(job.packet.bytes, job.packet.size_bytes, hex);
    if (!cli_json_only(arguments))
        puts(hex);
    return EXIT_WELL;
}

const struct command cli_decode_command = {
    .name = "decode",
    .operands = "KIND HEX",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = TAKES(OPTION_JSON),
    .summary = "draw a flit, or show the fields of a packet",
    .details = KINDS_HELP
    "\n"
    "HEX is in wire order: a flit's 66 bytes, or 68 with the protocol ID; a TLP, alone or\n"
    "with its sequence number or STP token and its LCRC; a DLLP's 6 bytes; an ALMP's 4;\n"
    "or a Gen-Z packet's 16 to 504. It may hold spaces, colons, commas and 0x. What has a\n"
    "bad CRC is still decoded, with exit status 1.",
    .examples = "flitsim decode tlp 0000 04000001 0000000f 01000000 4fa62aff\n"
                "flitsim decode genz 81000830 00032000 c0923028 00903189\n",
    .run = run_decode,
};

const struct command cli_encode_command = {
    .name = "encode",
    .operands = "KIND FIELD=VALUE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = TAKES(OPTION_JSON),
    .summary = "make a flit or a packet from its fields, in hex",
    .details = KINDS_HELP
    "\n"
    "FIELD is a name that decode prints. VALUE is decimal, 0x and hex, or a name such as\n"
    "MemRd. What is not given is 0, but CRCs are set.\n"
    "\n"
    "In a flit, Slot0.M2SReq0.Tag may be just Tag if slot 0 or the whole flit has only one.\n"
    "Slot0 starts as H5 down and H3 up, the other slots as G4, and Valid is set.\n"
    "\n"
    "In a TLP, kind (MRd, CplD, RESETPREP), or Fmt and Type, decide which fields there are.\n"
    "payload is bytes, Length and the byte enables are set, and Seq adds an LCRC.\n"
    "\n"
    "In a Gen-Z packet, OCL and OpCode, or kind for both, decide which fields there are.\n"
    "payload and NextHdr are bytes, Mask is always hex, and LEN and PadCNT are set.",
    .examples = "flitsim encode flit-down Opcode=MemRd Tag=7 Addr=0x80\n"
                "flitsim encode flit-up Type=control LLCTRL=RETRY SubType=RETRY.Req ESeq=5\n"
                "flitsim encode tlp kind=MWr Addr=0xfdaff040 payload=12345678 Seq=1\n"
                "flitsim encode dllp Type=InitFC1-P HdrFC=32 DataFC=256\n"
                "flitsim encode almp vLSM=cachemem Request=1 State=Active\n"
                "flitsim encode genz kind=Core64Write SCID=1 DCID=2 Addr=0x2000 payload=deadbeef\n",
    .run = run_encode,
};
