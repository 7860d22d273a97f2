/* flitsim decode and flitsim encode: between a packet's bytes and its fields. */
#include <stdio.h>
#include <string.h>

#include "base/hex.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cxl/wire/flit_codec.h"
#include "cxl/wire/io_codec.h"
#include "genz/wire/packet_codec.h"

static const struct codec codecs[] = {
    { "flit-down", FLIT_DOWN, flitsim_flit_decode, flitsim_flit_encode, "CRC", flitsim_flit_draw },
    { "flit-up", FLIT_UP, flitsim_flit_decode, flitsim_flit_encode, "CRC", flitsim_flit_draw },
    { "flit-data", FLIT_ALL_DATA, flitsim_flit_decode, flitsim_flit_encode, "CRC",
      flitsim_flit_draw },
    { "tlp", 0, flitsim_tlp_decode, flitsim_tlp_encode, "ECRC or LCRC", NULL },
    { "dllp", 0, flitsim_dllp_decode, flitsim_dllp_encode, "CRC", NULL },
    { "almp", 0, flitsim_almp_decode, flitsim_almp_encode, "copy", NULL },
    { "genz", 0, flitsim_genz_decode, flitsim_genz_encode, "LEN, PCRC or ECRC", NULL },
};

#define KINDS_HELP                                                                  \
    "KIND is flit-down (host to device), flit-up (device to host), flit-data\n"     \
    "(an all-data flit, which has no header), tlp or dllp (packets of CXL.io and\n" \
    "PCIe), almp (a packet of the ARB/MUX) or genz (an explicit Gen-Z packet).\n"

/* Values wider than this are bytes, which have no meaning to line up. */
#define VALUE_COLUMNS 14

struct job {
    const struct codec *codec;
    struct packet packet;
    struct decoded decoded;
};

const char *cli_codec_kind(size_t index)
{
    return index < COUNT_OF(codecs) ? codecs[index].kind : NULL;
}

static enum flitsim_status find_codec(const char *kind, const struct codec **found,
                                      flitsim_error **err)
{
    struct text kinds = { 0 };

    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        *found = &codecs[i];
        if (flitsim_same_word(kind, codecs[i].kind))
            return FLITSIM_OK;
    }
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        flitsim_text_printf(&kinds, "%s%s", i == 0 ? "" : ", ", codecs[i].kind);
    flitsim_error_set(err, NOWHERE, "unknown kind '%s'; use one of %s", kind,
                      flitsim_text_string(&kinds));
    flitsim_text_free(&kinds);
    return FLITSIM_ERR_USAGE;
}

static enum flitsim_status packet_from_hex(struct job *job, char **words, size_t count,
                                           flitsim_error **err)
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

/* Cuts each word at its '='. */
static enum flitsim_status packet_from_fields(struct job *job, char **words, size_t count,
                                              flitsim_error **err)
{
    struct assignment assignments[MOST_FIELDS];

    if (count > MOST_FIELDS) {
        return flitsim_fail(err, FLITSIM_ERR_USAGE, NOWHERE,
                            "found %zu fields; no packet has more than %u", count, MOST_FIELDS);
    }
    for (size_t i = 0; i < count; i++) {
        char *equals = strchr(words[i], '=');

        if (equals == NULL || equals == words[i]) {
            return flitsim_fail(err, FLITSIM_ERR_USAGE, NOWHERE,
                                "'%s' is not FIELD=VALUE; write, for example, Tag=0x12", words[i]);
        }
        *equals = '\0';
        assignments[i] = (struct assignment){ words[i], equals + 1 };
    }
    return job->codec->encode(job->codec->variant, assignments, count, &job->packet, err);
}

/* NULL when memory has run out. */
static struct json_object *job_as_json(const struct job *job)
{
    const struct decoded *decoded = &job->decoded;
    bool failed = false;
    struct json_node root = flitsim_json_root(&failed);
    char hex[2 * MOST_PACKET_BYTES + 1];

    flitsim_hex_format(job->packet.bytes, job->packet.size_bytes, hex);
    flitsim_json_string(root, "kind", job->codec->kind);
    flitsim_json_string(root, "hex", hex);
    flitsim_json_bool(root, "crc_ok", decoded->crc_ok);

    struct json_node fields = flitsim_json_object(root, "fields");
    for (size_t i = 0; i < decoded->field_count; i++)
        flitsim_json_string(fields, decoded->fields[i].name, decoded->fields[i].value);
    return flitsim_json_finish(root);
}

typedef enum flitsim_status make_packet_fn(struct job *job, char **words, size_t count,
                                           flitsim_error **err);

/* All that the two commands share. An encoded packet is decoded too, to see what it holds. */
static enum flitsim_status do_job(struct job *job, const struct arguments *arguments,
                                  make_packet_fn *make_packet, flitsim_error **err)
{
    TRY(find_codec(arguments->operands[0], &job->codec, err));
    TRY(make_packet(job, arguments->operands + 1, arguments->operand_count - 1, err));
    TRY(job->codec->decode(job->codec->variant, &job->packet, &job->decoded, err));

    /* After a bad CRC, a broken rule is no news. */
    if (job->decoded.crc_ok && job->decoded.broken_rule != NULL)
        fprintf(stderr, "flitsim: warning: this breaks a rule: %s\n", job->decoded.broken_rule);

    struct json_object *result = job_as_json(job);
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

static enum flitsim_status print_packet(const struct job *job, flitsim_error **err)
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
    struct job job = { 0 };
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
    struct job job = { 0 };
    flitsim_error *error = NULL;
    enum flitsim_status status = do_job(&job, arguments, packet_from_fields, &error);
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
