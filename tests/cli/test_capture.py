"""flitsim run --pcap: what a capture holds, how it is narrowed, and how its file is written."""

import os
import pty
import signal
import subprocess
from collections import Counter

import captures
from support import FLITSIM, SANITIZED, TIMEOUT_S, CommandTest, event, expander, parse_json, star

# Examples that only go on as they began.
STEADY = {
    "ats", "device-cache", "expander", "genz-memory", "genz-rnr", "ide", "interleave",
    "link-limits", "media-types", "mixed-protocols", "noisy-link", "noisy-neighbour",
    "pgas", "sparse-access", "tiering",
}

ONE_READ = {"requests": 1, "read_share": "100%"}
BUSY = {"requests": 1500, "read_share": "60%"}
SLEEPY = {"requests": 20, "offered": "0.01GB/s"}


def upset(do, at_ns, link="slot0", **keys):
    return event(do, at_ns, link=link, **keys)


class CaptureTest(CommandTest):
    def capture(self, scenario, *arguments, **options):
        """Returns the capture and the result."""
        result = self.simulate(scenario, "--pcap", "out.pcapng", *arguments, **options)
        return captures.read((self.folder / "out.pcapng").read_bytes()), result


class Digests(CommandTest):
    def digest(self, *arguments):
        done = subprocess.run([FLITSIM, "run", *arguments, "--json", "-"], cwd=self.folder,
                              stdout=subprocess.PIPE, timeout=TIMEOUT_S)
        return parse_json(done.stdout)["digest"]

    def assert_unchanged(self, *arguments):
        self.assertEqual(self.digest(*arguments, "--pcap", os.devnull), self.digest(*arguments))

    def test_of_every_example(self):
        names = [line.split()[0] for line in self.flitsim("examples").stdout.splitlines()]
        self.assertLess(STEADY, set(names))
        for name in names[::8] if SANITIZED else names:
            with self.subTest(name):
                self.assert_unchanged(name, *(["--set", "until=20us"] if name in STEADY else []))

    def test_of_links_in_trouble(self):
        faults = {what: upset("corrupt", 300 * i, what=what)
                  for i, what in enumerate(("crc", "id-byte", "id"), 1)}
        cut = {"cut": upset("cut", 500), "mend": upset("restore", 900)}
        for scenario in (
            expander(BUSY, events=faults),
            expander(BUSY, events=cut),
            expander(BUSY, {"bit_error_rate": 1e-4}),
            expander(SLEEPY, {"l1_after": "1us"}),
            star(link={"bit_error_rate": 1e-4}),
        ):
            with self.subTest(scenario):
                self.assert_unchanged(self.save(scenario))


