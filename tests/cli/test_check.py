"""flitsim check: its readers, its output, and captures that are cut, damaged or lack flits."""

import gzip
import random
import subprocess

import flits as f
import foreign
from foreign import COMMENT, FLAGS, NAME, OFFSET, RESOLUTION, Flit, Writer
from support import FLITSIM, ROOT, SANITIZED, CommandTest, event, rack, traffic

STRESS = ROOT / "tests" / "scenarios" / "stress.yaml"
SHORT = ["--set=expect=[]", "--set=workloads.load.footprint=4KiB"]

# Packet 8 answers a request that nobody has made.
TALK = [Flit("slot0", way, 10 * number, b"\x55\x55" + data) for number, (way, data) in
        enumerate(f.START + f.m2s("MemInv", 5, 0x40) + f.ndr(6) + f.ndr(5), start=1)]
BARE_TALK = foreign.link_layer(TALK)


def capture_of(*arguments):
    return subprocess.run([FLITSIM, "run", *arguments, "--pcap", "-"], check=True,
                          stdout=subprocess.PIPE).stdout


def expander(requests, *arguments):
    return capture_of("expander", *SHORT, f"--set=workloads.load.requests={requests}", *arguments)


class CheckTest(CommandTest):
    def check(self, capture, status=0):
        return self.json("check", "-", stdin=capture, status=status)

    def status_of(self, capture):
        capture = capture.encode() if isinstance(capture, str) else capture
        return subprocess.run([FLITSIM, "check", "-"], input=capture, capture_output=True,
                              check=False).returncode

    def finds_the_fault(self, capture, number=8, time_ns=80, link="slot0"):
        result = self.check(capture, 1)
        self.assertEqual([(each["rule"], each["link"], each["direction"], each["number"],
                           each["time_ns"]) for each in result["violations"]],
                         [("mem-tag", link, "up", number, time_ns)])
        return result

    def unchecked(self, result):
        return {each["name"]: (each["count"], each["first"]) for each in result["unchecked"]}


class Output(CheckTest):
    def test_for_people(self):
        log = foreign.text(TALK[:7] + TALK[8:] + TALK[8:] + TALK[6:7], "{link} {way} {hex}")
        self.assertEqual(self.flitsim("check", "-", stdin=log, status=1).stdout, """\
- line 9 (slot0 up) breaks mem-tag: nothing awaits this Cmp with Tag 0x5.
    line 7: the ID's last use
    line 8: the last answer with that ID

Rules broken:
- mem-tag (1 time): Each S2M response has the Tag and LD-ID of a request that awaits one of its
  kind, and no two open requests share them.

Checked:
- slot0 (5 down, 5 up): flits 10, mem_messages 4.

Not checked:
- open-request (slot0, at line 10): Requests that were still open when the capture ended.

1 violation.
""")

    def test_all_violations_are_counted_and_a_few_kept(self):
        result = self.check(foreign.text(TALK + 40 * TALK[7:8]), 1)
        self.assertEqual((result["ok"], result["violation_count"], result["rules"]),
                         (False, 41, {"mem-tag": 41}))
        self.assertEqual([each["number"] for each in result["violations"]], [8, 10, 11, 12, 13])

    def test_a_name_cannot_drive_the_terminal(self):
        named = [flit._replace(link="a\x1b[2Jb") for flit in TALK]
        self.finds_the_fault(Writer().capture(named), link="a?[2Jb")

    def test_the_manual_lists_the_rules(self):
        self.assertEqual(
            self.flitsim("check", "--list").stdout,
            (ROOT / "docs" / "check-rules.md").read_text(encoding="utf-8"),
            "renew it with: build/flitsim check --list > docs/check-rules.md")

    def test_usage(self):
        path = self.write("a.log", foreign.text(TALK))
        self.refused("check", saying="check needs CAPTURE")
        self.refused("check", "--list", path, saying="takes no capture")
        self.refused("check", "missing", saying='cannot open the capture "missing"')
        self.refused("check", path, "--json", path, saying="capture")
        self.assertEqual(path.read_text(), foreign.text(TALK))


