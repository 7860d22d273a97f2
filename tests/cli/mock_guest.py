"""A guest for `flitsim serve` that needs no QEMU: its end of the proxy protocol, and as much of an
operating system as finds devices and gives them memory.

Offsets and bits are those of PCIe 5.0 and CXL 2.0, and share nothing with our tables.
"""

import json
import os
import re
import socket
import struct
import time

from support import TIMEOUT_S

RAM_MAP, REPLY, CONFIG_WRITE, CONFIG_READ, BAR_WRITE, BAR_READ, INTERRUPT_FDS, RESET = range(8)

MIB = 1 << 20
WINDOW = 0x4000_0000
ECAM = 0xC000_0000
HOST_BRIDGE = 0xD000_0000
BARS = 0xD010_0000
ONES = (1 << 64) - 1


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "it never came"
        time.sleep(0.001)


class Guest:
    """Takes the place of the next mock_qemu.py that connects."""

    def __init__(self, listener):
        self.process, _ = listener.accept()
        self.process.settimeout(TIMEOUT_S)
        about, fds, _, _ = socket.recv_fds(self.process, 1 << 16, 8)
        about = json.loads(about)
        self.words, self.pid = about["words"], about["pid"]
        self.fds = dict(zip(about["numbers"], fds))
        self.proxy = self.channel("x-pci-proxy-dev")
        self.qtest = self.channel("id=flitsim-irq")
        self.serial = self.channel("id=flitsim-events")
        tables = [os.pread(fd, 4096, 0) for fd in self.fds.values()]
        self.tables = {it[:4].decode(): it for it in tables}
        self.next_address = BARS
        self.last_bus = 0

    def channel(self, mark):
        for word in self.words:
            if mark in word and "fd=" in word:
                channel = socket.socket(fileno=self.fds.pop(int(re.search(r"fd=(\d+)", word)[1])))
                channel.settimeout(TIMEOUT_S)
                return channel
        return None

    def close(self):
        for channel in self.proxy, self.qtest, self.serial, self.process:
            if channel is not None:
                channel.close()
        while self.fds:
            os.close(self.fds.popitem()[1])

    def run(self, statement):
        """In the process that flitsim has started. Returns when that is done, or has ended."""
        self.process.send(statement.encode())
        self.process.recv(16)

    def exit(self, status=0):
        self.run(f"os._exit({status})")
        self.close()

    # The proxy protocol

    def send(self, command, payload=b""):
        self.proxy.sendall(struct.pack("=I4xQ", command, len(payload)) + payload)

    def reply(self):
        command, size, value = struct.unpack("=I4xQQ", self.proxy.recv(24, socket.MSG_WAITALL))
        assert (command, size) == (REPLY, 8)
        return value

    def call(self, command, payload=b""):
        self.send(command, payload)
        return self.reply()

    def read(self, address, size=4):
        return self.call(BAR_READ, struct.pack("=QQI?3x", address, 0, size, True))

    def write(self, address, value, size=4):
        self.call(BAR_WRITE, struct.pack("=QQI?3x", address, value, size, True))

    def interrupt(self):
        """Waits for one, and gives its address and data."""
        line = b""
        while not line.endswith(b"\n"):
            line += self.qtest.recv(1)
        self.qtest.sendall(b"OK\n")
        verb, address, data = line.split()
        assert verb == b"writel"
        return int(address, 16), int(data, 16)

    # Enumeration

    def scan(self, bus=0, numbers=range(32)):
        """Numbers the buses and assigns the BARs. Returns the functions, from the top down."""
        found = []
        for number in numbers:
            function = Function(self, bus, number)
            if self.read(function.config, 2) == 0xFFFF:
                break
            found += [function, *function.configure()]
        return found

    def boot(self):
        """Returns the memory devices, by serial number."""
        self.functions = self.scan()
        devices = [it for it in self.functions if self.read(it.config + 8) >> 8 == 0x050210]
        return {it.serial(): it for it in devices}

    def commit(self, registers, base, size, ways=1, targets=(), index=0):
        """Commits an HDM decoder of the component whose registers are there."""
        count = self.read(registers + 0x1000) >> 24
        entries = [self.read(registers + 0x1004 + 4 * i) for i in range(count)]
        hdm = registers + 0x1000 + next(it >> 20 for it in entries if it & 0xFFFF == 5)
        decoder = hdm + 0x10 + 0x20 * index
        self.write(hdm + 4, 2)
        self.write(decoder + 0x10, 0)
        self.write(decoder, base, 8)
        self.write(decoder + 8, size, 8)
        self.write(decoder + 0x14, int.from_bytes(bytes(targets), "little"))
        self.write(decoder + 0x10, 1 << 12 | 1 << 9 | (ways.bit_length() - 1) << 4)
        assert self.read(decoder + 0x10) >> 10 & 1

    def map(self, *devices, base=WINDOW):
        """Interleaves 256 MiB of each. They are on root ports, or all on one switch."""
        size = 256 * MIB * len(devices)
        for device in devices:
            self.commit(device.bar, base, size, len(devices))
            self.write(device.dvsec(0) + 0x0C, 4, 2)
        ports = [it.parent for it in devices]
        while ports[0].parent is not None:
            switch = ports[0].parent
            self.commit(switch.bar, base, size, len(ports), [it.port_number() for it in ports])
            ports = [switch.parent]
        self.commit(HOST_BRIDGE, base, size, len(ports), [it.port_number() for it in ports])


