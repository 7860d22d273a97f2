"""The rules of `check` for ALMPs, CXL.io and PCIe, on streams that are made here bit by bit."""

import random
import struct
import zlib

import captures
from captures import CXL, PCIE, Capture, Interface, Packet
from checking import RulesTest
from flaws_on_the_wire import dma
from support import event

POSTED, NON_POSTED, COMPLETION = 0x00, 0x10, 0x20
ACK, NAK, INIT_FC1, UPDATE_FC, INIT_FC2 = 0x00, 0x10, 0x40, 0x80, 0xC0
ACTIVE, L1, REQUEST = 0x01, 0x04, 0x80


def dllp(kind, rest=0):
    body = bytes([kind]) + rest.to_bytes(3, "big")
    crc = 0xFFFF
    for bit in range(32):
        crc = crc >> 1 ^ (crc ^ body[bit // 8] >> bit % 8) % 2 * 0xD008
    return b"\xf0\xac" + body + struct.pack("<H", crc ^ 0xFFFF) + bytes(8)


def credits(kind, headers, data):
    return dllp(kind, headers << 14 | data)


def tlp(number, *words, payload=b"", ecrc=None):
    body = struct.pack(f">{len(words)}I", *words) + payload + (ecrc or b"")
    size = len(body) // 4 + 2
    check = sum(bin(size & mask).count("1") % 2 << i
                for i, mask in enumerate((0x4D7, 0x6BC, 0x35E, 0x1AF)))
    parity = bin(size ^ check).count("1") % 2
    token = bytes([size % 16 << 4 | 15, parity << 7 | size >> 4, check << 4 | number >> 8,
                   number % 256])
    return token + body + struct.pack("<I", zlib.crc32(struct.pack(">H", number) + body))


def write(number, address=0x1000, size=4):
    enables = 0x0F if size == 4 else 0xFF
    return tlp(number, 0x40000000 | size // 4, enables, address, payload=b"\x07" * size)


def read(number, tag=1, size=4):
    return tlp(number, size // 4, tag << 8 | (0x0F if size == 4 else 0xFF), 0x1000)


def completion(number, tag=1, size=4, left=4):
    return tlp(number, 0x4A000000 | size // 4, left, tag << 8, payload=bytes(size))


def power(number, opcode, parameter=0, payload=0):
    data = struct.pack("<HHQ4x", opcode, parameter, payload)
    return tlp(number, 0x74000004, 0x7E, 0x1E98, 0x68, payload=data)


def almp(state, vlsm=1):
    return b"\xcc\xcc" + (bytes([0, 8, state, vlsm]) * 4).ljust(66, b"\0")


def damaged(packet):
    return packet[:9] + bytes([packet[9] ^ 1]) + packet[10:]


def down(data, **notes):
    return "link down", data, notes


def up(data, **notes):
    return "link up", data, notes


def grant(kind):
    """Of two headers and four units of data, but for the infinite credits of completions."""
    return credits(kind | POSTED, 2, 4) + credits(kind | NON_POSTED, 2, 4) + dllp(kind | COMPLETION)


WAKING = [down(almp(REQUEST | ACTIVE), after="down"), up(almp(ACTIVE)), up(almp(REQUEST | ACTIVE)),
          down(almp(ACTIVE))]
OPENING = [way(grant(kind)) for kind in (INIT_FC1, INIT_FC2) for way in (down, up)]
FIRST = len(WAKING + OPENING) + 1


def link(*flits, start=(*WAKING, *OPENING), link_type=CXL, step_ns=10):
    """A capture that ends at rest, of flits that are each an ALMP or a piece of the stream."""

    def filled(data):
        if link_type == PCIE or len(data) == 68:
            return data.ljust(64, b"\0")
        return b"\xff\xff" + data.ljust(66, b"\0")

    packets = [Packet(way, step_ns * (i + 1), filled(data), len(filled(data)), notes)
               for i, (way, data, notes) in enumerate([*start, *flits])]
    ways = ["link down", "link up"]
    return Capture({"flitsim-capture": 1}, [Interface(link_type, way, {}) for way in ways], packets,
                   dict.fromkeys(ways, "rest"))


def recovery():
    return [down(almp(ACTIVE), after="recovery"), up(almp(ACTIVE))]


class Almps(RulesTest):
    SLEEP = [up(almp(REQUEST | L1)), down(almp(L1))]

    def test_a_link_sleeps_and_wakes(self):
        exchange = [down(almp(L1), after="l1"), up(almp(L1))]
        waking = [down(almp(REQUEST | ACTIVE)), *WAKING[1:]]
        self.assert_passes(link(*self.SLEEP, *exchange, *waking, down(write(0))))

    def test_a_host_may_refuse_by_silence(self):
        self.assert_passes(link(up(almp(REQUEST | L1)), down(write(0)), up(dllp(ACK, 0))))

    def test_a_reserved_state_and_a_host_that_asks_for_l1(self):
        for wrong in almp(0x0F), almp(ACTIVE, vlsm=3), almp(REQUEST | L1):
            self.assert_breaks(captures.without_notes(link(down(wrong))), "almp-format", FIRST)

    def test_a_flit_before_the_handshake_is_over(self):
        self.assert_breaks(link(up(grant(INIT_FC1)), start=WAKING[:3]), "almp-inactive", 4, 3)

    def test_a_flit_after_agreeing_to_sleep_shows_without_link_states_too(self):
        capture = link(*self.SLEEP, down(write(0)))
        for form in capture, captures.without_notes(capture):
            self.assert_breaks(form, "almp-inactive", FIRST + 2, FIRST + 1)

    def test_a_damaged_almp_needs_a_recovery(self):
        self.assert_passes(link(down(damaged(almp(ACTIVE))), *recovery()))
        self.assert_breaks(link(down(damaged(almp(ACTIVE)))), "almp-recovery", FIRST)

    def test_without_link_states_a_status_is_taken_for_a_recovery(self):
        self.assert_passes(captures.without_notes(link(*recovery())), "almp-handshakes")


class DataLink(RulesTest):
    def test_the_known_bytes_are_what_is_made_here(self):
        self.assertEqual(dllp(ACK, 1)[2:8].hex(), "000000011279")
        self.assertEqual(tlp(0, 0x04000001, 0x0F, 0x01000000)[-4:].hex(), "4fa62aff")

    def test_a_damaged_tlp_that_is_replayed_is_no_violation(self):
        result = self.assert_passes(link(
            down(damaged(write(0))), down(write(1)), up(dllp(NAK, 4095)),
            down(write(0)), down(write(1)), up(dllp(ACK, 1))))
        checked = result["links"]["link"]["checked"]
        self.assertEqual((checked["tlps"], checked["damaged_io_packets"]), (2, 1))

    def test_a_damaged_tlp_that_is_acknowledged(self):
        capture = link(down(damaged(write(0))), up(dllp(ACK, 0)))
        self.assert_breaks(capture, "io-ack", FIRST + 1, FIRST)

    def test_a_missing_tlp_shows_by_the_next_or_by_its_ack(self):
        self.assert_breaks(link(down(write(0)), down(write(2))), "io-sequence", FIRST + 1, FIRST)
        self.assert_breaks(link(down(write(0)), up(dllp(ACK, 1))), "io-ack", FIRST + 1, FIRST)

    def test_sequence_numbers_wrap_in_a_capture_that_starts_anywhere(self):
        flits = [down(write(4095)), up(dllp(ACK, 4095)), down(write(0))]
        self.assert_passes(link(*flits, start=()), "io-credit-limits")
        self.assert_breaks(link(*flits, down(write(2)), start=()), "io-sequence", 4, 3)

    def test_a_capture_may_start_in_a_replay_that_an_earlier_ack_cuts_short(self):
        self.assert_passes(link(down(write(140)), down(write(146)), start=()))

    def test_a_replay_with_other_contents(self):
        self.assert_passes(link(down(write(0)), down(write(0))))
        self.assert_breaks(link(down(write(0)), down(write(0, 0x2000))), "io-replay", FIRST + 1)

    def test_a_replay_with_damaged_tlps_is_still_one_replay(self):
        numbers = range(8)
        first = [down(write(number)) for number in numbers]
        again = [down(damaged(write(n)) if n % 2 else write(n)) for n in numbers]
        self.assert_passes(link(first[0], up(dllp(ACK, 0)), *first[1:], *again, start=()))
        self.assert_breaks(link(*first[:1] * 4), "io-silence", FIRST + 3, FIRST)

    def test_a_receiver_that_has_sent_a_nak_is_silent_until_that_tlp_arrives(self):
        replay = down(damaged(write(8))), down(write(9))
        self.assert_passes(link(down(write(9)), up(dllp(NAK, 7)), *replay * 3, start=()))
        dropped = [down(write(number)) for number in (7, 8, 9)]
        late = down(write(6)), down(write(7)), up(dllp(NAK, 7))
        self.assert_passes(link(*dropped, *late, *replay * 3, start=()))
        self.assert_breaks(link(*dropped, up(dllp(ACK, 9)), *replay * 3, start=()), "io-silence",
                           10, 3)

    def test_credits_for_headers_and_for_data(self):
        more = up(credits(UPDATE_FC | POSTED, 3, 5))
        self.assert_passes(link(down(write(0)), down(write(1)), more, down(write(2))))
        for size in 4, 36:
            flits = [down(write(number, size=size)) for number in range(3 if size == 4 else 2)]
            self.assert_breaks(link(*flits), "io-credits", FIRST + len(flits) - 1, FIRST - 1)

    def test_an_update_of_more_than_half_the_counter(self):
        self.assert_passes(link(up(credits(UPDATE_FC | POSTED, 127, 4))))
        self.assert_breaks(link(up(credits(UPDATE_FC | POSTED, 128, 4))), "io-update", FIRST,
                           FIRST - 1)

    def test_a_framing_error_needs_a_recovery(self):
        noise = down(b"\x12\x34\x56\x78")
        self.assert_passes(link(noise, *recovery(), down(write(0))))
        self.assert_breaks(link(noise), "io-framing", FIRST)

    def test_a_pcie_link_without_states_is_picked_up_again_after_one(self):
        capture = link(down(b"\x12\x34\x56\x78"), down(write(5)), up(dllp(ACK, 5)),
                       down(write(7)), start=OPENING, link_type=PCIE)
        self.assert_breaks(captures.without_notes(capture), "io-sequence", 8, 6)

    def test_a_new_init_fc_shows_a_reset(self):
        self.assert_passes(captures.without_notes(
            link(down(read(0)), *WAKING, *OPENING, down(read(0)), up(completion(0)))))

    def test_a_tlp_that_ends_with_its_flit(self):
        full = write(0, size=44)
        self.assertEqual(len(full), 64)
        self.assert_passes(link(down(full), down(b"")))
        self.assert_breaks(link(down(full)), "io-flit-end", FIRST)
        self.assert_breaks(link(down(full), down(b""), step_ns=5001), "io-flit-end", FIRST)


class Transactions(RulesTest):
    def test_a_write_across_4_kib(self):
        self.assert_breaks(link(down(write(0, 0x1FFC, 8))), "io-malformed", FIRST)

    def test_an_ecrc(self):
        words = 0x40008001, 0x0F, 0x1000
        good = zlib.crc32(struct.pack(">4I", words[0] | 0x01004000, *words[1:], 0))

        def sent_with(ecrc):
            return link(down(tlp(0, *words, payload=bytes(4), ecrc=struct.pack("<I", ecrc))))

        self.assert_passes(sent_with(good))
        self.assert_breaks(sent_with(good ^ 1), "io-ecrc", FIRST)

    def test_a_tag_is_taken_until_its_completion_or_the_shortest_time_out(self):
        twice = down(read(0)), down(read(1)), up(completion(0))
        self.assert_breaks(link(*twice), "io-tag", FIRST + 1, FIRST)
        self.assert_passes(link(*twice, step_ns=50_000))

    def test_a_completion_in_two_parts(self):
        first = [down(read(0, size=8)), up(completion(0, left=8))]
        self.assert_passes(link(*first, up(completion(1, left=4))))
        self.assert_breaks(link(*first, up(completion(1, left=8))), "io-completion", FIRST + 2,
                           FIRST)
        self.assert_breaks(link(*first), "io-unanswered", FIRST)
        self.assert_passes(link(*first)._replace(ends={}))

    def test_a_completion_for_no_request(self):
        again = down(read(0)), up(completion(0)), up(completion(1))
        self.assert_breaks(link(*again), "io-completion", FIRST + 2, FIRST, FIRST + 1)
        self.assert_breaks(link(up(completion(0))), "io-completion", FIRST)
        self.assert_passes(link(up(completion(0)), start=()), "io-completions")

    def test_a_second_prefix_is_not_checked(self):
        self.assert_passes(link(down(tlp(0, 0x8E000100, 0x91000001, 1, 0x0F, 0))), "io-prefixes")

    def test_a_power_message_needs_a_credit(self):
        pmreq, credit = 0x04, power(0, 0xFE, payload=1)
        self.assert_passes(link(up(credit), down(power(0, pmreq, 1))))
        self.assert_breaks(link(down(power(0, pmreq, 1))), "io-pm-credits", FIRST)

    def test_only_the_function_that_has_answered_gpf_must_be_silent(self):
        gpf, phase_2 = 0x06, 2 << 16
        flush = down(power(0, gpf, 1, phase_2)), up(power(0, gpf, 0, phase_2))
        self.assert_breaks(link(*flush, up(write(1))), "io-pm-silence", FIRST + 2, FIRST + 1)
        self.assert_passes(link(*flush, up(tlp(1, 0x40000001, 0x0208000F, 0, payload=bytes(4)))))

    def test_random_tlps_with_good_crcs_are_all_read(self):
        rng = random.Random(1)
        kinds = 0x00, 0x04, 0x0A, 0x20, 0x32, 0x40, 0x44, 0x4A, 0x4A, 0x4C, 0x72, 0x74
        flits, counts = [], {down: 0, up: 0}
        for _ in range(3000):
            way, kind, length = rng.choice((down, up)), rng.choice(kinds), rng.choice((1, 2, 2, 4))
            length = 1024 if rng.random() < 0.01 else length
            first = kind << 24 | rng.randrange(3) << 10 | length % 1024
            rest = [rng.choice((0, 1, 2, 8, 0x0F, 0xFF, 0x1000, rng.getrandbits(32)))
                    for _ in range(3 if kind & 0x20 else 2)]
            payload = rng.randbytes(4 * length) if kind & 0x40 else b""
            data = tlp(counts[way], first, *rest, payload=payload) + bytes(4)
            flits += (way(data[at:at + 64]) for at in range(0, len(data), 64))
            counts[way] += 1
        self.assertEqual(self.check(link(*flits))["links"]["link"]["checked"]["tlps"], 3000)


class Runs(RulesTest):
    LOAD = {"read_share": "50%", "footprint": "64KiB", "ats": True, "requests": 1500,
            "outstanding": 8}
    EVENTS = {
        "move": event("remap", 3000, workload="load", repeat=5, every="2us"),
        "retrain": event("retrain", 5000, link="slot"),
        "spoil": event("corrupt", 9000, link="slot", what="lcrc", direction="up", count=3),
        "flr": event("reset", 20_000, part="dev", kind="function", duration="1us"),
        "hot": event("reset", 40_000, part="dev", duration="1us"),
    }

    def test_errors_sleep_and_resets_raise_no_alarm_wherever_a_capture_starts(self):
        for kind in "type1", "pcie":
            for keys in {"bit_error_rate": 2e-5}, {"l1_after": "100ns"}:
                with self.subTest(kind=kind, **keys):
                    scenario = dma(self.LOAD, kind, keys, events=self.EVENTS)
                    self.assert_any_part_passes(self.capture(scenario))

    def test_times_may_be_shifted(self):
        capture = self.capture(dma({"requests": 1}))
        later = [it._replace(time_ns=it.time_ns + 5000) for it in capture.packets]
        self.assert_passes(capture._replace(packets=later))

    def test_it_counts_the_tlps_that_the_simulator_does(self):
        scenario = dma(self.LOAD, link={"bit_error_rate": 2e-5})
        sent = self.simulate(scenario)["links"]["slot"]
        expected = sum(sent[way]["io"][kind] for way in ("down", "up")
                       for kind in ("posted", "non_posted", "completions"))
        whole = self.check(self.capture(scenario))["links"]["slot"]["checked"]
        boot = self.check(self.capture(scenario, "--to=1ps"))["links"]["slot"]["checked"]
        self.assertEqual(whole["tlps"] - boot["tlps"], expected)

    def test_each_flit_with_a_tlp_is_missed(self):
        capture = self.capture(dma({"read_share": "0%", "requests": 200}, "pcie"))
        writes = [i for i, it in enumerate(capture.packets)
                  if it.interface == "slot up" and it.time_ns > 0 and it.data[:2] != b"\xf0\xac"
                  and any(it.data)]
        for lost in writes[::len(writes) // 8]:
            rest = capture.packets[:lost] + capture.packets[lost + 1:]
            with self.subTest(lost):
                rules = self.check(capture._replace(packets=rest))["rules"]
                self.assertTrue({"io-ack", "io-sequence", "io-framing"} & set(rules), rules)