class Pcapng(CheckTest):
    def test_byte_orders_and_clocks(self):
        for order in "<>":
            for resolution, ticks in (9, 1), (12, 1000), (15, 10**6), (8, 0.1):
                self.finds_the_fault(
                    Writer(order).capture(TALK, resolution, lambda ns, by=ticks: round(ns * by)))
        self.finds_the_fault(Writer().capture(TALK, 0x80 | 10, lambda ns: ns), time_ns=78125000)

    def test_a_time_of_day_counts_from_the_second_before(self):
        capture = Writer().capture(TALK, ticks=lambda ns: 1_700_000_000 * 10**9 + ns)
        self.finds_the_fault(capture, time_ns=10**9 + 80)

    def test_each_interface_has_its_own_clock(self):
        writer = Writer(">")
        self.finds_the_fault(b"".join([
            writer.section(),
            writer.interface((NAME, b"slot0.TX\0"), (RESOLUTION, b"\x09"),
                             (OFFSET, writer.pack("q", -3))),
            writer.interface((NAME, b"slot0.RX"), (RESOLUTION, b"\x0c")),
            *(writer.packet(1, 1000 * flit.time_ns, flit.data) if flit.way == "up" else
              writer.packet(0, 3 * 10**9 + flit.time_ns, flit.data) for flit in BARE_TALK)]))

    def test_directions_by_flags(self):
        writer = Writer()
        head = writer.section() + writer.interface()
        self.finds_the_fault(head + b"".join(
            writer.packet(0, flit.time_ns, flit.data, (COMMENT, b"mine"),
                          (FLAGS, writer.pack("I", 1 if flit.way == "up" else 2)))
            for flit in TALK), time_ns=80000, link="interface0")
        self.refused("check", "-", stdin=head + writer.packet(0, 0, TALK[0].data),
                     saying="packet 1 has no direction")

    def test_packets_count_on_over_sections_and_what_is_not_ours(self):
        writer = Writer(">")
        first = b"".join([
            writer.section(), writer.block(0xBAD, bytes(300_000)),
            writer.interface((NAME, b"down")), writer.interface(link_type=1),
            writer.packet(1, 0, bytes(60)),
            writer.block(foreign.SIMPLE_PACKET, writer.pack("I", 66) + BARE_TALK[6].data)])
        result = self.finds_the_fault(first + Writer().capture(TALK), number=10)
        self.assertEqual(result["links"]["link"]["checked"], {"flits": 1, "mem_messages": 1})
        self.assertEqual(self.unchecked(result), {
            "other-packets": (1, 1), "one-direction": (1, 2), "credits": (1, 2)})

    def test_a_snapped_packet_is_a_gap_and_no_fault(self):
        writer = Writer()
        rest = [TALK[8], Flit("slot0", "up", 90, f.acks("up", 4)[0][1])]
        capture = (writer.capture(TALK[:6]) + writer.packet(0, 70, TALK[6].data[:66], size=68)
                   + b"".join(writer.packet(1, 90, flit.data) for flit in rest))
        self.assertEqual(self.unchecked(self.check(capture))["incomplete"], (1, 7))

    def test_it_may_end_anywhere(self):
        capture = Writer().capture(TALK)
        for missing in 1, 4, 50, 95:
            result = self.finds_the_fault(capture[:-missing])
            self.assertEqual(self.unchecked(result)["cut-short"], (1, 9))

    def test_it_may_be_compressed(self):
        self.finds_the_fault(gzip.compress(Writer().capture(TALK)))

    def test_what_cannot_be_read_is_refused(self):
        writer = Writer()
        whole = writer.capture(TALK)
        for capture, saying in (
            (whole[:-4] + bytes(4), f"block at byte {len(whole) - 100} has another length"),
            (whole + writer.pack("3I", 6, 13, 0), "a length that pcapng does not allow"),
            (whole + writer.packet(2, 0, bytes(66)), "an interface that is not described"),
            (whole + writer.block(6, writer.pack("5I", 0, 0, 0, 66, 66)), "than its packet"),
            (whole + writer.packet(0, 0, bytes(200_000)), "limit of 128 KiB"),
            (whole + writer.interface((NAME, 201 * b"n")), "limit of 200 bytes"),
            (writer.section(version=2), "version of pcapng"),
            (writer.section((COMMENT, b"flitsim-capture=2")), "a later format"),
            (writer.capture(sorted(TALK, key=lambda flit: flit.way)), "sort the capture by time"),
            (bytes.fromhex("d4c3b2a1") + bytes(20), "pcap, which has no directions"),
        ):
            with self.subTest(saying):
                self.refused("check", "-", stdin=capture, saying=saying)

    def test_it_does_not_pass_if_nothing_was_checked(self):
        writer = Writer()
        head = writer.section() + writer.interface(link_type=1) + writer.interface((NAME, b"up"))
        for capture, saying in ((head, "no packets"), (head + writer.packet(0, 0, b"x"), "147"),
                                (head + writer.packet(1, 0, bytes(64)), "no flit's size")):
            self.refused("check", "-", stdin=capture, saying=saying)


