"""Builds flits of 66 bytes from the figures of CXL 2.0 section 4.2, with none of the product.

Each builder gives a list of (direction, bytes), so that a conversation is a sum of them.
"""

from foreign import sealed

EMPTY_SLOTS = 1 << 8 | 1 << 11 | 1 << 14  # G1 in slots 1 to 3
WHOLE_LINE, ENABLES = 1 << 4, 1 << 3
GO = {"S": 1, "E": 2, "I": 3, "Err": 4, "M": 6}
OPCODES = {
    "MemInv": 0, "MemRd": 1, "MemRdFwd": 3, "MemSpecRd": 8, "Cmp": 0, "Cmp-S": 1, "Cmp-E": 2,
    "RdCurr": 1, "RdOwn": 2, "RdShared": 3, "RdOwnNoData": 5, "CleanEvictNoData": 0xB,
    "DirtyEvict": 0xA, "WrInv": 0xE, "SnpData": 1, "SnpInv": 2, "SnpCur": 3,
    "RspSHitSE": 1, "RspIHitI": 4, "RspIHitSE": 5, "RspIFwdM": 0xF,
    "WritePull": 1, "GO_WritePull": 5,
}


def code(opcode):
    return OPCODES.get(opcode, opcode)


def flit(way, slot0, rest=b""):
    return [(way, sealed(slot0.to_bytes(16, "little") + rest))]


def damaged(flits):
    return [(way, data[:40] + bytes([data[40] ^ 4]) + data[41:]) for way, data in flits]


# The link layer

def control(way, kind, payload=0, header=0):
    return flit(way, 1 | header | kind << 32 | payload << 64)


def init_param(way, wrap=63):
    return control(way, 0x8C, 2 | wrap << 24)


def credits(way, field):
    """The same code in all three fields: 7 is 64 of CXL.cache, and 0xF 64 of CXL.mem."""
    return control(way, 0x00, header=field * 0x111 << 20)


def acks(way, count):
    return control(way, 0x10, count & 0xF7, header=(count >> 3 & 1) << 2)


def retry_req(way, eseq, num_retry=0, frames=5):
    return frames * control(way, 0x31) + control(way, 0x11, eseq | num_retry << 16)


def retry_ack(way, eseq):
    return 5 * control(way, 0x31) + control(way, 0x21, eseq << 16)


# Three flits each way, and 64 credits for each channel.
START = [each for make in (init_param, lambda way: credits(way, 7), lambda way: credits(way, 0xF))
         for way in ("down", "up") for each in make(way)]


# Messages. Each is alone in slot 0.

def message(way, slot_format, lsb, bits):
    return flit(way, slot_format << 5 | EMPTY_SLOTS | (1 | bits) << lsb)


def with_data(way, slot_format, bits, data, enables=None):
    """Data of 32 or 64 bytes; of more than three chunks the rest rolls over."""
    header = slot_format << 5 | (1 | bits) << 32
    if len(data) == 32:
        return flit(way, header | 1 << 14, data)
    if enables is None:
        return flit(way, header | WHOLE_LINE, data[:48]) + flit(way, 1 << 11 | 1 << 14, data[48:])
    return (flit(way, header | WHOLE_LINE | ENABLES, data[:48])
            + flit(way, 1 << 14, data[48:] + enables.to_bytes(8, "little")))


def m2s(opcode, tag, address, snoop=0, meta=None, ld=0):
    fields = code(opcode) << 1 | snoop << 5 | (3 << 8 if meta is None else meta << 10)
    return message("down", 5, 32, fields | tag << 12 | address >> 5 << 28 | ld << 77)


def mem_write(tag, address, data, enables=None, poison=0):
    opcode = 1 if enables is None else 2
    return with_data("down", 4, opcode << 1 | tag << 12 | address >> 6 << 28 | poison << 74, data,
                     enables)


def ndr(tag, opcode="Cmp", ld=0):
    return message("up", 0, 89, code(opcode) << 1 | 3 << 4 | tag << 8 | ld << 24)


def drs(tag, data=bytes(64), poison=0, ld=0):
    return with_data("up", 3, 3 << 4 | tag << 8 | poison << 24 | ld << 25, data)


def request(opcode, cqid, address):
    return message("up", 1, 32, code(opcode) << 1 | cqid << 6 | address >> 6 << 26)


def go(state, cqid):
    return message("down", 0, 96, 4 << 1 | GO[state] << 5 | cqid << 19)


def pull(opcode, cqid, uqid):
    return message("down", 0, 96, code(opcode) << 1 | uqid << 5 | cqid << 19)


def h2d_data(cqid, data=bytes(64)):
    return with_data("down", 1, cqid << 1, data)


def snoop(opcode, uqid, address):
    return message("down", 0, 32, code(opcode) << 1 | address >> 6 << 4 | uqid << 50)


def answer(opcode, uqid):
    return message("up", 0, 49, code(opcode) << 1 | uqid << 6)


def d2h_data(uqid, bogus=0):
    return with_data("up", 0, uqid << 1 | bogus << 14, bytes(64))
