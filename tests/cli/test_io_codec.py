"""flitsim decode and flitsim encode for TLPs, DLLPs and ALMPs."""

import zlib

from support import CommandTest

# The CRCs are by the methods of cocotbext-pcie (DLLPs) and pcievhost (LCRC).
WORKED_OUT = {
    "dllp Type=Ack Seq=0": "00000000 b362",
    "dllp Seq=1": "00000001 1279",
    "dllp kind=nak": "10000000 5805",
    "dllp Type=InitFC1-P HdrFC=32 DataFC=256": "40080100 4b75",
    "dllp Type=InitFC1-Cpl": "60000000 d892",
    "dllp Framed=1": "f0ac 00000000 b362",
    "tlp Seq=0 kind=CfgRd0 Target=0x100": "0000 04000001 0000000f 01000000 4fa62aff",
    "tlp Framed=1 Fmt=0 Type=4 Target=0x100": "5f006000 04000001 0000000f 01000000 4fa62aff",
    "tlp Seq=1 Type=MWr Addr=0xfdaff040 payload=12345678":
        "0001 40000001 0000000f fdaff040 12345678 68d64d3f",
    "tlp kind=Msg Routing=gather Code=PME_TO_Ack": "35000000 0000001b 00000000 00000000",
    "tlp Prefix=0x8e000300 kind=MRd Addr=0x40 Length=16": "8e000300 00000010 000000ff 00000040",
    "almp vLSM=cachemem Request=1 State=Active": "00088102",
    "almp vLSM=io State=L1.0 Size=16": "00080401" * 4,
    "almp vLSM=io State=Retrain Size=68": "cccc" + "00080b01" * 4 + "00" * 50,
}

# Packed by cocotbext-pcie, commit 92732edd.
ID = "Requester=0x3a8d Tag=0x2c7"
COCOTBEXT = {
    f"tlp kind=MRd {ID} Addr=0x123456789a0 Length=128 FirstBE=0xe LastBE=3 TC=5 IDO=1 RO=1 AT=2":
        "20d42880 3a8dc73e 00000123 456789a0",
    f"tlp kind=MWr {ID} Addr=0xfee01000 FirstBE=0xc LastBE=7 EP=1 NS=1 TH=1 PH=2 LN=1"
    " payload=0000010203040500": "40835002 3a8dc77c fee01002 00000102 03040500",
    f"tlp kind=CfgWr1 {ID} Target=0x711 Register=0x269 FirstBE=3 payload=cdab0000":
        "45800001 3a8dc703 071109a4 cdab0000",
    f"tlp kind=IORd {ID} Addr=0xcf8": "02800001 3a8dc70f 00000cf8",
    f"tlp kind=CAS {ID} Addr=0x10000000000 payload=0100000002000000":
        "6e800002 3a8dc700 00000100 00000000 01000000 02000000",
    f"tlp kind=CplD {ID} Completer=0x711 ByteCount=0x9c3 LowerAddress=0x7d BCM=1 payload=deadbeef":
        "4a800001 071119c3 3a8dc77d deadbeef",
    f"tlp kind=Cpl {ID} Completer=0x711 Status=CA": "0a800000 07118004 3a8dc700",
    "dllp Type=Nak Seq=0x76e": "1000076e b3c3",
    "dllp Type=Data_Link_Feature Features=0x7e93a FeatureAck=1": "0287e93a 0137",
    "dllp Type=PM_Enter_L23": "21000000 1055",
    "dllp Type=NOP": "31000000 fb32",
    "dllp Type=InitFC1-NP VC=2 HdrScale=1 HdrFC=0xea DataScale=x16 DataFC=0x6ef": "527ab6ef 14cc",
    "dllp Type=InitFC2-Cpl VC=4 HdrScale=2 HdrFC=0x2c DataScale=1 DataFC=0x32f": "e48b132f 6357",
    "dllp Type=UpdateFC-P VC=7 HdrScale=2 HdrFC=0xec DataScale=1 DataFC=0x9fd": "87bb19fd 6008",
}

# The data of each message, from CXL 2.0 section 3.1.2.
POWER_HEADER = "74000004 0000007e 00001e98 00000068"
POWER = {
    "AGENT_INFO Index=0x41 HasPM=1 HasGPF=1": "00008300 03",
    "RESETPREP ResetType=reset Request=0 AgentID=0x7f": "027f0000 10",
    "PMREQ GO=1 LTR=0x11223344": "04000500 44332211",
    "GPF PowerFail=1 Phase1Error=1 Phase=2": "06000100 010102",
    "CREDIT_RTN Credits=3 TargetAgentID=5": "fe000000 0305",
}


def plain(text):
    return text.replace(" ", "")


