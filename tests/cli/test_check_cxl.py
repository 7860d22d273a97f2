"""The rules of CXL.cache and CXL.mem in `flitsim check`, on conversations of a few flits."""

import flits as f
import foreign
from flits import START
from support import CommandTest

A, B = 0x1_0000_0040, 0x2000
ONES, RAMP = b"\x01" * 64, bytes(range(64))
READ = f.m2s("MemRd", 5, A)
OTHER = f.m2s("MemRd", 6, B)
WRITTEN = f.mem_write(1, A, RAMP) + f.ndr(1)


def granted(state, opcode="RdOwn"):
    return f.request(opcode, 1, A) + f.go(state, 1) + f.h2d_data(1)


class Conversation(CommandTest):
    def check(self, flits, status):
        log = "".join(f"{way} {data.hex()}\n" for way, data in flits)
        return self.json("check", "-", stdin=log, status=status)

    def passes(self, flits):
        return self.check(flits, 0)

    def breaks(self, rule, before, culprit, after=(), earlier=None):
        """The one violation is at the last flit of `culprit`, and names those `earlier` lines."""
        result = self.check(before + culprit + list(after), 1)
        [violation] = result["violations"]
        self.assertEqual((violation["rule"], violation["number"], violation["direction"]),
                         (rule, len(before + culprit), culprit[-1][0]), violation["message"])
        if earlier is not None:
            self.assertEqual([each["number"] for each in violation["earlier"]], earlier)
        return violation["message"]

    def unchecked(self, flits):
        return {each["name"] for each in self.passes(flits)["unchecked"]}


class Flits(Conversation):
    def test_the_builders_make_the_bytes_that_the_specification_s_masks_give(self):
        [(_, data)] = f.init_param("down")
        self.assertEqual(data.hex(), "010000008c0000000200003f".ljust(128, "0") + "e557")

    def test_a_whole_conversation_leaves_nothing_unchecked(self):
        result = self.passes(START + WRITTEN + READ + f.drs(5, RAMP) + f.acks("up", 6))
        self.assertEqual(result["unchecked"], [])
        self.assertEqual(result["links"], {"link": {"down": 6, "up": 7, "checked": {
            "flits": 13, "mem_messages": 4, "reads_compared": 1}}})

    def test_packing(self):
        data_owed = f.mem_write(1, A, RAMP)[:1]
        self.assertIn("a slot other than G0 where data is owed; the rollover is 1",
                      self.breaks("flit-packing", START + data_owed, READ, earlier=[7]))
        self.breaks("flit-packing", START, f.flit("down", 7 << 5 | f.EMPTY_SLOTS))

    def test_a_control_flit_of_a_reserved_type(self):
        self.breaks("flit-control", START, f.control("up", 0x05))

    def test_a_second_init_param_is_a_reset_if_the_other_end_agrees(self):
        self.passes(START + READ + START + READ)
        self.breaks("flit-init", START + f.init_param("down"), f.credits("up", 7), earlier=[7])

    def test_acknowledgments_show_a_missing_flit(self):
        self.passes(START + READ + f.acks("up", 4))
        self.breaks("flit-missing", START, f.acks("up", 4), earlier=[5])

    def test_the_retry_buffer_never_fills(self):
        start = f.init_param("down", wrap=21) + f.init_param("up")
        idle = f.credits("down", 0)
        self.passes(start + 20 * idle + f.acks("up", 1) + idle)
        self.breaks("retry-buffer", start + 20 * idle, idle, earlier=[1])

    def test_credits(self):
        start = START[:2] + f.credits("up", 9)
        self.passes(start + READ + f.credits("up", 9) + OTHER)
        self.breaks("credit-overrun", start + READ, OTHER, earlier=[3, 4])
        self.assertIn("credits", self.unchecked(READ + OTHER))


