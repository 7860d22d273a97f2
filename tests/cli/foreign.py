"""Captures as other people make them: pcapng without our notes, and the logs of RTL simulations."""

import struct
from collections import namedtuple

import captures

# `data` has 68 bytes with the protocol ID, or 66.
Flit = namedtuple("Flit", "link way time_ns data")

CACHEMEM = b"\x55\x55"
SECTION, INTERFACE, SIMPLE_PACKET, PACKET = 0x0A0D0D0A, 1, 3, 6
COMMENT, NAME, FLAGS, RESOLUTION, OFFSET = 1, 2, 2, 9, 14


def flits_of(capture):
    """The CXL flits of one of our captures, given as bytes."""
    return [Flit(*packet.interface.split(), packet.time_ns, packet.data)
            for packet in captures.read(capture).packets if len(packet.data) == 68]


def link_layer(flits):
    """What a probe above the ARB/MUX sees: CXL.cache and CXL.mem, without protocol IDs."""
    return [flit._replace(data=flit.data[2:]) for flit in flits
            if any(byte in b"\x55\x87" for byte in flit.data[:2])]


def crc_of(payload):
    """By long division with 1F053h, bit 0 of byte 0 being the lowest power (CXL 2.0 4.2.8.7)."""
    rest = int.from_bytes(payload, "little") << 16
    while rest >> 16:
        rest ^= 0x1F053 << rest.bit_length() - 17
    return rest.to_bytes(2, "little")


def sealed(payload):
    payload = payload.ljust(64, b"\0")
    return payload + crc_of(payload)


def text(flits, form="{time_ns}ns {link} {way} {hex}"):
    """`form` may also have {reversed}, {time_ps}, and {tx}, which is "tx" or "rx"."""
    return "".join(
        form.format(**flit._asdict(), hex=flit.data.hex(), reversed=flit.data[::-1].hex(),
                    time_ps=1000 * flit.time_ns, tx="tx" if flit.way == "down" else "rx") + "\n"
        for flit in flits)


class Writer:
    """Makes the blocks of pcapng in one byte order."""

    def __init__(self, order="<"):
        self.order = order

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def block(self, kind, body, options=()):
        body += bytes(-len(body) % 4)
        for code, value in options:
            body += self.pack("HH", code, len(value)) + value + bytes(-len(value) % 4)
        size = self.pack("I", len(body) + 12)
        return self.pack("I", kind) + size + body + size

    def section(self, *options, version=1):
        return self.block(SECTION, self.pack("IHHq", 0x1A2B3C4D, version, 0, -1), options)

    def interface(self, *options, link_type=captures.CXL, snap=0):
        return self.block(INTERFACE, self.pack("HHI", link_type, 0, snap), options)

    def packet(self, index, ticks, data, *options, size=None):
        head = self.pack("5I", index, ticks >> 32, ticks % 2**32, len(data), size or len(data))
        return self.block(PACKET, head + data, options)

    def capture(self, flits, resolution=9, ticks=lambda time_ns: time_ns, name="{} {}"):
        ends = list(dict.fromkeys(flit[:2] for flit in flits))
        return b"".join([
            self.section(),
            *(self.interface((NAME, name.format(*end).encode()), (RESOLUTION, bytes([resolution])))
              for end in ends),
            *(self.packet(ends.index(flit[:2]), ticks(flit.time_ns), flit.data) for flit in flits),
        ])
