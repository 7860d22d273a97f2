"""The Wireshark dissector, as tshark runs it."""

import csv
import gzip
import json
import os
import random
import re
import shutil
import subprocess
import unittest
from collections import Counter

import captures
from support import (ROOT, SANITIZED, SHARED, TIMEOUT_S, CommandTest, event, expander,
                     needs_samples, star)

AFTER_BOOT = "frame.time_epoch > 0"
NOBODY = 65534


def three_protocols(requests, **link):
    """A Type 2 device and its host, which use each other's memory in every way."""
    load = {"agent": "gpu", "target": "cpu", "requests": requests, "read_share": "50%"}
    shared = {**load, "target": "lines", "outstanding": 4}
    return {
        "components": {"cpu": {"kind": "host", "media": "ideal"},
                       "gpu": {"kind": "type2", "media": "ideal"}},
        "links": {"slot": {"ends": ["cpu", "gpu"], **link}},
        "buffers": {"lines": {"in": "cpu", "size": "512B"}},
        "workloads": {"io": {**load, "path": "io"},
                      "cache": shared,
                      "core": {**shared, "agent": "cpu", "requests": requests // 4},
                      "mem": {**load, "agent": "cpu", "target": "gpu", "cached": False}},
    }


def noisy():
    faults = {f"{what}{at}": event("corrupt", at, link="slot", what=what, direction=way)
              for what in ("crc", "lcrc") for at, way in ((100, "up"), (400, "down"))}
    return {**three_protocols(150, bit_error_rate=3e-6), "events": faults}


def credit_class(opcode):
    if opcode.startswith("Cpl"):
        return "completions"
    return "posted" if opcode in ("MWr", "Msg", "MsgD") else "non_posted"


def flit(start, crc, protocol_id="5555"):
    return bytes.fromhex(protocol_id + start.ljust(128, "0")) + crc.to_bytes(2, "little")


@unittest.skipUnless(shutil.which("tshark") or os.environ.get("CI"), "tshark is not installed")
class DissectorTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("flitsim.lua", self.flitsim("dissector").stdout)

    def capture(self, scenario, *arguments):
        return self.simulate(scenario, "--pcap", "in.pcapng", *arguments)

    def environment(self):
        return {"PATH": os.environ["PATH"], "HOME": str(self.folder)}

    def frames(self, *fields, where="frame", options=()):
        """For each frame, a dictionary of the lists of those fields' values."""
        fields = (*fields, "_ws.lua.error")
        done = subprocess.run(
            ["tshark", "-n", "-X", "lua_script:flitsim.lua", "-r", "in.pcapng", *options,
             "-T", "fields", "-Y", f"({where}) || _ws.lua.error", "-E", "aggregator=|",
             *(f"-e{field}" for field in fields)],
            cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT_S,
            env=self.environment(),
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("Lua", done.stderr)  # a script that fails to load is no error to tshark
        rows = [dict(zip(fields, (cell.split("|") if cell else [] for cell in line.split("\t"))))
                for line in done.stdout.splitlines()]
        self.assertEqual([row for row in rows if row["_ws.lua.error"]], [])
        return rows

    def counts(self, field, where):
        return Counter(value for row in self.frames(field, where=where) for value in row[field])

    def infos(self, **keys):
        return [row["_ws.col.Info"][0] for row in self.frames("_ws.col.Info", **keys)]


class Counts(DissectorTest):
    def test_cxl_mem_by_opcode_and_by_address(self):
        lines = 16
        load = {"requests": 20 * lines, "read_share": "60%", "pattern": "sequential",
                "footprint": f"{64 * lines}B"}
        load = self.capture(expander(load))["workloads"]["load"]
        opcodes = self.counts("cxl.opcode", 'cxl.opcode in {"MemRd", "MemWr", "MemData", "Cmp"}')
        self.assertEqual(opcodes, {"MemRd": load["reads"], "MemData": load["reads"],
                                   "MemWr": load["writes"], "Cmp": load["writes"]})
        line = "0x0000001000000140"  # the device's memory follows the host's 64 GiB
        self.assertEqual(self.counts("cxl.addr", f"cxl.addr == {line}")[line],
                         (load["reads"] + load["writes"]) / lines)

    def assert_counts_of_link(self, link):
        """Returns how many frames have each of the notes about errors."""
        marks = ("cxl.bad_crc", "cxl.discarded", "cxl.replay", "tlp.bad_crc", "tlp.discarded",
                 "cxl.guessed", "cxl.unexpected")
        rows = self.frames("flitsim.direction", "cxl.channel", "cxl.opcode", "tlp.opcode", *marks,
                           where=AFTER_BOOT)
        for way in "down", "up":
            own = [row for row in rows if row["flitsim.direction"] == [way]]
            channels = Counter(it.lower().replace(" ", "_") for row in own
                               for it in row["cxl.channel"])
            tlps = Counter(credit_class(it) for row in own for it in row["tlp.opcode"])
            self.assertEqual(channels, +Counter(link[way].get("messages")))
            for key in "posted", "non_posted", "completions":
                self.assertEqual(tlps[key], link[way]["io"][key], key)
        return Counter(it for row in rows for it in (*row["cxl.opcode"], *filter(row.get, marks)))

    def test_three_protocols_on_one_link(self):
        result = self.capture(three_protocols(150))
        seen = self.assert_counts_of_link(result["links"]["slot"])
        cache = result["components"]["gpu"]["cache"]
        for opcode in "RdShared", "RdOwnNoData":
            self.assertTrue(seen[opcode] == cache["requests"][opcode] > 0)
        self.assertTrue(seen["SnpData"] + seen["SnpInv"] == cache["snoops"] > 0)
        self.assertEqual([mark for mark in seen if "." in mark], [])

    def test_a_noisy_link_counts_each_message_once(self):
        link = self.capture(noisy())["links"]["slot"]
        seen = self.assert_counts_of_link(link)
        self.assertEqual(seen["cxl.bad_crc"], link["down"]["crc_errors"] + link["up"]["crc_errors"])
        for mark in "cxl.bad_crc", "cxl.discarded", "cxl.replay", "tlp.bad_crc", "tlp.discarded":
            self.assertGreater(seen[mark], 0, mark)
        self.assertEqual(seen["cxl.guessed"] + seen["cxl.unexpected"], 0)

    def test_through_recovery(self):
        scenario = {**three_protocols(100), "events": {"again": event("retrain", 250, link="slot")}}
        seen = self.assert_counts_of_link(self.capture(scenario)["links"]["slot"])
        self.assertGreater(seen["cxl.replay"], 0)

    def test_tlps_of_a_pcie_link_by_address(self):
        scenario = expander({"agent": "mem0", "target": "cpu", "requests": 96, "outstanding": 1,
                             "pattern": "sequential", "footprint": "512B", "read_share": "50%"})
        scenario["components"]["mem0"] = {"kind": "pcie"}
        self.assert_counts_of_link(self.capture(scenario)["links"]["slot0"])
        self.assertEqual(len(self.frames(where=f"tlp.addr == 0x1c0 && {AFTER_BOOT}")), 96 / 8)

    def test_gen_z_by_opcode_and_by_address(self):
        load = {"requests": 320, "read_share": "60%", "pattern": "sequential", "footprint": "1KiB"}
        load = self.capture(star(load), "--link", "b")["workloads"]["load"]
        self.assertEqual(self.counts("genz.opcode", 'genz.ocl == "Core64"'),
                         {"Read": load["reads"], "ReadResponse": load["reads"],
                          "Write": load["writes"], "StandaloneAck": load["writes"]})
        self.assertEqual(len(self.frames(where='genz.ocl == "Core64" && genz.addr == 0x140')), 20)

    def test_gen_z_on_a_noisy_link(self):
        result = self.capture(star({"requests": 200}, {"bit_error_rate": 1e-4}), "--link", "b")
        errors = sum(result["links"]["b"][way]["crc_errors"] for way in ("down", "up"))
        damaged = self.frames("genz.opcode", where=f"genz.bad_crc && {AFTER_BOOT}")
        self.assertTrue(len(damaged) == errors > 0)
        self.assertFalse(any(row["genz.opcode"] for row in damaged))


@unittest.skipIf(SANITIZED, "it tests the script more than the command")
class Following(DissectorTest):
    def test_frames_read_the_same_in_a_second_pass_and_in_any_order(self):
        """sharkd picks frames as Wireshark's window does. It finds the script as a plugin, which
        root may not have."""
        self.capture(noisy(), "--from", "0")
        in_order = self.infos()
        self.assertTrue(any("[replay]" in info for info in in_order))
        self.assertEqual(self.infos(options=["-2"]), in_order)

        self.write(".local/lib/wireshark/plugins/flitsim.lua", self.flitsim("dissector").stdout)
        for path in self.folder, *self.folder.rglob("*"):
            path.chmod(0o755)
        numbers = random.Random(1).choices(range(len(in_order)), k=200)
        calls = [("load", {"file": "in.pcapng"}), ("frames", {"filter": "genz"}),
                 *(("frame", {"frame": number + 1, "columns": True, "proto": True})
                   for number in numbers)]
        answers = subprocess.run(
            ["sharkd", "-"], cwd=self.folder, env=self.environment(), capture_output=True,
            text=True, timeout=TIMEOUT_S,
            input="".join(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": keys})
                          + "\n" for method, keys in calls),
            **({"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}),
        ).stdout.splitlines()[2:]
        self.assertEqual([json.loads(answer)["result"]["col"][-1] for answer in answers],
                         [in_order[number] for number in numbers])

    def test_a_capture_that_starts_in_the_middle(self):
        fields = ("cxl.kind", "cxl.channel", "cxl.opcode", "cxl.addr", "cxl.tag", "tlp.seq")
        scenario = three_protocols(150)
        self.capture(scenario, "--to", "400ns")
        whole = self.frames(*fields, where=AFTER_BOOT)
        for start in "110ns", "163ns", "251ns":
            self.capture(scenario, "--from", start, "--to", "400ns")
            part = self.frames(*fields)
            wrong = [true for true, seen in zip(whole[-len(part):], part) if true != seen]
            self.assertGreater(len(part), 100)
            self.assertLessEqual(len(wrong), 2)  # in each direction, a TLP that began before
            self.assertTrue(all(row["tlp.seq"] for row in wrong))

    def test_ide_hides_all_but_control_flits(self):
        self.capture(expander({"requests": 30}, {"ide": "containment"}), "--from", "0")
        rows = self.frames("cxl.kind", "cxl.opcode")
        self.assertEqual({it for row in rows for it in row["cxl.kind"] + row["cxl.opcode"]},
                         {"encrypted", "IDE.TMAC", "IDE.Idle", "LLCRD.Acknowledge"})

    def test_no_kind_of_traffic_is_in_error(self):
        """Between them these have switches, LD-IDs, messages, resets, events and vendor classes."""
        for name, link, to in (("pool", "down0", "1us"), ("power-loss", "to-pmem", "1s"),
                               ("genz-event-precedence", None, "1s"),
                               ("genz-vendor-ops", None, "300ns"), ("genz-p2p", None, "300ns")):
            with self.subTest(name):
                self.flitsim("run", name, "--pcap", "in.pcapng", "--to", to,
                             *(["--link", link] if link else []))
                self.assertEqual(self.infos(where="_ws.expert.severity >= warning"), [])

    def test_the_manual_has_only_filters_that_tshark_takes(self):
        page = (ROOT / "docs" / "captures.md").read_text()
        filters = re.findall(r"`((?:cxl|tlp|dllp|almp|genz|flitsim)\.(?!lua)[^`]+)`", page)
        self.assertGreater(len(filters), 30)
        self.capture(expander({"requests": 1}), "--from", "0")
        self.assertTrue(self.frames(where=" || ".join(f"({it})" for it in filters)))

    def test_any_bytes_are_safe(self):
        chance = random.Random(1)
        self.capture(three_protocols(30))
        real = captures.read((self.folder / "in.pcapng").read_bytes()).packets[-400:]
        packets = []
        for packet in real:
            data = bytearray(packet.data)
            data[chance.randrange(24)] ^= chance.getrandbits(8)
            packets += [(packet.interface.endswith("up"), bytes(data)), (2, bytes(data[2:66])),
                        (chance.randrange(4), chance.randbytes(chance.choice((0, 3, 16, 64, 66))))]
        types = [captures.CXL, captures.CXL, captures.PCIE, captures.GENZ]
        self.write("in.pcapng", captures.bare(types, packets))
        self.assertEqual(len(self.infos()), len(packets))


@unittest.skipIf(SANITIZED, "it tests only the script")
class KnownBytes(DissectorTest):
    """Worked out from the specifications by other means than ours."""

    def test_flits(self):
        read = flit("a024010003432321000080", 0x2B96)
        self.write("in.pcapng", captures.bare([captures.CXL], [(0, it) for it in (
            flit("010000008c0000000200003f", 0x57E5),
            flit("0100000011000000050001", 0xBE8F),
            flit("0500000010", 0x003F),
            read,
            read[2:],
            flit("00088102" * 4, 0, "cccc"),
            flit("", 0, "9999"),
            flit("0100000031", 0x4199),
        )]))
        self.assertEqual(self.infos(), [
            "INIT.Param Version=2 Wrap=63",
            "RETRY.Req ESeq=5 NUM_RETRY=1",
            "LLCRD.Acknowledge",
            "MemRd Addr=0x100000040 Tag=0x1234",
            "MemRd Addr=0x100000040 Tag=0x1234",
            "cachemem request Active",
            "NULL flit",
            "[bad CRC] RETRY.Frame",
        ])
        self.assertEqual(len(self.frames(where='cxl.mem && cxl.tag == 0x1234 && cxl.slot0 == "H5"'
                                               ' && cxl.metafield == "No-Op"')), 2)

    def test_tlps_and_dllps_across_pieces(self):
        stream = bytes.fromhex(
            "f0ac000000011279" + "00" * 8 + "f0ac400801004b75" + "00" * 8
            + "5f006000" + "040000010000000f01000000" + "4fa62aff"
            + "6f802001" + "400000010000000ffdaff04012345678" + "68d64d3f"
        ).ljust(128, b"\0")
        pieces = [(0, stream[:64]), (0, stream[64:])]
        self.write("in.pcapng", captures.bare([captures.PCIE], pieces))
        self.assertEqual(self.infos(), [
            "Ack Seq=1, InitFC1-P HdrFC=32 DataFC=256, CfgRd0 01:00.0 Offset=0x0 Tag=0x0, "
            "part of a TLP",
            "MWr Addr=0xfdaff040 Tag=0x0 (4 B)",
        ])
        self.assertEqual(self.counts("tlp.payload", "tlp.begins_in == 1"), {"12345678": 1})

    def test_a_capture_of_format_version_1(self):
        """Version 0.1.0 wrote this file, and every later one must read it."""
        packed = (ROOT / "tests" / "cli" / "version-1.pcapng.gz").read_bytes()
        self.write("in.pcapng", gzip.decompress(packed))
        rows = self.frames("flitsim.link", "cxl.opcode", "tlp.opcode", "genz.opcode",
                           where=AFTER_BOOT)
        seen = Counter((*row["flitsim.link"], it) for row in rows
                       for it in row["cxl.opcode"] + row["tlp.opcode"] + row["genz.opcode"])
        self.assertEqual(seen, {("cxl", "MemRd"): 4, ("cxl", "MemData"): 4, ("pcie", "MRd"): 4,
                                ("pcie", "CplD"): 4, ("genz", "Read"): 4,
                                ("genz", "ReadResponse"): 4})
        self.flitsim("check", "in.pcapng")

    @needs_samples
    def test_gen_z_packets_of_another_encoder(self):
        lines = (SHARED / "reference" / "genz-vectors.tsv").read_text().splitlines()[1:]
        vectors = list(csv.DictReader(lines, delimiter="\t"))
        packets = [(0, bytes.fromhex(vector.pop("packet"))) for vector in vectors]
        self.write("in.pcapng", captures.bare([captures.GENZ], packets))
        for vector in vectors:
            vector.update(pair.split("=") for pair in vector.pop("other").split(";"))
        names = {name for it in vectors for name in it} - {"id", "kind", "OpCode"}
        rows = self.frames("genz.opcode", *(f"genz.{name.lower()}" for name in names))
        self.assertEqual(len(rows), len(vectors))
        for vector, row in zip(vectors, rows):
            self.assertTrue(vector["kind"].endswith(row["genz.opcode"][0]))
            for name in names & set(vector):
                seen, true = "".join(row[f"genz.{name.lower()}"]) or "-", vector[name]
                if name not in ("payload", "NextHdr", "MGRUUID") and true != "-":
                    seen, true = int(seen, 0), int(true, 16)
                self.assertEqual(seen, true, f"{name} of {vector['id']}")