class Retry(Conversation):
    ASKED = f.retry_req("up", 3)
    ANSWERED = ASKED + f.retry_ack("down", 3)

    def test_a_replay_counts_once_on_either_side_of_the_error(self):
        answers = f.drs(5) + f.drs(6) + f.acks("up", 5)
        for first in READ, f.damaged(READ):
            result = self.passes(START + first + OTHER + self.ANSWERED + READ + OTHER + answers)
            self.assertEqual(result["unchecked"], [])
            self.assertEqual(result["links"]["link"]["checked"]["mem_messages"], 4)

    def test_a_replay_equals_the_original(self):
        wrong = f.m2s("MemRd", 7, B)
        for first in READ, f.damaged(READ):
            self.breaks("retry-replay", START + first + OTHER + self.ANSWERED + READ, wrong,
                        earlier=[8, 20])

    def test_the_bad_flit_may_have_been_one_that_is_not_replayed(self):
        self.passes(START + f.damaged(f.control("down", 0x01)) + OTHER + self.ANSWERED + OTHER)

    def test_data_that_is_nearly_a_retry_flit_is_replayed_as_data(self):
        line = bytes.fromhex("f7fa8df3017cf15d")
        sent = f.flit("up", 5 << 5 | f.WHOLE_LINE | 0x531 << 32 | 0x631 << 72, bytes(48))
        sent += [("up", foreign.sealed(line))]
        sent += f.flit("up", 1 << 11 | 1 << 14) + f.credits("up", 9)
        self.passes(START + READ + OTHER + f.damaged(sent[:1]) + sent[1:]
                    + f.retry_req("down", 3) + f.retry_ack("up", 3) + sent)

    def test_a_bad_crc_needs_a_retry(self):
        self.breaks("flit-crc", START, f.damaged(READ), f.acks("up", 4))
        self.breaks("flit-crc", OTHER, f.damaged(READ), 255 * f.credits("down", 0))
        self.assertEqual(self.unchecked(START + f.damaged(READ) + OTHER), {"unrepaired"})

    def test_nothing_but_bad_crcs_is_a_fault_unless_the_receiver_objects(self):
        self.breaks("flit-crc", f.ndr(9), f.damaged(READ), 15 * f.damaged(READ))
        self.passes(16 * f.damaged(READ) + self.ASKED)

    def test_so_does_a_bad_protocol_id_unless_one_byte_is_good(self):
        def with_ids(flits, both=b"\x55\x55"):
            return [(way, both + data) for way, data in flits]

        end = with_ids(f.acks("up", 4))
        self.passes(with_ids(START) + with_ids(READ, b"\x55\x54") + end)
        result = self.check(with_ids(START) + with_ids(READ, b"\x54\x54") + end, 1)
        self.assertEqual(result["rules"]["protocol-id"], 1)

    def test_frames(self):
        self.breaks("retry-frames", START, f.retry_req("up", 3, frames=4))
        self.passes(START + f.damaged(f.control("up", 0x31)) + f.retry_req("up", 3, frames=4))

    def test_sequence_numbers(self):
        self.breaks("retry-sequence", START, f.retry_req("up", 4))
        self.breaks("retry-sequence", START + f.acks("up", 3), f.retry_req("up", 2))
        self.passes(START + f.acks("up", 3) + 61 * f.credits("down", 0) + f.retry_req("up", 0))

    def test_an_unseen_reset_may_begin_with_a_retry(self):
        again = f.retry_req("up", 0) + f.init_param("up") + f.credits("down", 7)
        self.passes(START + f.acks("up", 3) + f.damaged(f.init_param("down")) + again
                    + f.retry_ack("down", 0) + f.init_param("down"))

    def test_an_ack_echoes_a_request(self):
        self.breaks("retry-ack", START, f.retry_ack("down", 3))
        self.breaks("retry-ack", START + READ + self.ASKED, f.retry_ack("down", 4), earlier=[13])

    def test_recovery_may_lose_flits_where_no_almp_shows_it(self):
        owed = [("up", foreign.sealed(RAMP))]
        asked = f.retry_req("down", 3) + OTHER + self.ASKED
        self.passes(START + owed + self.ASKED + f.retry_req("down", 3))
        self.passes(START + asked + f.retry_ack("down", 3) + READ + OTHER)


