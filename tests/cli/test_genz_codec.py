"""flitsim decode genz and encode genz, against bytes from linux-genz/genz-utils (6a64a235)."""

import csv

from support import SHARED, CommandTest, needs_samples

READ = "c2000063060110000000002000000000001000000035a995"
ACK = "8100001c000220000000000000b02041"
RNR = "8100083000032000c092302800903189"
EVENT = "e10000aa0a004000c0ffc004003000000000010000000000008719db"
UUID = "00112233-4455-6677-8899-aabbccddeeff"

EVENT_FIELDS = "SCID=4 DCID=1 Deadline=0x3ff IV=1 IfaceID=3 EventID=1"
KNOWN_PACKETS = {
    "OCL=0 OpCode=0x1b SCID=1 DCID=2 Tag=1 RDSize=64 Addr=0x1000": READ,
    "addr=4096 RDSIZE=0X40 tag=1 dcid=2 scid=1 KIND=core64read": READ,
    "OpCode=Read SCID=1 DCID=2 Tag=1 RDSize=64 Addr=0x1000 LEN=6 PCRC=0x18 ECRC=0x95a935": READ,
    "SCID=2 DCID=1 Tag=2": ACK,
    "SCID=2 DCID=1 Tag=2 DSID=0 SSID=- RKey=0 Addr=0x0 PadCNT=0 payload= NextHdr=- MGRUUID=0": ACK,
    "SCID=2 DCID=1 Tag=3 VC=1 Deadline=587 Reason=rnr-epoch-0 RNR_QD=3": RNR,
    f"OCL=Control OpCode=UnsolicitedEvent Event=new-peer-component {EVENT_FIELDS}": EVENT,
    f"OpCode=ControlUnsolicitedEvent Event=9 {EVENT_FIELDS}": EVENT,
}

NOT_NUMBERS = {"payload", "NextHdr", "MGRUUID"}


