"""flitsim decode and flitsim encode, against bytes worked out from the CXL 2.0 specification."""

import itertools
import re

from support import CommandTest


def flit(start, crc):
    return start.ljust(128, "0") + crc.to_bytes(2, "little").hex()


READ = flit("a024010003432321000080", 0x2B96)

KNOWN_FLITS = {
    "Opcode=MemRd MetaField=No-Op Tag=0x1234 Addr=0x8000002": READ,
    "Slot0=5 Slot1=4 Slot2=4 Slot3=4 opcode=1 METAFIELD=3 slot0.tag=4660"
    " M2SReq0.Addr=0X8000002": READ,
    "Type=1": flit("01", 0xF053),
    "Type=control LLCTRL=RETRY SubType=RETRY.Idle": flit("0100000001", 0xC341),
    "SubType=retry.frame LLCTRL=1 Type=1": flit("0100000031", 0x4198),
    "Type=1 LLCTRL=1 SubType=1 ESeq=5 NUM_RETRY=1": flit("0100000011000000050001", 0xBE8F),
    "Type=1 LLCTRL=INIT SubType=8 Version=2 Wrap=63": flit("010000008c0000000200003f", 0x57E5),
    "Type=1 SubType=1 Ak=1": flit("0500000010", 0x003F),
}

# By what selects a layout and the bit at which it starts: each field and its width, from the
# lowest bit up. A bare number is a gap.
M2S = "Valid:1 Opcode:4 SnpType:3 MetaField:2 MetaValue:2 Tag:16"
S2M = "Valid:1 Opcode:3 MetaField:2 MetaValue:2 Tag:16"
LAYOUTS = [
    ("flit-down", "", 2, "Ak:1 BE:1 Sz:1 15 RspCrd:4 ReqCrd:4 DataCrd:4"),
    ("flit-down Slot0=H5", "", 32, f"{M2S} Addr:47 TC:2 LD-ID:4"),
    ("flit-down Slot0=H4", "", 32, f"{M2S} Addr:46 Poison:1 TC:2 LD-ID:4"),
    ("flit-down Slot0=H0", "H2DReq0.", 32, "Valid:1 Opcode:3 Addr:46 UQID:12"),
    ("flit-down Slot0=H0", "H2DRsp0.", 96, "Valid:1 Opcode:4 RspData:12 RSP_PRE:2 CQID:12"),
    ("flit-down Slot0=H3", "H2DData3.", 104, "Valid:1 CQID:12 ChunkValid:1 Poison:1 GO-Err:1"),
    ("flit-up Slot0=H3", "S2MDRS0.", 32, f"{S2M} Poison:1 LD-ID:4 DevLoad:2"),
    ("flit-up Slot0=H3", "S2MNDR0.", 72, f"{S2M} LD-ID:4 DevLoad:2"),
    ("flit-up Slot0=H4", "S2MNDR0.", 32, f"{S2M} LD-ID:4 30 DevLoad:2"),
    ("flit-up Slot0=H1", "D2HReq0.", 32, "Valid:1 Opcode:5 CQID:12 NT:1 7 Addr:46"),
    ("flit-up Slot2=G1", "D2HRsp1.", 256 + 99, "Valid:1 Opcode:5 UQID:12"),
    ("flit-up Slot0=H0", "D2HData0.", 32, "Valid:1 UQID:12 ChunkValid:1 Bogus:1 Poison:1"),
    ("flit-up Type=1 SubType=1", "", 64, "Acknowledge2_0:3 1 Acknowledge7_4:4"),
    ("flit-up Type=1 LLCTRL=1 SubType=1", "", 64, "ESeq:8 8 NUM_RETRY:5 NUM_PHY_REINIT:5"),
    (
        "flit-up Type=1 LLCTRL=1 SubType=2",
        "",
        64,
        "Empty:1 Viral:1 1 NUM_RETRY:5 WrPtr:8 ESeq:8 NumFreeBuf:8 ViralLD-ID:16",
    ),
    ("flit-up Type=1 LLCTRL=12 SubType=8", "", 64, "Version:4 20 Wrap:8"),
]


class CodecTest(CommandTest):
    def encode(self, line):
        return self.flitsim("encode", *line.split()).stdout.rstrip("\n")


