"""What a guest of flitsim serve sees and does. A mock stands for QEMU."""

import os
import random
import signal
import struct
import subprocess
import time

import mock_guest as wire
from mock_guest import BARS, ECAM, HOST_BRIDGE, MIB, ONES, WINDOW, wait_for
from serving import DEVICE, ServeTest, direct, mixed, pair, pool
from support import parse_json, rack, traffic

GET_EVENTS, SET_EVENT_POLICY, IDENTIFY, SCAN_MEDIA, SANITIZE = 0x100, 0x103, 0x4000, 0x4304, 0x4400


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
