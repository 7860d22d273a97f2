"""How flitsim serve starts and ends QEMU, the tables that it gives it, and what it refuses."""

import fcntl
import os
import pty
import random
import shutil
import signal
import struct
import subprocess
import termios
import unittest

import mock_guest as wire
from mock_guest import ECAM, HOST_BRIDGE, MIB, ONES, WINDOW, wait_for
from serving import ServeTest, direct, is_running, mixed, pair, pool
from support import SANITIZED, TIMEOUT_S, CommandTest, rack, star, traffic


class Qemu(ServeTest):
    def added(self, words, scenario=None):
        guest = self.start(scenario or direct(), words=words)
        guest.call(wire.RESET)
        self.finish()
        return " ".join(guest.words)

    def test_words_are_split_and_never_run(self):
        guest = self.start(direct(), words="-append 'a  $(touch x); b' c\\ d \"$PATH\"")
        self.assertEqual(guest.words[:4], ["-append", "a  $(touch x); b", "c d", os.getenv("PATH")])
        self.assertIsNone(guest.serial)

    def test_ram_follows_the_command(self):
        self.assertIn("-m 512M -object memory-backend-memfd,id=flitsim-ram,size=512M",
                      self.added(""))
        self.assertIn("flitsim-ram,size=768M ", self.added("-m 768"))
        self.assertIn("flitsim-ram,size=2G ", self.added("-m 1G --m slots=2,size=2G,maxmem=4G"))
        self.assertNotIn("flitsim-ram", self.added("-M q35,memory-backend=mine"))

    def test_qemu_is_never_left_to_choose_vnc(self):
        self.assertIn("-display none", self.added("-m 768"))
        for chosen in "-display gtk", "-nographic":
            self.assertNotIn("-display none", self.added(chosen))

    def test_nographic_keeps_its_console(self):
        scenario = direct(events={"e": {"do": "retrain", "link": "to-m0", "at": "demand"}})
        self.assertIn("-serial mon:stdio", self.added("-nographic", scenario))
        self.assertIn("-serial stdio", self.added("-nographic -monitor none", scenario))
        self.assertNotIn("stdio", self.added("-nographic -serial pty", scenario))

    def test_the_carrier_hides_and_has_four_bars(self):
        guest = self.start(direct())
        guest.send(wire.RAM_MAP, bytes(192))
        guest.send(wire.INTERRUPT_FDS)
        self.assertEqual(guest.call(wire.CONFIG_READ, struct.pack("=3I", 0, 0, 2)) & 0xFFFF, 0xFFFF)
        sizes = []
        for offset in range(0x10, 0x2C, 4):
            guest.call(wire.CONFIG_WRITE, struct.pack("=3I", offset, 0xFFFF_FFFF, 4))
            mask = guest.call(wire.CONFIG_READ, struct.pack("=3I", offset, 0, 4))
            sizes.append(-mask % (1 << 32) // MIB)
        self.assertEqual(sizes, [1024, 512, 256, 512, 0, 0, 0])
        self.finish()

    def test_messages_in_pieces_and_in_heaps(self):
        guest = self.start(direct())
        message = struct.pack("=I4xQQQI?3x", wire.BAR_READ, 24, ECAM + 9, 0, 3, True)
        for byte in message:
            guest.proxy.sendall(bytes([byte]))
        guest.proxy.sendall(message * 99)
        self.assertEqual({guest.reply() for _ in range(100)}, {0x060400})
        self.finish()

    def test_wild_accesses_do_no_harm(self):
        guest = self.start(mixed())
        devices = guest.boot()
        for address in 0, ONES - 3, WINDOW - 8, 0xB000_0000, HOST_BRIDGE + 0x1_0000, 1 << 40:
            guest.write(address, 1, 8)
            self.assertEqual(guest.read(address, 8), ONES)
        guest.map(*devices.values())
        choose = random.Random(1)
        places = [WINDOW, HOST_BRIDGE + 0x1000, HOST_BRIDGE + 0xFF00]
        for it in guest.functions:
            places += [it.config + 0x100, it.bar + 0x1000, it.bar + 0x1_1000]
        for _ in range(1500):
            address, size = choose.choice(places) + choose.randrange(0x300), choose.randint(1, 8)
            guest.write(address, choose.getrandbits(64), size)
            self.assertLess(guest.read(address, size), 1 << 8 * size)
        guest.exit()
        self.process.wait(TIMEOUT_S)
        self.assertIn(self.process.returncode, (0, 1), self.process.stderr.read())

    def test_a_protocol_that_we_do_not_know(self):
        for command, payload, saying in (
            (9, b"", "command 9 with 0 bytes"),
            (wire.REPLY, b"", "command 1 with 0 bytes"),
            (wire.BAR_READ, bytes(16), "command 5 with 16 bytes"),
            (wire.BAR_READ, struct.pack("=QQI4x", WINDOW, 0, 0), "an access of 0 bytes"),
            (wire.BAR_WRITE, struct.pack("=QQI4x", WINDOW, 0, 16), "an access of 16 bytes"),
        ):
            self.start(direct()).send(command, payload)
            self.assertIsNone(self.wait(3))
            self.assertIn(f"error: the QEMU of 'h0' has sent {saying}, which is", self.stderr)

    def test_dying_within_a_message(self):
        guest = self.start(direct())
        guest.proxy.sendall(bytes(5))
        guest.exit()
        self.wait(3)
        self.assertIn("ended after 5 bytes of a message", self.stderr)

    def test_a_crash_is_told_after_the_report_and_the_terminal_is_restored(self):
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, its_end)
        modes = termios.tcgetattr(its_end)
        guest = self.start(
            direct(),
            stdin=its_end,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        guest.run("import tty; tty.setraw(0); os.set_blocking(0, False)")
        self.assertNotEqual(termios.tcgetattr(its_end), modes)
        guest.read(WINDOW)
        guest.run("os.kill(os.getpid(), 9)")
        self.assertEqual(self.wait(3)["workloads"]["h0"]["errors"], 1)
        self.assertIn("was ended by signal 9", self.stderr)
        self.assertEqual((termios.tcgetattr(its_end), os.get_blocking(its_end)), (modes, True))

    def test_one_that_ignores_ctrl_c_is_killed_with_its_children(self):
        guest = self.start(direct())
        guest.run("import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)")
        guest.run("print(os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '600'), flush=True)")
        self.process.send_signal(signal.SIGINT)
        self.wait(130)
        wait_for(lambda: not is_running(int(self.stdout.split()[0])))

    def test_it_ends_if_flitsim_is_killed(self):
        guest = self.start(direct())
        self.process.kill()
        wait_for(lambda: not is_running(guest.pid))


class Tables(ServeTest):
    def tables(self, scenario):
        guest = self.start(scenario)
        guest.call(wire.RESET)
        self.finish()
        return guest.tables

    def test_the_cedt(self):
        for capacity, window_mib in ("300MiB", 768), ("64GiB", 1792):
            cedt = self.tables(pair(a={"capacity": capacity}))["CEDT"]
            self.assertEqual((len(cedt), cedt[4], sum(cedt) % 256), (108, 108, 0))
            self.assertEqual(
                struct.unpack_from("<BxHII4xQQ", cedt, 36), (0, 32, 1, 1, HOST_BRIDGE, 65536)
            )
            self.assertEqual(
                struct.unpack_from("<BxH4xQQBB2xIHHI", cedt, 68),
                (1, 40, WINDOW, window_mib * MIB, 0, 0, 0, 0x0E, 0, 1),
            )
            self.assertEqual("can map only 1792MiB" in self.stderr, window_mib == 1792, self.stderr)

    @unittest.skipIf(SANITIZED, "the tables are the same")
    @unittest.skipUnless(shutil.which("iasl") or os.environ.get("CI"), "iasl is not installed")
    def test_iasl_takes_them_apart_and_together(self):
        texts = {}
        for name, table in self.tables(pair()).items():
            self.write(f"{name}.aml", table)
            for arguments in ["-d", f"{name}.aml"], ["-p", "again", f"{name}.dsl"]:
                done = subprocess.run(["iasl", *arguments], cwd=self.folder, capture_output=True)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                texts[name] = " ".join((self.folder / f"{name}.dsl").read_text().split())
                self.assertNotIn("Incorrect checksum", texts[name])
                if name == "CEDT":
                    break  # older versions know only its header
        for part in (
            'Name (_HID, "ACPI0016"',
            'Name (_HID, "ACPI0017"',
            "Name (_SEG, 0x00000001)",
            "Name (_CBA, 0xC0000000)",
            "OperationRegion (HEAD, SystemMemory, 0xB00F0000, 0x00000020)",
            "BAR0 = 0x40000000 BAR1 = 0x80000000 BAR2 = 0xA0000000 BAR3 = 0xC0000000",
            "CMND = 0x00000002",
            "0xD0100000, // Range Minimum 0xDFFFFFFF, // Range Maximum",
            "0x0000, // Range Minimum 0x00FF, // Range Maximum",
            "Return (Arg3)",
        ):
            self.assertIn(part, texts["SSDT"])
        self.assertIn("Table Length : 0000006C", texts["CEDT"])


class Refusals(CommandTest):
    def serve(self, scenario, *arguments, saying, qemu="true", host="h0", status=2):
        arguments = "--host", host, "--qemu", qemu, *arguments
        self.refused("serve", self.save(scenario), *arguments, saying=saying, status=status)

    def test_the_command_line(self):
        self.refused("serve", "switch", saying="serve needs --host NAME --qemu COMMAND")
        self.serve(direct(), "--host", "h1", saying="both once for each guest")
        self.serve(direct(), host="h9", saying="there is no host 'h9'; did you mean 'h0'?")
        self.serve(direct(), "--host", "h0", "--qemu", "true", saying="--host h0 is given twice")
        self.serve(direct(), "--events", "pipe", saying="the scenario has none")
        events = {"e": {"do": "retrain", "link": "to-m0"}}
        self.serve(direct(events=events), "--events", "scenario.yaml", saying="with mkfifo")

    def test_commands(self):
        for qemu, saying in (
            (" ", "--qemu is blank"),
            ("qemu 'a", "without its end"),
            ("qemu > log", "without a shell"),
            ("qemu $(touch x)", "without a shell"),
            ("qemu $NO_SUCH_VARIABLE", "a variable that is not set"),
            ("qemu -M pc,accel=tcg", "the machine 'pc', but only q35 will do"),
            ("qemu --machine accel=tcg,type=microvm", "the machine 'microvm'"),
            ("qemu -M q35,max-ram-below-4g=2G", "max-ram-below-4g"),
            ("qemu -daemonize", "--qemu has -daemonize, but"),
            ("qemu -device x-pci-proxy-dev,fd=3", "adds that device itself"),
            ("qemu -object qtest,id=q", "only qtest channel"),
        ):
            self.serve(direct(), qemu=qemu, saying=saying)
        self.assertEqual(os.listdir(self.folder), ["scenario.yaml"])

    def test_a_qemu_that_does_not_start(self):
        for qemu, saying in (
            ("no-qemu", "cannot run 'no-qemu': No such file or directory; install QEMU"),
            ("guest/boot", "cannot run 'guest/boot': No such file or directory; check the path"),
            ("./scenario.yaml", "Permission denied; --qemu must start with an executable file"),
            ("false", "the QEMU of 'h0' ended with status 1"),
            ("true", "ended without a word to flitsim"),
        ):
            self.serve(direct(), "--pcap", "c.pcapng", qemu=qemu, saying=saying, status=3)
        self.assertEqual(os.listdir(self.folder), ["scenario.yaml"])

    def test_what_a_guest_cannot_be_shown(self):
        sockets = direct()
        sockets["components"]["h1"] = {"kind": "host"}
        sockets["links"]["upi"] = {"ends": ["h0", "h1"]}
        type2 = direct()
        type2["components"]["m0"] = {"kind": "type2"}
        for scenario, saying in (
            (direct(device={"version": "1.1"}), "'m0' is a CXL 1.1 part"),
            (direct(host={"version": "1.1"}), "'h0' is a CXL 1.1 part"),
            (direct(host={"protocols": ["io"]}), "'h0' has no CXL.mem"),
            (type2, "'m0' is a Type 2 device"),
            (sockets, "'upi' joins 'h0' to another socket"),
            (direct(0), "nothing is plugged into 'h0'"),
            (direct(33), "has 33 root ports"),
            (rack({f"m{i}": {"kind": "pcie"} for i in range(63)}, {}), "has 64 devices and"),
            (direct(events={"r": {"do": "reset", "part": "m0"}}), "which is now the guest"),
            (pool(2, {"h0": traffic("h1", "all")}), "rename this workload"),
        ):
            self.serve(scenario, saying=saying)
        self.serve(star(), host="cpu", saying="'cpu' is a genz-requester")
