"""flitsim serve, with a mock in place of QEMU."""

import fcntl
import os
import pty
import random
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import sys
import termios
import time
import unittest
from pathlib import Path

import mock_guest as wire
from mock_guest import BARS, ECAM, HOST_BRIDGE, MIB, ONES, WINDOW, Guest, wait_for
from support import FLITSIM, SANITIZED, TIMEOUT_S, CommandTest, parse_json, rack, star, traffic

MOCK = Path(__file__).with_name("mock_qemu.py")
DEVICE = {"kind": "type3", "media": "ideal", "capacity": "256MiB"}

GET_EVENTS, SET_EVENT_POLICY, IDENTIFY, SCAN_MEDIA, SANITIZE = 0x100, 0x103, 0x4000, 0x4304, 0x4400


def pair(events=(), a=(), **top):
    """The host h0, and behind a switch the devices a and b, whose serial numbers are 10 and 11."""
    devices = {"a": {**DEVICE, "serial": 10, **dict(a)}, "b": {**DEVICE, "serial": 11}}
    return rack(devices, {}, events, **top)


def direct(count=1, host=(), device=(), **top):
    """The host h0, with devices m0, m1... on its root ports. Their serial numbers count from 10."""
    devices = {f"m{i}": {**DEVICE, "serial": 10 + i, **dict(device)} for i in range(count)}
    return {
        "components": {"h0": {"kind": "host", **dict(host)}, **devices},
        "links": {f"to-{name}": {"ends": ["h0", name]} for name in devices},
        **top,
    }


def mixed():
    """A pair(), with devices that have no memory on a root port and behind the switch."""
    scenario = pair()
    for name, kind, above in ("nic", "pcie", "h0"), ("ssd", "pcie", "sw"), ("acc", "type1", "sw"):
        scenario["components"][name] = {"kind": kind}
        scenario["links"][f"to-{name}"] = {"ends": [above, name]}
    return scenario