class Codec(CommandTest):
    def encode(self, line):
        done = self.flitsim("encode", *line.split())
        self.assertEqual(done.stderr, "")
        return done.stdout.rstrip("\n")

    def both_ways(self, line, expected):
        kind, *given = line.split()
        self.assertEqual(self.encode(line), plain(expected), line)
        decoded = self.json("decode", kind, expected)
        self.assertTrue(decoded["crc_ok"])
        for name, value in (word.split("=") for word in given):
            if value[0].isdigit() and name != "payload":
                self.assertEqual(decoded["fields"][name], hex(int(value, 0)), line)
        again = " ".join(f"{name}={value}" for name, value in decoded["fields"].items())
        self.assertEqual(self.encode(f"{kind} {again}"), plain(expected))

    def test_known_packets(self):
        for line, expected in {**WORKED_OUT, **COCOTBEXT}.items():
            self.both_ways(line, expected)

    def test_power_messages_go_by_name(self):
        for fields, data in POWER.items():
            packet = POWER_HEADER + plain(data).ljust(32, "0")
            self.both_ways("tlp kind=" + fields, packet)
            shown = self.flitsim("decode", "tlp", packet).stdout
            self.assertRegex(shown, rf"\nPMOpcode +\w+ +{fields.split()[0]}\n")

    def test_the_crcs_of_the_longest_tlp_are_zlibs(self):
        payload = bytes(range(256)) * 16
        line = f"tlp kind=MWr Addr=0x100000000 TD=1 Seq=4095 payload={payload.hex()}"
        header = bytes.fromhex("60008000 000000ff 00000001 00000000")
        ecrc = zlib.crc32(b"\x61\x00\xc0" + header[3:] + payload)
        packet = b"\x0f\xff" + header + payload + ecrc.to_bytes(4, "little")
        self.both_ways(line, (packet + zlib.crc32(packet).to_bytes(4, "little")).hex())

    def test_a_bad_check_is_still_decoded(self):
        for kind, packet, meaning in [
            ("dllp", "00000001 b362", "bad; the bytes give 0x7912"),
            ("tlp", "0001 04000001 0000000f 01000000 4fa62aff", "bad; the bytes give"),
            ("tlp", "0000 04000001 0000000f 01000000 b059d500", "as in a nullified TLP"),
            ("tlp", "04008001 0000000f 01000000 00000000", "bad; the bytes give"),
            ("almp", "00088102 00088102 00088101 00088102", "bad; the bytes give 0x2810800"),
        ]:
            self.assertIn(meaning, self.flitsim("decode", kind, packet, status=1).stdout)
            self.assertFalse(self.json("decode", kind, packet, status=1)["crc_ok"])

    def test_what_is_illegal_draws_a_warning(self):
        for line, words in {
            "encode dllp CRC=1": "the CRC given is wrong",
            "encode tlp kind=MRd Addr=0xffc Length=2": "crosses a multiple of 4 KiB",
            "decode tlp 40000001 0000000f fdaff040": "a size other than Fmt, Length and TD give",
            "decode tlp 03000001 0000000f fdaff040": "a reserved Fmt and Type",
            "encode almp vLSM=io Request=1 State=Retrain": "a request for Reset or Retrain",
            "decode almp 00088103": "a vLSM other than",
        }.items():
            self.assertIn(words, self.flitsim(*line.split()).stderr)

    def test_bad_input_is_explained(self):
        for line, words in {
            "decode tlp 04000001": "a TLP has 12 to 4120 bytes in whole DWs",
            "decode tlp " + "00" * 5000: "found 5000",
            "decode tlp 20000001 0000000f 00000001": "has 16 bytes, and up to 4096 of payload",
            "decode dllp 00000000": "a DLLP has 6 bytes with its CRC",
            "decode dllp f0ad00000000b362": "begins with the SDP token, f0ac; found f0ad",
            "decode almp 000881": "an ALMP has 4 bytes, 16 with its copies",
            "encode tlp kind=MWrite": "use a name such as MWr",
            "encode tlp kind=MRd Type=MWr": "give one of the two",
            "encode tlp kind=MWr": "this MWr carries data",
            "encode tlp kind=MWr payload=1234": "payload has 2 bytes; give whole DWs",
            "encode tlp kind=MWr payload=" + "00" * 4100: "give at most 4096",
            "encode tlp kind=MRd Adr=4": "this MRd has no field 'Adr'; did you mean 'Addr'?",
            "encode tlp kind=MRd Status=UR": "this MRd has no field 'Status'; kind, or Fmt",
            "encode tlp Addr=0x1001": "give a multiple of 4, and FirstBE",
            "encode tlp Fmt=0 Addr=0x100000000": "does not fit in Addr",
            "encode tlp Tag=1024": "largest value is 0x3ff",
            "encode tlp Tag=1 tag=2": "Tag is given twice",
            "encode tlp Prefix=1": "a Prefix has Fmt 4",
            "encode tlp kind=Cpl DW2=1": "DW2 sets bits of other fields; keep within 0x80",
            "encode tlp kind=RESETPREP ResetType=S2": "use S1, S3, S4, S5, reset,",
            "encode dllp Type=Ack HdrFC=1": "this DLLP has no field 'HdrFC'",
            "encode almp State=L3": "State cannot be 'L3'; use Reset, Active,",
            "encode almp Size=8": "Size is 8",
        }.items():
            self.refused(*line.split(), saying=words)