class Contents(CaptureTest):
    def test_each_direction_has_an_interface_with_its_ends(self):
        capture, _ = self.capture(expander(ONE_READ, {"ide": "skid"}), "--seed", 7)
        self.assertEqual(capture.notes, {"flitsim-capture": "1", "seed": "7"})
        down, up = capture.interfaces
        self.assertEqual((down[:2], up[:2]), ((147, "slot0 down"), (147, "slot0 up")))
        self.assertLessEqual(
            {"sender": "mem0", "receiver": "cpu", "sender_kind": "type3", "receiver_kind": "host",
             "ide": "skid", "multi_header": "yes", "retry_buffer": "128"}.items(), up.notes.items())

    def test_it_begins_at_power_on_and_ends_at_rest(self):
        capture, _ = self.capture(expander(ONE_READ))
        first, *others = capture.packets
        request_active = bytes.fromhex("cccc" + "00088101" * 4) + bytes(50)
        self.assertEqual(first, ("slot0 down", 0, request_active, 68, {"after": "down"}))
        self.assertFalse(any(packet.notes for packet in others))
        self.assertEqual(capture.ends, {"slot0 down": "rest", "slot0 up": "rest"})

    def test_time_counts_as_in_the_result(self):
        capture, result = self.capture(expander({**ONE_READ, "start": "5000s"}))
        times = [packet.time_ns for packet in capture.packets]
        self.assertEqual(times, sorted(times))
        self.assertEqual(times[-1], int(result["sim_time_ns"]))
        self.assertAlmostEqual(min(filter(None, times)), 5000e9, delta=200)

    def test_it_has_each_flit_and_packet_that_the_result_counts(self):
        pcie = expander({**BUSY, "agent": "mem0", "target": "cpu"})
        pcie["components"]["mem0"] = {"kind": "pcie"}
        for scenario, count, link_type, sizes in (
            (expander(BUSY), "flits", captures.CXL, {68}),
            (pcie, "flits", captures.PCIE, {64}),
            (star(BUSY), "packets", captures.GENZ, {16, 24, 80, 88}),
        ):
            capture, result = self.capture(scenario)
            packets = [packet for packet in capture.packets if packet.time_ns > 0]
            self.assertEqual({it.type for it in capture.interfaces}, {link_type})
            self.assertEqual({len(packet.data) for packet in packets}, sizes)
            self.assertEqual(Counter(packet.interface for packet in packets),
                             {f"{name} {way}": link[way][count]
                              for name, link in result["links"].items() for way in ("down", "up")})

    def test_a_flit_before_a_skp_ordered_set_says_so_on_a_busy_link(self):
        capture, _ = self.capture(expander({"requests": 5000, "outstanding": 512}))
        ids = [it.data[:2].hex() for it in capture.packets if it.interface == "slot0 up"][-4500:]
        places = [i for i, protocol_id in enumerate(ids) if protocol_id == "8787"]
        self.assertGreater(len(places), 2)
        self.assertEqual(places[1] - places[0], places[2] - places[1])

    def test_point_to_point_packets_have_only_a_size(self):
        self.flitsim("run", "genz-p2p", "--pcap", "out", "--from", "1us", "--to", "2us")
        capture = captures.read((self.folder / "out").read_bytes())
        self.assertEqual({it.notes["opclasses"] for it in capture.interfaces}, {"p2p"})
        self.assertEqual({(packet.data, packet.size > 0) for packet in capture.packets},
                         {(b"", True)})

    def test_the_first_packet_after_a_change_of_state_names_it(self):
        cut = {"cut": upset("cut", 500), "mend": upset("restore", 900)}
        genz_cut = {"cut": upset("cut", 500, "b"), "mend": upset("restore", 900, "b")}
        for scenario, state in (
            (expander(BUSY, events={"again": upset("retrain", 500)}), "recovery"),
            (expander(SLEEPY, {"l1_after": "1us"}), "l1"),
            (expander(BUSY, events=cut), "down"),
            (star(events=genz_cut), "down"),
        ):
            capture, _ = self.capture(scenario)
            states = {it.notes["after"] for it in capture.packets if it.notes and it.time_ns > 0}
            self.assertEqual(states, {state})

    def test_the_end_says_whether_more_was_to_come(self):
        cut_and_mend = {"cut": upset("cut", 500), "mend": upset("restore", 900)}
        for scenario, arguments, end in (
            (expander(BUSY, events={"cut": upset("cut", 500)}), (), "down"),
            (expander(BUSY, until="500ns"), (), "cut"),
            (expander(BUSY, events=cut_and_mend), ("--to", "700ns"), "down"),
            (expander(BUSY), ("--to", "500ns"), "cut"),
            (expander(BUSY), ("--to", "1s"), "rest"),
        ):
            self.assertEqual(set(self.capture(scenario, *arguments)[0].ends.values()), {end})


class Narrowing(CaptureTest):
    def test_by_time(self):
        for scenario in expander(BUSY), star():
            whole = self.capture(scenario)[0].packets
            for arguments, keeps in (
                (("--from", "400ns", "--to", "1us"), lambda ns: 400 <= ns < 1000),
                (("--from", "0"), lambda ns: ns > 0),
                (("--to", "1us"), lambda ns: ns < 1000),
            ):
                part = self.capture(scenario, *arguments)[0].packets
                self.assertEqual(part, [packet for packet in whole if keeps(packet.time_ns)])
                self.assertTrue(0 < len(part) < len(whole))

    def test_a_span_after_the_end_is_warned_of(self):
        scenario = self.save(expander(BUSY, until="500ns"))
        for option in "--pcap", "--timeline":
            self.assertIn("the run ended at 500 ns, so --from has left out all of it",
                          self.flitsim("run", scenario, option, "out", "--from", "1ms").stderr)
            done = self.flitsim("run", scenario, option, "out", "--from", "499ns")
            self.assertEqual(done.stderr, "")

    def test_by_link_and_by_group(self):
        scenario = expander({"requests": 10, "target": "mem1"})
        scenario["components"] = {"cpu": {"kind": "host"}, "mem": {"kind": "type3", "count": 3}}
        scenario["links"] = {"slot": {"ends": ["cpu", "mem"]}}
        whole = self.capture(scenario)[0]
        part = self.capture(scenario, "--link", "slot2,slot1")[0]
        self.assertEqual({it.notes.pop("all_links") for it in whole.interfaces}, {"yes"})
        self.assertEqual(part.interfaces, whole.interfaces[2:])
        self.assertEqual(part.packets, [it for it in whole.packets if "slot0" not in it.interface])
        self.assertEqual(self.capture(scenario, "--link", "slot")[0], whole)

    def test_mistakes(self):
        for arguments, saying in (
            (("--link", "slto0"), "did you mean 'slot0'?"),
            (("--link", "slot0,"), "name one such as 'slot0'"),
            (("--link", "a", "--link", "b"), "write --link a,b"),
            (("--from", "10"), "--from '10' has no unit"),
            (("--from", "2us", "--to", "1us"), "--to 1us is not after --from 2us"),
        ):
            self.refused("run", "expander", "--pcap", "out", *arguments, saying=saying)
        self.refused("run", "expander", "--to", "1us", saying="--to narrows --pcap")
        self.assertEqual(os.listdir(self.folder), [])