class Text(CheckTest):
    def test_forms_of_a_line(self):
        for form, time_ns, link in (
            ("{way} {hex}", None, "link"),
            ("{time_ns} slot0 {tx} 0x{hex}", None, "slot0"),
            ("[{time_ps} ps] {link}: {tx}: {reversed} // seen", 80, "slot0"),
            ("{time_ns}.000NS,{link},{way},{hex},ok", 80, "slot0"),
            ("UVM_INFO mon.sv(42) @ {time_ns}ns: mon [CXL] {tx} flit=544'h{reversed}", 80, "CXL"),
            ("t={time_ns}ns link=3 dir={way} seq=12 data={hex} crc=ab", 80, "3"),
            ("\x1b[1;32m{time_ns}ns {link}\x1b[0m {way} {hex}\x1b[m", 80, "slot0"),
            ("{time_ns}ns {link} flit #12 {way} {{{hex}}} # seen", 80, "slot0"),
            ("At {time_ns} ns: {link} {way} {hex}.", 80, "slot0"),
        ):
            for flits in TALK, BARE_TALK:
                with self.subTest(form):
                    self.finds_the_fault(foreign.text(flits, form), time_ns=time_ns, link=link)

    def test_forms_of_hex(self):
        for write in (lambda data: data.hex(" ").upper(), lambda data: data.hex(":"),
                      lambda data: data.hex("_", 4), lambda data: data[::-1].hex(" ", 16),
                      lambda data: (data[:2] + data[:1:-1]).hex()):
            log = "".join(f"80 ns slot0 {flit.way} {write(flit.data)}\n" for flit in TALK)
            self.finds_the_fault(log)

    def test_files_as_they_are_saved(self):
        log = foreign.text(TALK)
        windows = "\ufeff" + log.replace("\n", "\r\n")
        for saved in windows, log.rstrip(), gzip.compress(log.encode()):
            self.finds_the_fault(saved)
        self.refused("check", "-", stdin=log.encode("utf-16"), saying="iconv -f UTF-16")

    def test_other_lines_are_passed_over(self):
        noise = f"link is up\n\n# up {132 * '0'}\n// up {132 * '0'}\nrx data {128 * 'a'}\n"
        self.finds_the_fault(noise + foreign.text(TALK), number=13)

    def test_a_transcript_has_a_mark_before_each_line(self):
        log = foreign.text(TALK, "# {time_ns}ns {link} {way} {reversed}")
        self.finds_the_fault("# // Questa Sim\nrun -all\n#\n" + log + "# ** Note: $finish\n", 11)
        self.finds_the_fault(log + f"# // up {132 * '1'}\n# # up {132 * '1'}\n")

    def test_elsewhere_the_mark_makes_a_comment(self):
        marked = foreign.text(TALK[7:8], "# {way} {hex}")
        self.finds_the_fault(500 * marked + foreign.text(TALK) + marked, 508)
        self.refused("check", "-", stdin=5000 * marked + foreign.text(TALK),
                     saying="<stdin>:5001: error: the flits before this one begin with '# '")

    def test_flits_with_unknown_bits_are_gaps(self):
        result = self.finds_the_fault(5000 * f"slot0 up {132 * 'x'}\n" + foreign.text(TALK), 5008)
        self.assertEqual(self.unchecked(result)["incomplete"], (5000, 1))

    def test_the_order_of_bytes_holds_for_flits_before_the_first_good_crc(self):
        almp = Flit("slot0", "down", 0, b"\xcc\xcc" + (4 * b"\x00\x08\x81\x02").ljust(66, b"\0"))
        for form in "{time_ns}ns {link} {way} {hex}", "{time_ns}ns {link} {way} {reversed}":
            self.finds_the_fault(foreign.text([almp] + TALK, form), number=9)
            self.assertEqual(self.check(foreign.text([almp], form))["links"]["slot0"]["checked"],
                             {"almps": 1})

    def test_the_last_line_may_be_cut_anywhere(self):
        for missing in 2, 5, 30:
            result = self.finds_the_fault(foreign.text(TALK)[:-missing])
            self.assertEqual(self.unchecked(result)["cut-short"], (1, 9))

    def test_what_is_nearly_a_flit_is_refused(self):
        good = foreign.text(BARE_TALK)
        for log, saying in (
            (good + f"up {131 * '1'}\n", "<stdin>:10: error: the flit has 131 hex digits"),
            (good + f"{132 * '1'}\n", "<stdin>:10: error: the flit has no direction"),
            (f"up {132 * '1'}\n", "none of the first 1 flits has a good CRC"),
            (f"up {132 * 'x'}\n", "nothing that could be checked"),
            ("link is up\n", "no line of it holds a flit"),
            ("", "no line of it holds a flit"),
        ):
            with self.subTest(saying):
                self.refused("check", "-", stdin=log, saying=saying)