class Mem(Conversation):
    def test_requests(self):
        self.passes(START + f.m2s("MemSpecRd", 5, A) + READ)
        self.breaks("mem-request", START, f.m2s(7, 5, A))
        self.breaks("mem-request", START, f.m2s("MemRd", 5, A, snoop=1, meta=2))

    def test_a_device_without_cxl_cache_whose_reads_have_no_ndr_is_of_type_3(self):
        start = START[:2] + 9 * f.credits("up", 0xF) + f.credits("down", 0xF)
        snooping = f.m2s("MemRd", 6, A, snoop=3)
        self.passes(start + snooping)
        self.breaks("mem-request", start + READ + f.drs(5) + READ, snooping)

    def test_tags(self):
        self.breaks("mem-tag", START + READ, f.drs(6), earlier=[])
        self.breaks("mem-tag", START + READ + f.drs(5), f.drs(5), earlier=[7, 9])
        self.breaks("mem-tag", START + READ, READ, earlier=[7])
        self.breaks("mem-tag", START + f.mem_write(5, A, RAMP), f.drs(5))

    def test_each_logical_device_has_its_own_tags(self):
        both = START + READ + f.m2s("MemRd", 5, A, ld=3)
        self.passes(both + f.drs(5, ONES, ld=3) + f.drs(5, RAMP))
        self.assertIn("Tag 0x5 of LD-ID 2", self.breaks("mem-tag", both, f.drs(5, ld=2)))

    def test_data_may_come_in_halves(self):
        half = f.drs(5, bytes(32))
        self.assertEqual(self.unchecked(START + READ + 2 * half), set())
        self.assertEqual(self.unchecked(START + READ + half), {"open-request"})
        self.breaks("mem-tag", START + READ + 2 * half, half)

    def test_completions(self):
        owning = f.m2s("MemInv", 5, A, snoop=3, meta=2)
        self.passes(START + owning + f.ndr(5, "Cmp-E"))
        self.breaks("mem-response", START + owning, f.ndr(5, "Cmp-S"), earlier=[7])
        self.breaks("mem-response", START + f.mem_write(5, A, RAMP), f.ndr(5, 7))

    def test_in_mid_stream_a_tag_may_have_one_earlier_request(self):
        self.assertIn("earlier-request", self.unchecked(OTHER + f.ndr(9)))
        self.breaks("mem-tag", OTHER + f.ndr(9), f.ndr(9))

    def test_data(self):
        self.assertEqual(
            self.breaks("mem-data", START + WRITTEN + READ, f.drs(5, ONES), earlier=[8, 10]),
            "byte 0 of line 0x100000040 is 0x01, but was written as 0x00")
        self.breaks("mem-data", START + READ + f.drs(5, RAMP) + READ, f.drs(5, ONES))

    def test_in_mid_stream_the_device_may_be_viral_until_a_write_lasts(self):
        start = OTHER + f.ndr(9)
        lost = f.mem_write(1, A, ONES) + f.ndr(1) + READ
        self.assertIn("lost-write", self.unchecked(start + lost + f.drs(5, RAMP)))
        for before, status in (RAMP, 0), (bytes(64), 1):
            self.check(start + READ + f.drs(5, before) + WRITTEN + READ + f.drs(5, RAMP) + lost
                       + f.drs(5, RAMP), status)

    def test_byte_enables(self):
        merged = START + WRITTEN + f.mem_write(1, A, ONES, enables=0xF0) + f.ndr(1) + READ
        self.passes(merged + f.drs(5, RAMP[:4] + ONES[:4] + RAMP[8:]))
        self.breaks("mem-data", merged, f.drs(5, ONES))

    def test_a_read_that_overlaps_a_write_may_see_either(self):
        write = f.mem_write(2, A, ONES)
        for data in ONES, RAMP:
            self.passes(START + WRITTEN + write + READ + f.ndr(2) + f.drs(5, data))
            self.passes(START + WRITTEN + READ + write + f.ndr(2) + f.drs(5, data))
            self.passes(START + f.mem_write(1, A, RAMP) + write + f.ndr(1) + f.ndr(2) + READ
                        + f.drs(5, data))

    def test_poison_may_arise_but_not_vanish(self):
        self.passes(START + WRITTEN + READ + f.drs(5, ONES, poison=1))
        self.breaks("mem-poison", START + f.mem_write(1, A, RAMP, poison=1) + f.ndr(1) + READ,
                    f.drs(5, RAMP))

    def test_without_cxl_io_a_line_may_change_in_a_pause(self):
        flits = START + WRITTEN + READ + f.drs(5, ONES)
        for step_ns, status in (100, 1), (1000, 0):
            log = "".join(f"{i * step_ns}ns {way} {data.hex()}\n"
                          for i, (way, data) in enumerate(flits))
            result = self.json("check", "-", stdin=log, status=status)
        self.assertEqual([each["name"] for each in result["unchecked"]], ["changed-data"])