class Files(CommandTest):
    def start(self, *arguments):
        """A run without an end, which has written something once this returns."""
        os.mkfifo(self.folder / "trace")
        command = [FLITSIM, "run", self.save(expander({"trace": "trace"})), *arguments]
        process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        trace = open(self.folder / "trace", "wb", buffering=0)
        self.addCleanup(trace.close)
        trace.write(b"0x12340 R\n" * 150000)
        return process

    def test_standard_output_holds_only_the_capture(self):
        scenario = self.save(expander(ONE_READ))
        self.flitsim("run", scenario, "--pcap", "file")
        for name in "-", "/dev/stdout":
            with open(self.folder / "piped", "wb") as piped:
                self.flitsim("run", scenario, "--pcap", name, stdout=piped)
            self.assertEqual(*((self.folder / it).read_bytes() for it in ("piped", "file")))

    def test_a_terminal_is_spared(self):
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, its_end)
        self.refused("run", "expander", "--pcap", "-", stdout=its_end, saying="fill the terminal")

    def test_ctrl_c_gives_a_whole_file(self):
        process = self.start("--pcap", "out", "--to", "10us")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT_S), 130)
        ends = captures.read((self.folder / "out").read_bytes()).ends
        self.assertEqual(ends, {"slot0 down": "cut", "slot0 up": "cut"})

    def test_a_run_that_is_killed_or_fails_leaves_the_old_file(self):
        old = self.write("out", "old")
        process = self.start("--pcap", "out")
        process.kill()
        process.wait(TIMEOUT_S)
        self.refused("run", self.save(expander({"trace": "-"})), "--pcap", "out",
                     stdin="0x40 R\n" * 20000 + "nonsense\n", saying="nonsense")
        self.assertEqual(old.read_text(), "old")

    def test_a_full_disk_ends_the_run(self):
        self.refused("run", self.save(expander({"requests": "1e15"})), "--pcap", "/dev/full",
                     status=3, saying="cannot write '/dev/full': No space left")

    def test_a_full_standard_output_is_named(self):
        with open("/dev/full", "wb") as full:
            self.refused("run", self.save(expander(ONE_READ)), "--pcap", "-", stdout=full, status=3,
                         saying="cannot write to standard output: No space left")

    def test_a_stream_shares_its_pipe_with_no_other_output(self):
        scenario = self.save(expander(ONE_READ))
        os.mkfifo(self.folder / "fifo")
        for name in "fifo", "/dev/stderr":
            for other in "--timeline", "--html", "--json":
                self.refused("run", scenario, "--pcap", name, other, name, saying="both name")
        for stdout in subprocess.PIPE, subprocess.DEVNULL:
            self.flitsim("run", scenario, "--pcap", os.devnull, "--timeline", os.devnull,
                         stdout=stdout)

    def test_no_other_file_is_overwritten(self):
        trace = self.write("loads.txt", "0x40 R\n")
        scenario = self.save(expander({"trace": trace.name}))
        (self.folder / "alias").symlink_to(scenario)
        for arguments, saying in (
            (("--pcap", "alias"), "--pcap would overwrite the scenario 'alias'"),
            (("--pcap", trace), "--pcap would overwrite the trace"),
            (("--pcap", "out", "--json", "./out"), "--pcap and --json both name './out'"),
            (("--pcap", "-", "--json", "-"), "both take standard output"),
        ):
            self.refused("run", scenario, *arguments, saying=saying)
        self.assertEqual(trace.read_text(), "0x40 R\n")
        self.assertEqual(len(os.listdir(self.folder)), 3)