def vectors():
    """The kind, fields and bytes of each row."""
    with open(SHARED / "reference" / "genz-vectors.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader((line for line in file if line[0] != "#"), delimiter="\t"))
    for row in rows:
        del row["id"]
        kind, packet, other = row.pop("kind"), row.pop("packet"), row.pop("other")
        row.update(pair.split("=") for pair in other.split(";"))
        yield kind, {name: value for name, value in row.items() if value != "-"}, packet


def written(name, value):
    return value if name in NOT_NUMBERS else hex(int(value, 16))


class GenzCodec(CommandTest):
    def encode(self, fields):
        return self.flitsim("encode", "genz", *fields.split()).stdout.strip()

    def shown(self, fields):
        """What decode prints of the packet with these fields, with single spaces."""
        return " ".join(self.flitsim("decode", "genz", self.encode(fields)).stdout.split())

    def test_known_packets(self):
        for fields, packet in KNOWN_PACKETS.items():
            with self.subTest(fields):
                done = self.flitsim("encode", "genz", *fields.split())
                self.assertEqual((done.stdout, done.stderr), (packet + "\n", ""))

    @needs_samples
    def test_every_vector_decodes_to_its_fields_and_all_others_are_zero(self):
        self.assertGreaterEqual(len(list(vectors())), 18)
        for kind, fields, packet in vectors():
            with self.subTest(packet):
                result = self.json("decode", "genz", packet)
                expected = dict.fromkeys(result["fields"], "0x0")
                expected.update({name: written(name, value) for name, value in fields.items()})
                self.assertEqual(result["fields"], expected)
                self.assertEqual((result["kind"], result["crc_ok"]), ("genz", True))
                done = self.flitsim("decode", "genz", packet)
                self.assertIn(f" {kind}\n", done.stdout)
                self.assertEqual(done.stderr, "")

    @needs_samples
    def test_every_vector_encodes_from_all_its_fields_or_from_the_fewest(self):
        derived = {"OCL", "OpCode", "LEN", "PCRC", "ECRC", "PadCNT", "GC", "RK", "NH"}
        for kind, fields, packet in vectors():
            with self.subTest(packet):
                words = {name: f"{name}={written(name, value)}" for name, value in fields.items()}
                self.assertEqual(self.encode(" ".join(words.values())), packet)
                if "Mask" in fields:
                    words["Mask"] = "Mask=" + fields["Mask"]
                fewest = [word for name, word in words.items() if name not in derived]
                self.assertEqual(self.encode(f"kind={kind} {' '.join(fewest)}"), packet)

    def test_the_places_of_fields_that_no_vector_sets(self):
        for fields, bit in {
            "kind=Core64Read LP=1": 64 + 20,
            "kind=Core64Write MS=1": 64 + 28,
            "kind=Core64ReadResponse LP=1": 64 + 20,
            "kind=Core64ReadResponse MS=1": 64 + 26,
            "OCL=0x18 Opaque=1": 64 + 20,
            "OCL=0x18 Tail=1": 96,
        }.items():
            with_it, without = (int.from_bytes(bytes.fromhex(self.encode(words))[:-3], "little")
                                for words in (fields, fields.split()[0]))
            self.assertEqual(with_it ^ without, 1 << bit, fields)

    def test_other_forms_of_a_value(self):
        for one, other in [
            (f"MGRUUID={UUID}", f"MGRUUID={UUID.replace('-', '').upper()}"),
            ("RDSize=0", "RDSize=256"),
        ]:
            self.assertEqual(self.encode(f"kind=ControlRead {one}"),
                             self.encode(f"kind=ControlRead {other}"))

    def test_meanings(self):
        for fields, meaning in {
            "Reason=7": "Reason 0x7 invalid-access-permission (non-transient-error)",
            "Reason=0x3f": "not assigned (non-transient-error)",
            "kind=ControlReadResponse RRSPReason=poison-detected": "0xe poison-detected (non-",
            "kind=ControlRead": "RDSize 0x0 256 bytes",
            "kind=ControlUnsolicitedEvent Event=4": "component containment (critical)",
            "kind=ControlUnsolicitedEvent Event=1 ES=6": "ES 0x6 invalid-access-key",
            "kind=ControlUnsolicitedEvent Event=0x28 ES=2": "ES 0x2 attention-button",
            "OCL=Vendor3 OpCode=5": "OCL 0x1a Vendor3 OpCode 0x5 vendor-defined (opaque)",
            "OpCode=Interrupt": "OpCode 0x8 Core64Interrupt (opaque)",
            "OCL=6": "OCL 0x6 unknown OpCode 0x0 unknown (opaque)",
        }.items():
            self.assertIn(meaning, self.shown(fields))

    def test_the_longest_packet(self):
        body = (bytes(range(244)) * 2).hex()
        packet = self.encode(f"OCL=0x1f payload={body}")
        self.assertEqual((len(packet), packet[24:-8]), (2 * 504, body))
        self.assertEqual(self.json("decode", "genz", packet)["fields"]["payload"], body)

    def test_a_bad_crc_or_length_is_decoded_with_status_1(self):
        for packet, finding in {
            ACK[:-1] + "0": "bad; the bytes give 0x4120b0",
            "81000020" + ACK[8:]: "bad; VC and LEN give 0x7",
            ACK + "00000000": "bad; the bytes give 0x5\n",
        }.items():
            self.assertIn(finding, self.flitsim("decode", "genz", packet, status=1).stdout)
            result = self.json("decode", "genz", packet, status=1)
            self.assertEqual((result["crc_ok"], result["fields"]["Tag"]), (False, "0x2"))

    def test_odd_packets_can_be_made_and_are_warned_of(self):
        for fields, warning in {
            "ECRC=0x1": "the LEN, PCRC or ECRC given is wrong",
            "LEN=0x5": "the LEN, PCRC or ECRC given is wrong",
            "kind=Core64Read Tail.Reserved=0x10": "reserved bits are sent as 0",
            "kind=ControlUnsolicitedEvent Tag=0x1": "Tag of an Unsolicited Event is reserved",
            "kind=Core64Read Body=00000001": "no packet with this OpCode and these flags",
        }.items():
            done = self.flitsim("encode", "genz", *fields.split())
            self.assertIn(warning, done.stderr)
            name, value = fields.split()[-1].split("=")
            self.assertEqual(self.json("encode", "genz", *fields.split())["fields"][name], value)

    def test_bad_input(self):
        for size in 12, 18, 508:
            self.refused("decode", "genz", "00" * size,
                         saying=f"16 to 504 bytes, in whole words of 4; found {size}")
        for fields, saying in {
            "DCID=4096": "4096 does not fit in DCID, whose largest value is 0xfff",
            "Tga=1": "a Core64StandaloneAck has no field 'Tga'; did you mean 'Tag'?",
            "Addr=1": "no field 'Addr' (kind, or OCL and OpCode, decide which it has)",
            "Unheard=0": "no field 'Unheard'",
            "payload=00": "no field 'payload'",
            "PadCNT=1": "no field 'PadCNT'",
            f"MGRUUID={UUID}": "no field 'MGRUUID'",
            "Tag=1 tag=2": "Tag is given twice",
            "Tag=ff": "use a decimal number or 0x and hex digits",
            "Reason=poison": "such as 'poison-detected'",
            "OpCode=UnsolicitedEvent": "use StandaloneAck, ReadResponse, ",
            "kind=ControlRaed": "use a name such as ControlRead,",
            "kind=ControlRead OCL=0": "a ControlRead has OCL 0x1 and OpCode 0x1b",
            "GC=0 SSID=1": "a packet with GC=0 has no SSID",
            "NextHdr=0102": "give its 16 bytes in wire order",
            "DW2.Reserved=1": "sets bits that are not reserved",
            "Body= DSID=1": "put DSID in it",
            "Body= payload=00": "Body includes the payload",
            "kind=ControlRead MGRUUID=0011": "give 32 hex digits, or a UUID",
            "kind=ControlRead RDSize=257": "largest value is 0x100",
            "kind=ControlRead Addr=0x10000000000000": "largest value is 0xfffffffffffff",
            "kind=Core64Write payload=123": "odd number of hex digits",
            "kind=Core64Write payload=12 PadCNT=1": "has PadCNT 3",
            f"kind=Core64Write payload={'00' * 257}": "payload has 257 bytes; give at most 256",
            "kind=Core64WritePartial payload=00": "give exactly 64",
            "kind=Core64WritePartial Mask=xyz": "Mask cannot be 'xyz'; use hex digits",
            "OCL=0x18 payload=00": "give whole words",
            f"OCL=0x18 GC=1 payload={'00' * 488}": "give at most 484",
        }.items():
            with self.subTest(fields[:60]):
                self.refused("encode", "genz", *fields.split(), saying=saying)