class Function:
    def __init__(self, guest, bus, number):
        self.guest = guest
        self.bus = bus
        self.name = f"{bus:02x}:{number:02x}.0"
        self.config = ECAM + (bus << 20 | number << 15)
        self.parent = self.bar = None

    def configure(self):
        guest, below = self.guest, []
        self.bar = guest.next_address
        guest.next_address += MIB
        guest.write(self.config + 0x10, self.bar, 8)
        if guest.read(self.config + 0x0E, 1) & 0x7F == 1:
            guest.last_bus += 1
            secondary, base = guest.last_bus, guest.next_address
            guest.write(self.config + 0x18, self.bus | secondary << 8 | 0xFF << 16)
            below = guest.scan(secondary)
            guest.write(self.config + 0x1A, guest.last_bus, 1)
            guest.write(self.config + 0x24, base >> 16 | (guest.next_address - MIB) & 0xFFF0_0000)
            for function in below:
                function.parent = function.parent or self
        guest.write(self.config + 4, 6, 2)
        return below

    def capability(self, wanted):
        offset = self.guest.read(self.config + 0x34, 1)
        while self.guest.read(self.config + offset, 1) != wanted:
            offset = self.guest.read(self.config + offset + 1, 1)
            assert offset != 0
        return self.config + offset

    def extended(self, wanted):
        offset = 0x100
        while offset != 0:
            header = self.guest.read(self.config + offset)
            if header & 0xFFFF == wanted:
                yield self.config + offset
            offset = header >> 20

    def dvsec(self, wanted):
        return next(it for it in self.extended(0x23) if self.guest.read(it + 8, 2) == wanted)

    def serial(self):
        return self.guest.read(next(self.extended(3)) + 4, 8)

    def port_number(self):
        return self.guest.read(self.capability(0x10) + 0x0F, 1)

    def aim(self, vector, address, data):
        msix = self.capability(0x11)
        entry = self.bar + (self.guest.read(msix + 4) & ~7) + 16 * vector
        self.guest.write(entry, address, 8)
        self.guest.write(entry + 8, data, 8)
        self.guest.write(msix + 2, 0x8000, 2)

    def mailbox(self):
        locator = self.dvsec(8)
        blocks = [self.guest.read(locator + 0x0C + 8 * i) for i in range(2)]
        array = self.bar + next(it & ~0xFFFF for it in blocks if it >> 8 & 0xFF == 3)
        entries = [self.guest.read(array + 16 * i, 8) for i in (1, 2, 3)]
        return array + next(it >> 32 for it in entries if it & 0xFFFF == 2)

    def command(self, opcode, payload=b"", control=0):
        """Returns the code and the output."""
        guest, mailbox = self.guest, self.mailbox()
        for at in range(0, len(payload), 8):
            guest.write(mailbox + 0x20 + at, int.from_bytes(payload[at:at + 8], "little"), 8)
        guest.write(mailbox + 8, opcode | len(payload) << 16, 8)
        guest.write(mailbox + 4, 1 | control)
        wait_for(lambda: not guest.read(mailbox + 4) & 1)
        length = guest.read(mailbox + 8, 8) >> 16 & 0x1F_FFFF
        words = [guest.read(mailbox + 0x20 + at, 8) for at in range(0, length, 8)]
        return guest.read(mailbox + 0x14, 2), struct.pack(f"<{len(words)}Q", *words)[:length]