class Encode(CodecTest):
    def bits(self, line):
        return int.from_bytes(bytes.fromhex(self.encode(line))[:64], "little")

    def test_known_flits(self):
        for fields, expected in KNOWN_FLITS.items():
            self.assertEqual(self.encode("flit-down " + fields), expected, fields)

    def test_every_field_is_in_its_place(self):
        for selection, prefix, lsb, layout in LAYOUTS:
            base = self.bits(selection)
            valid = layout.startswith("Valid") << lsb
            for part in layout.split():
                name, _, width = part.rpartition(":")
                ones = 2 ** int(width) - 1
                if name:
                    line = f"{selection} {prefix}{name}={ones}"
                    self.assertEqual(self.bits(line), base | valid | ones << lsb, line)
                lsb += int(width)

    def test_data_is_in_wire_order(self):
        ramp = bytes(range(64))
        fields = " ".join(f"Slot{i}.Data={ramp[16 * i : 16 * i + 16].hex()}" for i in range(4))
        self.assertEqual(self.encode("flit-data " + fields), flit(ramp.hex(), 0xABF7))

    def test_the_protocol_id_comes_first(self):
        encoded = self.encode("flit-up Type=1 ProtocolID=0x5555")
        self.assertEqual(encoded, "5555" + flit("01", 0xF053))

    def test_a_given_crc_is_kept_with_a_warning(self):
        done = self.flitsim("encode", "flit-up", "Type=1", "CRC=0x1234")
        self.assertEqual(done.stdout, flit("01", 0x1234) + "\n")
        self.assertIn("warning: the CRC given is wrong", done.stderr)

    def test_a_broken_rule_is_a_warning(self):
        write = ["encode", "flit-down", "Slot0=H4", "Opcode=MemWr", "Sz=1", "Slot1=G0", "Slot2=G0"]
        self.assertIn("other than G0 where data is owed", self.flitsim(*write).stderr)
        self.assertEqual(self.flitsim(*write, "Slot3=G0").stderr, "")

    def test_mistakes_are_explained(self):
        for line, saying in {
            "": "encode needs KIND FIELD=VALUE...",
            "flit Tag=1": "unknown kind 'flit'; use one of flit-down, flit-up",
            "flit-down Tag": "'Tag' is not FIELD=VALUE",
            "flit-down =1": "is not FIELD=VALUE",
            "flit-down Tga=1": "no field 'Tga'; did you mean 'Tag'?",
            "flit-down Slot0.M2SReq0.Tga=1": "did you mean 'Slot0.M2SReq0.Tag'?",
            "flit-down M2SReq0.Tga=1": "did you mean 'Tag'?",
            "flit-down ESeq=1": "SubType decide",
            "flit-up Tag=1": "could be Slot0.S2MDRS0.Tag or Slot0.S2MNDR0.Tag",
            "flit-down CQID=1": "could be Slot1.H2DData0.CQID or Slot2.H2DData0.CQID",
            "flit-down Tag=1 Slot0.Tag=1": "Slot0.M2SReq0.Tag is given twice",
            "flit-down Tag=65536": "65536 does not fit in Slot0.M2SReq0.Tag",
            "flit-down Tag=0x1" + "0" * 32: "largest value is 0xffff",
            "flit-down Slot0=8": "does not fit",
            "flit-down Tag=": "cannot be ''",
            "flit-down Tag=0x": "cannot be '0x'",
            "flit-down Tag=-1": "cannot be '-1'",
            "flit-down Tag=ff": "use a decimal number or 0x",
            "flit-down Opcode=MemWr": "use MemInv, MemRd, ",
            "flit-data Slot0.Data=00": "give its 16 bytes",
            "flit-down Slot1.Reserved=" + "ff" * 16: "not reserved",
            "flit-down" + " Tag=1" * 200: "found 200 fields",
        }.items():
            with self.subTest(line):
                self.refused("encode", *line.split(), saying=saying)


