"""Reads and writes pcapng for the tests, from its specification and with none of the product."""

import struct
from collections import namedtuple

CXL, PCIE, GENZ = 147, 148, 149

Interface = namedtuple("Interface", "type name notes")
Packet = namedtuple("Packet", "interface time_ns data size notes")
Capture = namedtuple("Capture", "notes interfaces packets ends")


def options_in(data):
    options = {}
    while data:
        code, size = struct.unpack_from("<HH", data)
        options[code] = data[4:4 + size]
        data = data[4 + size + -size % 4:]
    return options


def notes_in(text):
    return dict(word.split("=") for word in text.decode().split())


def blocks_in(data):
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        assert size % 4 == 0 and data[at + size - 4:at + size] == data[at + 4:at + 8]
        yield kind, data[at + 8:at + size - 4]
        at += size


def read(data):
    """A packet's `interface` is its name, by which `ends` goes too."""
    capture = Capture({}, [], [], {})
    for kind, body in blocks_in(data):
        if kind == 0x0A0D0D0A:
            assert body[:8] == bytes.fromhex("4d3c2b1a01000000")
            capture.notes.update(notes_in(options_in(body[16:])[1]))
        elif kind == 1:
            options = options_in(body[8:])
            assert options[9] == b"\x09"
            capture.interfaces.append(Interface(body[0], options[2].decode(), notes_in(options[3])))
        elif kind == 6:
            index, high, low, kept, size = struct.unpack_from("<5I", body)
            notes = notes_in(options_in(body[20 + kept + -kept % 4:]).get(1, b""))
            name = capture.interfaces[index].name
            capture.packets.append(Packet(name, high << 32 | low, body[20:20 + kept], size, notes))
        else:
            assert kind == 5
            name = capture.interfaces[struct.unpack_from("<I", body)[0]].name
            capture.ends[name] = notes_in(options_in(body[12:])[1])["end"]
    return capture


def block(kind, body):
    body += bytes(-len(body) % 4)
    size = struct.pack("<I", len(body) + 12)
    return struct.pack("<I", kind) + size + body + size


def bare(link_types, packets):
    """A capture with no names or notes, of packets that are each (interface number, bytes)."""
    return b"".join([
        block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1)),
        *(block(1, struct.pack("<HHI", link_type, 0, 0)) for link_type in link_types),
        *(block(6, struct.pack("<5I", index, 0, 0, len(data), len(data)) + data)
          for index, data in packets),
    ])


def write(capture):
    """The inverse of read(), so that a capture can be edited. Notes may be empty."""

    def option(code, value):
        return struct.pack("<HH", code, len(value)) + value + bytes(-len(value) % 4)

    def noted(code, notes):
        text = " ".join(f"{key}={value}" for key, value in notes.items())
        return option(code, text.encode()) if notes else b""

    def packet_block(packet):
        head = struct.pack("<5I", numbers[packet.interface], *divmod(packet.time_ns, 2**32),
                           len(packet.data), packet.size)
        return block(6, head + packet.data + bytes(-len(packet.data) % 4) + noted(1, packet.notes))

    numbers = {interface.name: number for number, interface in enumerate(capture.interfaces)}
    return b"".join([
        block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1) + noted(1, capture.notes)),
        *(block(1, struct.pack("<HHI", it.type, 0, 0) + option(2, it.name.encode())
                + option(9, b"\x09") + noted(3, it.notes)) for it in capture.interfaces),
        *map(packet_block, capture.packets),
        *(block(5, struct.pack("<3I", numbers[name], 0, 0) + noted(1, {"end": end}))
          for name, end in capture.ends.items()),
    ])


def without_notes(capture):
    """As anyone else would have captured the same traffic."""
    return Capture({}, [it._replace(notes={}) for it in capture.interfaces],
                   [it._replace(notes={}) for it in capture.packets], {})
