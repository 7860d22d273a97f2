"""Boots the guests in $GUESTS under `flitsim serve`, and types into their shells."""

import json
import os
import re
import select
import shlex
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from support import FLITSIM, ROOT, TIMEOUT_S, CommandTest, parse_json

GUESTS = Path(os.environ.get("GUESTS", ROOT / "build" / "guest")).resolve()
EXAMPLES = ROOT / "examples" / "linux"
MIB = 1 << 20

# A warning or error about what flitsim gives the kernel, and not about the emulated processor.
COMPLAINT = re.compile(r".*(?:cxl|CXL|pci|PCI|acpi|\] ACPI|dax|mem\d|region|nd_|nvdimm|WARNING).*")


def needs_guest(series):
    is_there = shutil.which("qemu-system-x86_64") and (GUESTS / series / "boot").exists()
    return unittest.skipUnless(
        is_there or os.environ.get("CI"), f"no QEMU or no Linux {series}; run `make linux-guests`"
    )


class Guest:
    """A shell, at the other end of two descriptors."""

    def __init__(self, server, screen, keyboard):
        self.server = server
        self.screen = screen
        self.keyboard = keyboard
        self.seen = ""
        self.unread = 0

    def expect(self, pattern):
        deadline = time.monotonic() + TIMEOUT_S
        while not (match := re.compile(pattern, re.DOTALL).search(self.seen, self.unread)):
            if self.server.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"the guest never said {pattern!r}, but:\n{self.seen}")
            if select.select([self.screen], [], [], 1)[0]:
                self.seen += os.read(self.screen, 65536).decode("latin-1").replace("\r", "")
        self.unread = match.end()
        return match

    def type(self, line):
        self.expect("guest# ")
        os.write(self.keyboard, f"{line}\n".encode())

    def run(self, command):
        """The output of a command, which must succeed."""
        self.type(f'echo "<$$>"; {command}; echo "<$?>"')
        output, status = self.expect(r"<\d+>\n(.*?)<(\d+)>\n").groups()
        if status != "0":
            raise AssertionError(f"{command} gave status {status}:\n{self.seen}")
        return output

    def wait_until(self, command):
        return self.run(f"until {command}; do sleep 0.2; done")

    def json(self, command):
        """By way of a file, since a terminal gets sizes in words."""
        self.run(f"{command} >/tmp/json")
        return json.loads(self.run("cat /tmp/json"))

    def memdevs(self):
        """By serial number, since Linux numbers them in the order in which they answer."""
        return {it["serial"]: it for it in self.json("cxl list -M")}

    def load(self, device, offset, length):
        return bytes.fromhex(self.run(f"dax read {device} {offset} {length} | xxd -p"))

    def complaints(self):
        return COMPLAINT.findall(self.run("dmesg -r | grep '^<[0-4]>' | cat"))


class LinuxTest(CommandTest):
    def serve(self, scenario, hosts, series, *options):
        """Returns a guest for each host. One alone has flitsim's own input and output."""
        command = [FLITSIM, "serve", scenario, "--json", "result.json", *options]
        boot = shlex.quote(str(GUESTS / series / "boot"))
        for host in hosts:
            console = f"env CONSOLE=pipe:{host} " if len(hosts) > 1 else ""
            command += ["--host", host, "--qemu", console + boot]
        ends = [(self.fifo(f"{host}.out"), self.fifo(f"{host}.in")) for host in hosts]
        self.server = subprocess.Popen(
            command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.addCleanup(self.stop)
        if len(hosts) == 1:
            ends = [(self.server.stdout.fileno(), self.server.stdin.fileno())]
        return [Guest(self.server, *pair) for pair in ends]

    def fifo(self, name):
        os.mkfifo(self.folder / name)
        descriptor = os.open(self.folder / name, os.O_RDWR)
        self.addCleanup(os.close, descriptor)
        return descriptor

    def stop(self):
        self.server.terminate()
        with self.server:
            pass

    def power_off(self, *guests):
        """Returns the result, once the kernels have no complaints and the run has passed."""
        for guest in guests:
            self.assertEqual(guest.complaints(), [])
            guest.type("exit")
        printed, _ = self.server.communicate(timeout=TIMEOUT_S)
        self.assertEqual(self.server.returncode, 0, printed.decode("latin-1"))
        return parse_json((self.folder / "result.json").read_text(encoding="utf-8"))