def pool(hosts, workloads=(), **top):
    device = {**DEVICE, "capacity": f"{256 * hosts}MiB", "logical_devices": hosts}
    pools = {"all": {"hosts": [f"h{i}" for i in range(hosts)], "devices": "mem"}}
    return rack({"mem": device}, dict(workloads), hosts=hosts, pools=pools, **top)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ServeTest(CommandTest):
    def start(self, scenario, *arguments, hosts=("h0",), words="", **options):
        """Returns a guest for each host. The result goes to result.json."""
        command = [FLITSIM, "serve", self.save(scenario), "--json", "result.json", *arguments]
        listeners = []
        for host in hosts:
            listeners.append(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            listeners[-1].settimeout(TIMEOUT_S)
            listeners[-1].bind(str(self.folder / host))
            listeners[-1].listen()
            mock = shlex.join([sys.executable, "-S", str(MOCK), host])
            command += ["--host", host, "--qemu", f"{mock} {words}"]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
        self.process = subprocess.Popen(
            command, cwd=self.folder, stderr=subprocess.PIPE, text=True, **options
        )
        self.addCleanup(self.process.__exit__, None, None, None)
        self.addCleanup(self.process.kill)
        self.guests = []
        for host, listener in zip(hosts, listeners):
            with listener:
                self.guests.append(Guest(listener))
            self.addCleanup(self.guests[-1].close)
            (self.folder / host).unlink()
        return self.guests if len(hosts) > 1 else self.guests[0]

    def wait(self, status):
        """Returns the result, if there is one. No QEMU is left."""
        self.stdout, self.stderr = self.process.communicate(timeout=TIMEOUT_S)
        self.assertEqual(self.process.returncode, status, f"{self.stdout}{self.stderr}")
        self.assertEqual([it.pid for it in self.guests if is_running(it.pid)], [])
        path = self.folder / "result.json"
        return parse_json(path.read_text()) if path.exists() else None

    def finish(self, status=0):
        for guest in self.guests:
            guest.exit()
        return self.wait(status)


class Hierarchy(ServeTest):
    def test_nothing_is_set_up_before_the_guest_does_it(self):
        guest = self.start(pair())
        self.assertEqual(guest.read(ECAM + 8) >> 8, 0x060400)
        self.assertEqual(guest.read(ECAM + 0x18), 0)
        self.assertEqual(guest.read(ECAM + MIB), 0xFFFF_FFFF)
        self.assertEqual(guest.read(WINDOW, 8), ONES)
        self.assertEqual(sorted(guest.boot()), [10, 11])
        self.assertEqual(
            [it.name for it in guest.functions],
            ["00:00.0", "01:00.0", "02:00.0", "03:00.0", "02:01.0", "04:00.0"],
        )
        self.assertEqual(guest.read(WINDOW, 8), ONES)
        self.assertEqual(self.finish()["workloads"]["h0"]["errors"], 2)

    def test_a_mailbox_command(self):
        guest = self.start(pair(a={"capacity": "768MiB", "persistent": "256MiB"}))
        code, output = guest.boot()[10].command(IDENTIFY)
        self.assertEqual((code, struct.unpack_from("<2Q", output, 0x10)), (0, (3, 2)))
        self.finish()

    def check_interleave(self, scenario):
        guest = self.start(scenario)
        devices = guest.boot()
        guest.map(devices[11], devices[10])
        for granule in range(4):
            guest.write(WINDOW + 256 * granule + 8, 0x1000 + granule, 8)
        self.assertEqual([guest.read(WINDOW + 256 * i + 8, 2) for i in (0, 3)], [0x1000, 0x1003])
        for serial, first in (11, 0x1000), (10, 0x1001):
            guest.map(devices[serial])
            self.assertEqual([guest.read(WINDOW + it, 8) for it in (8, 264)], [first, first + 2])
        result = self.finish()
        load = result["workloads"]["h0"]
        self.assertEqual((load["reads"], load["writes"], load["errors"]), (6, 4, 0))
        self.assertEqual((result["checks"]["reads_checked"], result["partial"]), (2, False))
        self.assertEqual(load["bottleneck"]["kind"], "guest")

    def test_data_lands_where_the_decoders_of_a_switch_say(self):
        self.check_interleave(pair())

    def test_and_those_of_the_host_bridge(self):
        self.check_interleave(direct(2, host={"throttle": True}, device={"qos": True}))

    def test_a_host_bridge_needs_no_decoder_for_a_single_root_port(self):
        for count, expected in (1, 0), (2, ONES):
            guest = self.start(direct(count))
            device = guest.boot()[10]
            guest.commit(device.bar, WINDOW, 256 * MIB)
            guest.write(device.dvsec(0) + 0x0C, 4, 2)
            self.assertEqual(guest.read(WINDOW, 8), expected)
            self.finish()

    def test_decoders_that_lead_to_no_memory(self):
        guest = self.start(mixed())
        devices = guest.boot()
        for registers, ports in (guest.functions[1].bar, range(5)), (HOST_BRIDGE, (1, 2)):
            guest.map(*devices.values())
            taken = [it.parent.port_number() for it in devices.values() if registers != HOST_BRIDGE]
            for port in set(ports) - set(taken):
                guest.commit(registers, WINDOW, 256 * MIB, targets=[port])
                guest.write(WINDOW, 0)
                self.assertEqual(guest.read(WINDOW, 8), ONES)
        self.finish()

    def test_a_load_takes_as_long_as_that_of_a_workload(self):
        alone = direct(workloads={"w": traffic("h0", "m0", read_share="100%", requests=20)})
        expected = self.simulate(alone)["workloads"]["w"]["read_latency_ns"]["mean"]
        guest = self.start({**alone, "expect": ["workloads.w.reads == 20", "seed == 1"]})
        guest.map(guest.boot()[10])
        guest.read(WINDOW)
        result = self.finish()
        self.assertEqual((list(result["workloads"]), len(result["expectations"])), (["h0"], 1))
        self.assert_near(result["workloads"]["h0"]["read_latency_ns"]["mean"], expected, 0.05)
        self.assertIn("replaces the workloads of its host, such as 'w'", self.stderr)

    def test_accesses_of_any_size_and_alignment(self):
        guest = self.start(pair())
        guest.map(*guest.boot().values())
        choose, memory = random.Random(1), bytearray(600)
        for _ in range(400):
            at, size = choose.choice([56, 248, 500]) + choose.randrange(12), choose.randint(1, 8)
            if choose.random() < 0.5:
                value = choose.randbytes(8)
                memory[at:at + size] = value[:size]
                guest.write(WINDOW + at, int.from_bytes(value, "little"), size)
            else:
                value = guest.read(WINDOW + at, size).to_bytes(size, "little")
                self.assertEqual(value, memory[at:at + size])
        self.assertEqual(guest.read(ECAM + 7, 5) >> 16, 0x060400)
        self.assertGreater(self.finish()["checks"]["reads_checked"], 150)

    def test_what_a_command_erases_is_not_missed(self):
        guest = self.start(pair())
        device = guest.boot()[10]
        guest.map(device)
        guest.write(WINDOW, 7)
        self.assertEqual((device.command(SANITIZE)[0], guest.read(WINDOW)), (0, 0))
        self.assertEqual(self.finish()["checks"]["reads_checked"], 0)

    def test_a_device_that_loses_a_store_is_named(self):
        guest = self.start(pair(a={"flaws": ["drop-write"]}))
        guest.map(guest.boot()[10])
        for line in range(1, 1200):
            guest.write(WINDOW + 64 * line, line)
            if guest.read(WINDOW + 64 * line) != line:
                break
        violation = self.finish(status=1)["checks"]["violations"][0]
        self.assertEqual((violation["check"], violation["part"]), ("data", "a"))

    def test_a_load_that_never_comes_back_ends_the_run(self):
        guest = self.start(direct(device={"flaws": ["drop-response"]}))
        guest.map(guest.boot()[10])
        self.assertTrue(any(guest.read(WINDOW) != 0 for _ in range(1200)))
        violation = self.wait(1)["checks"]["violations"][0]
        self.assertIn("h0 waits for 1 requests", violation["message"])

    def test_a_reboot_resets_the_hierarchy(self):
        guest = self.start(pair())
        guest.call(wire.RESET)
        bridge = range(HOST_BRIDGE + 0x1000, HOST_BRIDGE + 0x1400, 8)
        at_power_on = [guest.read(it, 8) for it in bridge]
        guest.map(guest.boot()[10])
        self.assertEqual(guest.read(WINDOW), 0)
        guest.call(wire.RESET)
        self.assertEqual([guest.read(it, 8) for it in bridge], at_power_on)
        self.assertEqual((guest.read(ECAM + 0x18), guest.read(WINDOW, 8)), (0, ONES))
        time.sleep(0.05)  # as long as links take to train, since time follows the wall clock
        guest.next_address, guest.last_bus = BARS, 0
        guest.map(guest.boot()[11])
        self.assertEqual(guest.read(WINDOW), 0)
        self.finish()

    def test_all_outputs_show_the_guest(self):
        outputs = "--pcap", "c.pcapng", "--timeline", "t.json", "--html", "r.html"
        guest = self.start(pair(), *outputs)
        guest.map(guest.boot()[11])
        guest.write(WINDOW + 0x1240, 0x1122_3344_5566_7788, 8)
        time.sleep(0.05)
        guest.read(WINDOW + 0x1240)
        self.finish()
        capture = (self.folder / "c.pcapng").read_bytes()
        self.assertEqual(capture.count(bytes.fromhex("8877665544332211")), 4)  # two links, two ways
        self.assertIn("No violations", self.flitsim("check", "c.pcapng").stdout)
        events = parse_json((self.folder / "t.json").read_text())["traceEvents"]
        self.assertTrue(any("0x40001240" in str(it.get("args")) for it in events))
        self.assertTrue(any(it.get("args", {}).get("MB/s") for it in events))
        self.assertIn("0x40001240", (self.folder / "r.html").read_text())

    def test_an_image_keeps_what_was_stored_even_after_ctrl_c(self):
        scenario = direct(device={"persistent": "256MiB", "image": "m.img"})
        for value, interrupts in (0, False), (1, True), (2, False):
            guest = self.start(scenario)
            guest.map(guest.boot()[10])
            self.assertEqual(guest.read(WINDOW + 4096), value)
            guest.write(WINDOW + 4096, value + 1)
            if interrupts:
                self.process.send_signal(signal.SIGINT)
            result = self.wait(130) if interrupts else self.finish()
            self.assertEqual(result["partial"], interrupts)
        self.assertEqual(sorted(os.listdir(self.folder)), ["m.img", "result.json", "scenario.yaml"])

    def test_a_hangup_saves_the_image_unless_it_is_ignored(self):
        scenario = direct(device={"persistent": "256MiB", "image": "m.img"})
        for value, action in enumerate((signal.SIG_DFL, signal.SIG_IGN)):
            guest = self.start(scenario, preexec_fn=lambda: signal.signal(signal.SIGHUP, action))
            guest.map(guest.boot()[10])
            self.assertEqual(guest.read(WINDOW), value)
            guest.write(WINDOW, value + 1)
            self.process.send_signal(signal.SIGHUP)
            if action == signal.SIG_DFL:
                self.assertTrue(self.wait(130)["partial"])
            else:
                self.assertEqual(guest.read(WINDOW), value + 1)
                self.assertFalse(self.finish()["partial"])


class EventsAndTime(ServeTest):
    ERROR = {"at": "demand", "do": "error", "part": "b", "severity": "uncorrectable", "address": 64}

    def listen(self, guest):
        device = guest.boot()[11]
        for vector in range(2):
            device.aim(vector, 0xFEE0_1004, 0x40 + vector)
        self.assertEqual(device.command(SET_EVENT_POLICY, bytes([1] * 4))[0], 0)
        return device

    def check_record(self, guest, device):
        self.assertEqual(guest.interrupt(), (0xFEE0_1004, 0x41))
        logs = [device.command(GET_EVENTS, bytes([log]))[1] for log in range(4)]
        records = [it[0x20:] for it in logs if len(it) > 0x20]
        self.assertEqual([struct.unpack_from("<Q", it, 0x30)[0] & ~63 for it in records], [64])

    def test_the_guest_fires_an_event_and_gets_its_interrupt(self):
        guest = self.start(pair({"media": self.ERROR}))
        device = self.listen(guest)
        guest.serial.sendall(b"\r\nmedai\r\n" + b"x" * 5000 + b"\n\x1b[2J\n med")
        guest.serial.sendall(b"ia \r\n")
        self.check_record(guest, device)
        self.finish()
        self.assertIn("warning: no event is named 'medai'; did you mean 'media'?", self.stderr)
        self.assertEqual(self.stderr.count("fired 'media' at "), 1)
        self.assertNotIn("\x1b", self.stderr)

    def test_scripts_fire_events_by_a_named_pipe(self):
        os.mkfifo(self.folder / "pipe")
        cut = {"do": "cut", "link": "to-b", "at": "demand"}
        guest = self.start(pair({"media": self.ERROR, "cut": cut}), "--events", "pipe")
        device = self.listen(guest)
        (self.folder / "pipe").write_text("media\n")
        self.check_record(guest, device)
        (self.folder / "pipe").write_text("cut\n")
        wait_for(lambda: guest.read(device.config) == 0xFFFF_FFFF)
        self.finish()

    def test_a_timed_event_comes_while_the_guest_sleeps_and_not_early(self):
        began = time.monotonic()
        guest = self.start(pair({"late": {"do": "poison", "part": "a", "at": "300ms"}}))
        guest.map(guest.boot()[10])
        wait_for(lambda: guest.read(WINDOW, 8) == ONES)
        self.assertGreater(time.monotonic() - began, 0.29)
        self.assertEqual(self.finish()["workloads"]["h0"]["errors"], 1)

    def test_a_background_command_ends_while_the_guest_sleeps(self):
        guest = self.start(pair())
        device = self.listen(guest)
        code, _ = device.command(SCAN_MEDIA, struct.pack("<QQB", 0, 20000, 0), control=4)
        self.assertEqual((code, guest.interrupt()), (1, (0xFEE0_1004, 0x40)))
        self.assertEqual(guest.read(device.mailbox() + 0x18, 8), 100 << 16 | SCAN_MEDIA)
        self.finish()

    def test_until_ends_the_guests(self):
        """Not with the mock, which may take longer to start. A sleeper would hold the pipes."""
        guest = "--host", "h0", "--qemu", "sh -c 'exec sleep 600'"
        done = self.flitsim("serve", self.save(pair(until="100ms")), *guest, "--json", "-")
        self.assertEqual(parse_json(done.stdout)["sim_time_ns"], 1e8)
        self.assertIn("'until' has ended the run", done.stderr)


class SeveralHosts(ServeTest):
    def test_guests_share_a_pool_beside_a_host_with_a_workload(self):
        scenario = pool(3, {"w": traffic("h2", "all", requests=3000, start="20ms")})
        guests = self.start(scenario, hosts=("h0", "h1"))
        for guest in guests:
            guest.map(*guest.boot().values())
        guests[0].write(WINDOW, 0xA0)
        self.assertEqual(guests[1].read(WINDOW), 0)
        guests[1].write(WINDOW, 0xA1)
        guests[0].run("os.write(1, b'one\\r\\ntwo')")
        guests[1].run("os.write(1, b'three\\n')")
        self.assertEqual(guests[0].read(WINDOW), 0xA0)
        guests[0].exit()
        self.assertEqual(guests[1].read(WINDOW), 0xA1)
        guests[1].exit()
        loads = self.wait(0)["workloads"]
        counts = {name: it["reads"] + it["writes"] for name, it in loads.items()}
        self.assertEqual(counts, {"h0": 2, "h1": 3, "w": 3000})
        self.assertEqual(sorted(self.stdout.splitlines()[:3]), ["h0: one", "h0: two", "h1: three"])

    def test_a_guest_is_served_while_another_host_keeps_the_simulation_busy(self):
        guest = self.start(pool(2, {"w": traffic("h1", "all", requests="1e15", outstanding=64)}))
        guest.map(*guest.boot().values())
        guest.write(WINDOW, 5)
        self.assertEqual(guest.read(WINDOW), 5)
        self.process.send_signal(signal.SIGINT)
        self.assertGreater(self.wait(130)["workloads"]["w"]["reads"], 0)

    def test_memory_moves_from_one_guest_to_another_and_is_cleared(self):
        events = {
            "give": {"do": "bind", "part": "mem", "to": "h0", "at": "demand"},
            "take": {"do": "unbind", "part": "mem", "warning": False, "at": "demand"},
            "move": {"do": "bind", "part": "mem", "to": "h1", "at": "demand"},
        }
        guests = self.start(rack({"mem": DEVICE}, {}, events, hosts=2), hosts=("h0", "h1"))
        for guest, names in zip(guests, ([b"give"], [b"take", b"move"])):
            self.assertEqual(guest.boot(), {})
            slot = guest.functions[-1].capability(0x10)
            guest.serial.sendall(b"\n".join(names) + b"\n")
            wait_for(lambda: guest.read(slot + 0x12, 2) >> 13 & 1)
            guest.write(slot + 0x1A, 0x108, 2)
            guest.next_address, guest.last_bus = BARS, 0
            guest.map(*guest.boot().values())
            self.assertEqual(guest.read(WINDOW), 0)
            guest.write(WINDOW, 9)
        self.assertEqual([it.read(WINDOW) for it in guests], [0xFFFF_FFFF, 9])
        self.finish()

    def test_only_the_first_has_the_input(self):
        guests = self.start(pool(2), hosts=("h0", "h1"), stdin=subprocess.PIPE)
        os.write(self.process.stdin.fileno(), b"typed")
        for guest in reversed(guests):
            guest.call(wire.RESET)
            guest.run("print(os.read(0, 3), flush=True)")
        self.finish()
        self.assertEqual(sorted(self.stdout.splitlines()[:2]), ["h0: b'typ'", "h1: b''"])

    def test_one_that_fails_ends_the_others(self):
        guests = self.start(pool(2), hosts=("h0", "h1"))
        guests[0].boot()
        guests[1].exit(7)
        self.assertIsNotNone(self.wait(3))
        self.assertIn("error: the QEMU of 'h1' ended with status 7", self.stderr)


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
