"""The rules of `check` for Gen-Z, on captures of runs that are edited here."""

import random

import captures
from checking import RulesTest
from support import event, star, with_managers

FEW_LINES = {"read_share": "50%", "footprint": "2KiB", "requests": 300,
             "outstanding": 8}


def sealed(data):
    """With a good ECRC: polynomial 5BC4F5h, low bit first, from all ones, inverted."""
    crc = 0xFFFFFF
    for bit in range(8 * (len(data) - 3)):
        crc = crc >> 1 ^ (crc ^ data[bit // 8] >> bit % 8) % 2 * 0xAF23DA
    return data[:-3] + (crc ^ 0xFFFFFF).to_bytes(3, "little")


class Edited(RulesTest):
    def setUp(self):
        super().setUp()
        self.write("two.trace", "0x0 W\n0x0 R\n")
        load = {"trace": "two.trace", "format": "ramulator1-dram", "outstanding": 1}
        self.whole = self.capture(star(load))
        self.write_at, self.ack_at, self.read_at, self.response_at = (
            number for number, it in enumerate(self.whole.packets, 1)
            if it.time_ns > 0 and it.interface.startswith("a "))

    def replaced(self, number, **changes):
        """The capture, with some fields of one packet changed."""
        packets = list(self.whole.packets)
        lines = self.flitsim("decode", "genz", packets[number - 1].data.hex()).stdout.splitlines()
        fields = dict(line.split()[:2] for line in lines)
        for name in "LEN", "PCRC", "ECRC", "PadCNT", *changes:
            fields.pop(name, None)
        words = (f"{name}={value}" for name, value in {**fields, **changes}.items()
                 if value is not None)
        data = bytes.fromhex(self.flitsim("encode", "genz", *words).stdout)
        packets[number - 1] = packets[number - 1]._replace(data=data, size=len(data))
        return self.whole._replace(packets=packets)

    def test_wrong_data_shows_only_in_a_capture_of_all_links(self):
        wrong = self.replaced(self.response_at, payload="ff" * 64)
        self.assert_breaks(wrong, "genz-data", self.response_at, self.write_at, self.read_at)
        self.assert_passes(captures.without_notes(wrong), "genz-reads")

    def test_a_response_of_another_size_shows_in_any_capture(self):
        short = self.replaced(self.response_at, payload="00" * 32)
        for form in short, captures.without_notes(short):
            self.assert_breaks(form, "genz-response", self.response_at, self.read_at)

    def test_a_late_one_may_be_to_another_request_that_went_another_way(self):
        short = self.replaced(self.response_at, payload="00" * 32)
        last = short.packets.pop()
        short.packets.append(last._replace(time_ns=last.time_ns + 1000))
        self.assert_breaks(short, "genz-response", self.response_at, self.read_at)
        self.assert_passes(captures.without_notes(short), "genz-responses")

    def test_a_response_with_a_tag_that_nobody_has_used(self):
        stray = self.replaced(self.response_at, Tag="0x77")
        self.assert_breaks(stray, "genz-response", self.response_at)
        self.assert_passes(captures.without_notes(stray), "genz-responses")

    def test_a_length_that_does_not_suit_the_opcode(self):
        long = self.replaced(self.ack_at, Body="00000000", Reason=None, RNR_QD=None, RS=None)
        self.assert_breaks(long, "genz-format", self.ack_at)

    def test_a_damaged_packet_is_only_counted(self):
        packets = list(self.whole.packets)
        packets[-1] = packets[-1]._replace(data=packets[-1].data[:-1] + b"?")
        result = self.assert_passes(self.whole._replace(packets=packets))
        self.assertEqual(result["links"]["a"]["checked"]["damaged_genz_packets"], 1)

    def test_random_changes_with_good_crcs_are_all_read(self):
        rng = random.Random(1)
        packets = []
        for packet in self.whole.packets[-8:] * 150 + self.whole.packets:
            data = bytearray(packet.data)
            data[rng.randrange(5, len(data))] = rng.choice((0xFF, rng.randrange(256)))
            packets.append(packet._replace(data=sealed(bytes(data)), time_ns=len(packets)))
        links = self.check(self.whole._replace(packets=packets))["links"].values()
        self.assertEqual(sum(link["checked"]["genz_packets"] for link in links), len(packets))


class Runs(RulesTest):
    def test_losses_overload_and_two_ways_raise_no_alarm_wherever_a_capture_starts(self):
        raised = {"do": "raise", "part": "mem0", "event": "bist-failure"}
        events = {
            "answers": event("lose", 1000, part="cpu", packets="response", count=5),
            "writes": event("lose", 2000, part="mem0", packets="write", count=3),
            "refuse": event("answer", 3000, part="mem0", reason="insufficient-space", count=4),
            "halts": event("lose", 0, part="mem0", packets="halt"),
            "raise": {**raised, "at": "4us", "repeat": 3, "every": "300ms"},
            "cut": event("cut", 6000, link="b"),
            "restore": event("restore", 900_000, link="b"),
            "pull": {"do": "remove", "part": "mem0", "at": "400ms"},
            "insert": {"do": "insert", "part": "mem0", "at": "401ms"},
        }
        for timeout in "1us", "100us":
            scenario = star(FEW_LINES, {"bit_error_rate": 1e-5}, {"queue_depth": 2},
                            {"timeout": timeout}, events=events)
            with self.subTest(timeout):
                self.assert_any_part_passes(self.capture(with_managers(scenario)))

    def test_an_event_may_be_given_up_partly_unseen(self):
        raised = {"do": "raise", "part": "mem0", "at": "2us"}
        events = {
            "kill": event("kill", 0, part="fm"),
            "cut": event("cut", 1000, link="b"),
            "first": {**raised, "event": "bist-failure"},
            "restore": {"do": "restore", "link": "b", "at": "1s"},
            "second": {**raised, "event": "bist-failure", "at": "8s"},
        }
        scenario = star({"requests": 1}, events=events)
        scenario["components"]["fm"] = {"kind": "genz-manager"}
        scenario["links"]["home"] = {"ends": ["fm", "sw"]}
        self.assert_passes(self.capture(scenario), "genz-event-ids")

    def test_a_retry_is_judged_by_the_conventions_that_the_capture_tells(self):
        own = {"fps_codes": [3, 2, 1], "rnr_intervals": [f"{i}ns" for i in range(0, 800, 100)]}
        capture = self.capture(star(FEW_LINES, memory={"queue_depth": 2}, genz=own))
        self.assert_passes(capture)
        self.assert_passes(captures.without_notes(capture), "genz-retries")
        longer = ",".join(["9000000"] * 8)
        for key, value, rule in (("fps_codes", "3,1,2", "genz-rnr-epoch"),
                                 ("rnr_intervals_ps", longer, "genz-rnr-interval")):
            other = [it._replace(notes={**it.notes, key: value}) for it in capture.interfaces]
            self.assertEqual(list(self.check(capture._replace(interfaces=other))["rules"]), [rule])

    def test_point_to_point_packets_are_reported_as_not_checked(self):
        self.flitsim("run", "genz-p2p", "--to=1us", "--pcap", "p2p.pcapng")
        result = self.json("check", "p2p.pcapng")
        self.assertEqual({it["name"] for it in result["unchecked"]}, {"genz-p2p"})
        self.assertEqual([link["checked"] for link in result["links"].values()], [{}] * 3)