class Cache(Conversation):
    SNOOP = f.snoop("SnpInv", 9, A)
    EVICT = f.request("DirtyEvict", 2, A)
    PULL = f.pull("GO_WritePull", 2, 8)
    TAKEN = SNOOP + f.answer("RspIFwdM", 9) + f.d2h_data(9)

    def test_encodings(self):
        self.breaks("cache-encoding", START, f.request(0x1F, 1, A))
        self.breaks("cache-encoding", START, f.snoop(0, 1, A))

    def test_ids(self):
        self.breaks("cache-id", START, f.go("S", 1))
        self.breaks("cache-id", START, f.answer("RspIHitI", 1))
        self.breaks("cache-id", START + f.request("RdCurr", 1, A), f.request("RdCurr", 1, B))
        self.breaks("cache-id", START + self.SNOOP + f.answer("RspIHitI", 9), f.d2h_data(9))

    def test_responses(self):
        self.breaks("cache-response", START + f.request("RdShared", 1, A), f.go("E", 1),
                    earlier=[7])
        self.breaks("cache-response", START + granted("E") + self.SNOOP, f.answer("RspSHitSE", 9))

    def test_a_forward_ends_a_request_for_the_device_s_own_memory(self):
        forward = f.m2s("MemRdFwd", 1, A, meta=0)
        self.passes(START + 2 * (f.request("RdOwn", 1, A) + forward))
        self.breaks("cache-response", START + f.request("WrInv", 1, A), forward)

    def test_a_go_never_follows_an_open_snoop(self):
        asked = START + f.request("RdShared", 1, A) + self.SNOOP
        self.passes(asked + f.answer("RspIHitI", 9) + f.go("S", 1))
        self.breaks("coherence-order", asked, f.go("S", 1), earlier=[8])

    def test_a_snoop_never_follows_an_open_snoop_or_pull(self):
        self.breaks("coherence-order", START + self.SNOOP, f.snoop("SnpCur", 7, A))
        self.breaks("coherence-order", START + granted("M") + self.EVICT + self.PULL, self.SNOOP)

    def test_an_answer_is_from_the_granted_state(self):
        self.passes(START + granted("E") + self.SNOOP + f.answer("RspIHitI", 9))
        self.breaks("coherence-answer", START + granted("M") + self.SNOOP, f.answer("RspIHitI", 9),
                    earlier=[8, 11])
        self.breaks("coherence-answer", START + granted("S", "RdShared") + self.SNOOP,
                    f.answer("RspIFwdM", 9))

    def test_a_request_is_from_it_too(self):
        self.breaks("coherence-request", START + granted("S", "RdShared"), self.EVICT, earlier=[8])
        self.breaks("coherence-request", START + granted("M"), f.request("RdOwn", 2, A))
        self.passes(START + granted("M") + self.SNOOP + f.request("RdOwn", 2, A))

    def test_an_eviction_that_a_snoop_has_met_is_bogus(self):
        for order in self.EVICT + self.TAKEN, self.TAKEN + self.EVICT:
            self.passes(START + granted("M") + order + self.PULL + f.d2h_data(8, bogus=1))
            self.breaks("coherence-bogus", START + granted("M") + order + self.PULL, f.d2h_data(8))
        self.breaks("coherence-bogus", START + granted("M") + self.EVICT + self.PULL,
                    f.d2h_data(8, bogus=1))


class Notes(Conversation):
    """What only a capture's notes make sure."""

    def capture(self, links, end="rest", hosts="hh"):
        """`links` is a list of (link number, flits, the note on the first of them)."""
        writer = foreign.Writer()
        blocks = [writer.section((foreign.COMMENT, b"flitsim-capture=1"))]
        for number, host in enumerate(hosts):
            notes = f"sender={host} sender_kind=host receiver_kind=type1".encode()
            blocks += [writer.interface((foreign.NAME, f"l{number} down".encode()), (3, notes)),
                       writer.interface((foreign.NAME, f"l{number} up".encode()))]
        for number, flits, note in links:
            blocks += [writer.packet(2 * number + (way == "up"), 0, data,
                                     *([(foreign.COMMENT, note)] if note and i == 0 else []))
                       for i, (way, data) in enumerate(flits)]
        for index in range(2 * len(hosts)):
            blocks.append(writer.block(5, writer.pack("3I", index, 0, 0),
                                       [(foreign.COMMENT, f"end={end}".encode())]))
        return b"".join(blocks)

    def rules(self, links, status=1, **keys):
        return self.json("check", "-", stdin=self.capture(links, **keys), status=status)["rules"]

    def test_what_is_open_at_rest_stays_so(self):
        for flits, rule in (READ, "mem-unanswered"), (Cache.SNOOP, "cache-unanswered"):
            links = [(0, START + flits, b"")]
            self.assertEqual(self.rules(links), {"credit-leak": 1, rule: 1})
            for end in "cut", "down":
                self.rules(links, 0, end=end)

    def test_two_links_of_one_host_do_not_both_own_a_line(self):
        both = [(0, START + granted("S", "RdShared"), b"after=down"),
                (1, START + granted("E"), b"after=down")]
        goes_on = [(0, f.request("RdCurr", 3, B), b"")]
        self.assertEqual(self.rules(both + goes_on, end="cut"), {"coherence-owner": 1})
        self.assertEqual(self.rules(both, end="cut"), {"coherence-owner": 1})
        self.rules(both, 0, end="down")
        self.rules(both + goes_on, 0, end="cut", hosts="hg")
        self.rules(both + [(0, START + goes_on[0][1], b"after=down")], 0, end="cut")

    def test_init_param_comes_once(self):
        links = [(0, START + f.init_param("up"), b"after=down")]
        self.assertEqual(self.rules(links, end="cut"), {"flit-init": 1})

    def test_recovery_may_lose_init_param(self):
        lost = f.credits("up", 7) + f.retry_req("down", 0) + f.retry_ack("up", 0)
        self.rules([(0, f.control("down", 0x01), b"after=down"),
                    (0, lost + f.init_param("up"), b"after=recovery")], 0, end="cut")