class Decode(CodecTest):
    def test_json(self):
        result = self.json("decode", "flit-down", READ)
        self.assertEqual((result["kind"], result["crc_ok"]), ("flit-down", True))
        self.assertEqual(
            {name: value for name, value in result["fields"].items() if value != "0x0"},
            {
                "Slot0": "0x5",
                "Slot1": "0x4",
                "Slot2": "0x4",
                "Slot3": "0x4",
                "Slot0.M2SReq0.Valid": "0x1",
                "Slot0.M2SReq0.Opcode": "0x1",
                "Slot0.M2SReq0.MetaField": "0x3",
                "Slot0.M2SReq0.Tag": "0x1234",
                "Slot0.M2SReq0.Addr": "0x8000002",
                "CRC": "0x2b96",
            },
        )

    def test_text_gives_meanings(self):
        for fields, meaning in {
            "Opcode=1": "MemRd",
            "Opcode=15": "reserved",
            "Addr=0x8000002": "address 0x100000040",
            "Slot0=H0 Addr=1": "address 0x40",
            "ReqCrd=0xd": "16 CXL.mem credits",
            "Type=1 LLCTRL=1 SubType=2": "RETRY.Ack",
            "ProtocolID=0xffff": "not CXL.cache/CXL.mem",
        }.items():
            text = self.flitsim("decode", "flit-down", self.encode("flit-down " + fields)).stdout
            self.assertIn(f"  {meaning}\n", text)

    def test_text_encodes_to_the_same_bytes(self):
        for known in KNOWN_FLITS.values():
            _, _, rows = self.flitsim("decode", "flit-down", known).stdout.partition("\n\n")
            fields = " ".join("=".join(row.split()[:2]) for row in rows.splitlines() if row)
            self.assertEqual(self.encode("flit-down " + fields), known)

    def boxes(self, line):
        """For each slot, what is drawn in it: its first bit, to the nearest 2, and its words."""
        text = self.flitsim("decode", line.split()[0], self.encode(line)).stdout
        bars = [row[8:] for row in text.partition("\n\n")[0].splitlines() if "|" in row]
        self.assertEqual([len(bar) for bar in bars], [65] * 8)
        return [
            [
                (2 * box.start(), f"{box[1].strip()} {low[box.start(1):box.end(1)].strip()}")
                for box in re.finditer(r"\|([^|.][^|]*)", high)
            ]
            for high, low in zip(bars[::2], bars[1::2])
        ]

    def test_messages_are_drawn_where_they_lie(self):
        slots = self.boxes("flit-up Slot0.S2MDRS0.Tag=1 Slot1=G0 Slot2=G1 D2HRsp1.Opcode=RspIHitSE")
        self.assertEqual(
            slots[:3],
            [
                [(0, "flit header "), (32, "S2MDRS MemData"), (72, "S2MNDR (empty)")],
                [(0, "Data " + "00" * 16)],
                [(0, "D2HReq (empty)"), (78, "D2HRsp (empty)"), (98, "D2HRsp RspIHitSE")],
            ],
        )
        control = self.boxes("flit-down Type=1 LLCTRL=1 SubType=2")
        self.assertEqual(control, [[(0, "control flit RETRY.Ack")], [], [], []])

    def test_every_format_can_be_drawn(self):
        for kind, number in itertools.product(("flit-down", "flit-up"), range(8)):
            first, second, *_ = self.boxes(f"{kind} Slot0={number} Slot1={number}")
            self.assertEqual(first[0], (0, "flit header "))
            self.assertEqual(second == [], number > (5 if kind == "flit-down" else 6), number)

    def test_hex_as_people_write_it(self):
        expected = self.json("decode", "flit-down", READ)
        raw = bytes.fromhex(READ)
        for words in (
            ["0x" + READ.upper()],
            [raw.hex(":")],
            [raw.hex(" ") + "\r\n"],
            [f"0x{byte:02X}," for byte in raw],
        ):
            self.assertEqual(self.json("decode", "flit-down", *words), expected)
        fields = self.json("decode", "flit-down", "5555", READ)["fields"]
        self.assertEqual(fields, {"ProtocolID": "0x5555", **expected["fields"]})

    def test_a_bad_crc_is_decoded_and_fails(self):
        damaged = READ[:-4] + "0000"
        result = self.json("decode", "flit-down", damaged, status=1)
        self.assertIs(result["crc_ok"], False)
        self.assertEqual(result["fields"]["Slot0.M2SReq0.Tag"], "0x1234")
        self.assertIn("give 0x2b96", self.flitsim("decode", "flit-down", damaged, status=1).stdout)

    def test_bad_hex_leaves_the_output_alone(self):
        path = self.write("out", "old")
        for text, saying in {
            "": "found 0",
            READ[:-2]: "a flit has 66 bytes, or 68 with its protocol ID; found 65",
            READ + "00": "found 67",
            READ * 100: "found 6600",
            READ + "0": "odd number",
            "0102zz": "found 'zz' where byte 2 should be",
        }.items():
            self.refused("decode", "flit-up", text, "--json", path, saying=saying)
        self.assertEqual(path.read_text(), "old")
