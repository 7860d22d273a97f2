/* What the writer and the reader of captures share. docs/captures.md describes the format, and the
 * IETF's draft-ietf-opsawg-pcapng describes pcapng. */
#ifndef FLITSIM_CHECK_CAPTURE_FORMAT_H
#define FLITSIM_CHECK_CAPTURE_FORMAT_H

/* It rises only if a reader of the one before would misread a capture. */
#define CAPTURE_VERSION 1U

/* USER0 to USER2, which are for private use. */
enum capture_link_type {
    LINK_TYPE_CXL = 147,
    LINK_TYPE_PCIE = 148,
    LINK_TYPE_GENZ = 149,
};

#define PCAPNG_BYTE_ORDER 0x1A2B3C4DU
#define PCAPNG_MAJOR_VERSION 1U

enum pcapng_block {
    PCAPNG_INTERFACE = 1,
    PCAPNG_SIMPLE_PACKET = 3,
    PCAPNG_STATISTICS = 5,
    PCAPNG_PACKET = 6,
    PCAPNG_SECTION = 0x0A0D0D0A,
};

enum pcapng_option {
    PCAPNG_END_OF_OPTIONS = 0,
    PCAPNG_COMMENT = 1,

    PCAPNG_SHB_APPLICATION = 4,

    PCAPNG_IF_NAME = 2,
    PCAPNG_IF_DESCRIPTION = 3,
    PCAPNG_IF_RESOLUTION = 9,
    PCAPNG_IF_TIME_OFFSET = 14,

    PCAPNG_PACKET_FLAGS = 2,
};

#endif