class RealTraffic(CheckTest):
    """Our own captures, as somebody else would have made them."""

    def test_no_start_raises_an_alarm(self):
        rng = random.Random(1)
        retrain = "--set=events={r: {do: retrain, link: slot0, at: 0.3us, every: 2.3us, repeat: 2}}"
        for capture in (
            expander(800, "--set=links.slot0.bit_error_rate=1e-5", retrain),
            capture_of(STRESS, *(f"--set=workloads.{name}.requests=40"
                                 for name in ("cores", "far", "nics", "gpus"))),
            capture_of("ide", "--from=1us", "--to=1.4us", "--link=skid,containment"),
        ):
            self.check(capture)
            whole = foreign.flits_of(capture)
            for flits in whole, foreign.link_layer(whole):
                lines = foreign.text(flits).splitlines(keepends=True)
                for start in [0, *rng.sample(range(len(lines) - 50), 5 if SANITIZED else 25)]:
                    with self.subTest(start=start):
                        self.check("".join(lines[start:]))

    def test_a_cache_may_go_from_below_a_switch_with_requests_open(self):
        load = {**traffic("nic", "hot", outstanding=8, duration="2us"), "footprint": "512B"}
        scenario = rack({"nic": {"kind": "type1", "cache": "128B"}}, {"load": load},
                        {"cut": event("cut", 1000, link="to-nic")},
                        buffers={"hot": {"in": "h0", "size": "512B"}})
        self.assertIn("reconfigured", self.unchecked(self.check(capture_of(self.save(scenario)))))

    def test_the_rollover_is_soon_found(self):
        lines = foreign.text(foreign.flits_of(expander(600, "--from=150ns"))).splitlines(True)
        for start in range(0, 60, 3):
            result = self.check("".join(lines[start:]))
            self.assertLess(self.unchecked(result).get("rollover", [0])[0], 30)
            self.assertGreater(result["links"]["slot0"]["checked"]["reads_compared"], 100)

    def test_encrypted_flits_are_not_taken_for_messages(self):
        capture = capture_of("ide", "--from=1us", "--to=1.4us", "--link=skid")
        result = self.check(Writer().capture(foreign.flits_of(capture)))
        self.assertEqual(list(result["links"]["skid"]["checked"]), ["flits"])
        self.assertIn("unreadable", self.unchecked(result))
        self.assertIn("encrypted", self.unchecked(self.check(capture)))

    def test_a_missing_or_damaged_flit_is_caught(self):
        flits = foreign.link_layer(foreign.flits_of(expander(60)))
        lines = foreign.text(flits).splitlines(keepends=True)
        traffic = [i for i, flit in enumerate(flits) if flit.time_ns > 0]
        protocol = [i for i in traffic if flits[i].data[:5:4] not in (b"\x01\x10", b"\x05\x10")]
        for i in protocol[::5 if SANITIZED else 1]:
            with self.subTest(line=i + 1):
                self.assertEqual(self.status_of("".join(lines[:i] + lines[i + 1:])), 1)
                [(_, data)] = f.damaged([("", flits[i].data)])
                bad = foreign.text([flits[i]._replace(data=data)])
                result = self.check("".join(lines[:i] + [bad] + lines[i + 1:]), 1)
                self.assertIn(("flit-crc", i + 1),
                              [(each["rule"], each["number"]) for each in result["violations"]])

    def test_no_mutation_crashes_it(self):
        rng = random.Random(2)
        capture = capture_of("conflict") + expander(30, "--set=links.slot0.bit_error_rate=2e-5")
        flits = foreign.link_layer(foreign.flits_of(capture_of(
            STRESS, *(f"--set=workloads.{name}.requests=10"
                      for name in ("cores", "far", "nics", "gpus")))))

        def mutated(data, count):
            data = bytearray(data)
            for _ in range(count):
                data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
            return bytes(data)

        def sealed():
            changed = list(flits)
            for i in rng.sample(range(len(flits)), 40):
                payload = mutated(flits[i].data[:16], 2) + flits[i].data[16:64]
                changed[i] = flits[i]._replace(data=foreign.sealed(payload))
            return Writer().capture(changed)

        log = foreign.text(flits[:200]).encode()
        for _ in range(25):
            for data in mutated(capture, 20), mutated(capture[:900], 2), mutated(log, 3), sealed():
                self.assertIn(self.status_of(data), (0, 1, 2))
