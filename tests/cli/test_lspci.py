"""`flitsim lspci`, as the real lspci of pciutils decodes it."""

import os
import re
import shutil
import subprocess
import unittest

from support import CommandTest, expander, rack, star

needs_lspci = unittest.skipUnless(
    shutil.which("lspci") or os.environ.get("CI"), "pciutils is not installed"
)


@needs_lspci
class RealLspci(CommandTest):
    def decode(self, *arguments):
        """What lspci says of each function, by address, with single spaces."""
        dump = self.write("dump", self.flitsim("lspci", *arguments).stdout)
        printed = subprocess.check_output(
            ["lspci", "-F", dump, "-nvvv"], stderr=subprocess.DEVNULL, text=True
        )
        self.assertNotRegex(printed, r"<chain|<unreadable>|<\?>")
        return {part.split()[0]: " ".join(part.split()) for part in printed.strip().split("\n\n")}

    def device(self, link=(), **keys):
        scenario = {
            "components": {"cpu": {"kind": "host"}, "dev": keys},
            "links": {"slot": {"ends": ["cpu", "dev"], **dict(link)}},
        }
        return self.decode(self.save(scenario))

    def assert_says(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)

    def test_type_1(self):
        self.assert_says(
            self.device(kind="type1")["01:00.0"],
            "Vendor=1e98 ID=0000 Rev=1 Len=56: CXL",
            "CXLCap: Cache+ IO+ Mem- Mem HW Init- HDMCount 0 Viral+",
            "CXLCtl: Cache+ IO+ Mem-",
            "FBSta: Cache+ IO+ Mem-",
            "ATSCtl: Enable+",
        )

    def test_type_2(self):
        text = self.device(kind="type2", capacity="8GiB")["01:00.0"]
        self.assert_says(
            text,
            "CXLCap: Cache+ IO+ Mem+ Mem HW Init+ HDMCount 1 Viral+",
            "CXLCtl: Cache+ IO+ Mem+",
            "Range1: 0000001000000000-00000011ffffffff",
            "FBSta: Cache+ IO+ Mem+",
        )
        self.assertRegex(text, r"Region 2: Memory at \w+00000000 \(64-bit, prefetchable\)")

    def test_type_3_and_its_root_port(self):
        functions = self.device({"lanes": 8, "rate": "16GT/s"}, kind="type3", capacity="16GiB")
        self.assert_says(
            functions["01:00.0"],
            "0502: f117:c003 (rev 01) (prog-if 10",
            "LnkSta: Speed 16GT/s, Width x8",
            "CXLCap: Cache- IO+ Mem+ Mem HW Init+ HDMCount 1 Viral+",
            "CXLCtl: Cache- IO+ Mem+",
            "Range1: 0000001000000000-00000013ffffffff",
            "Valid+ Active+ Type=Volatile",
            "PMComplete+",
            "FBSta: Cache- IO+ Mem+",
            "Block1: BIR: bar0, ID: component registers, offset: 0000000000000000",
            "Block2: BIR: bar0, ID: CXL device registers, offset: 0000000000010000",
            "Data Object Exchange",
            "ID=0005 Rev=0 Len=16: CXL",
        )
        self.assert_says(
            functions["00:00.0"],
            "Bus: primary=00, secondary=01, subordinate=01",
            "Express (v2) Root Port (Slot+)",
            "DLActive+",
            "RootCmd: CERptEn+ NFERptEn+ FERptEn+",
            "UnmaskSBR+ UnmaskLinkDisable+",
            "ID=0004 Rev=0 Len=16: CXL",
        )

    def test_the_serial_number_is_the_scenarios(self):
        functions = self.device(kind="type3", serial="0xFEDCBA9876543210")
        self.assert_says(functions["01:00.0"], "Device Serial Number fe-dc-ba-98-76-54-32-10")

    def test_a_pcie_device_has_nothing_of_cxl(self):
        functions = self.device(kind="pcie", max_payload="512B", max_read_request="1KiB")
        self.assertNotIn("CXL", functions["01:00.0"])
        self.assertIn("FBSta: Cache- IO- Mem-", functions["00:00.0"])
        self.assert_says(
            functions["01:00.0"],
            "Mem+ BusMaster+",
            "Express (v2) Endpoint",
            "DevCap: MaxPayload 512 bytes",
            "MaxPayload 256 bytes, MaxReadReq 1024 bytes",
            "LnkSta: Speed 32GT/s, Width x16",
            "AtomicOpsCtl: ReqEn+",
            "MSI-X: Enable+ Count=16 Masked-",
            "Advanced Error Reporting",
        )

    def test_a_1_1_device_is_an_integrated_endpoint_without_a_root_port(self):
        functions = self.device(kind="type3", version="1.1")
        self.assertEqual(list(functions), ["01:00.0"])
        self.assert_says(
            functions["01:00.0"], "Root Complex Integrated Endpoint", "ID=0000 Rev=0 Len=56"
        )

    def test_root_ports_beyond_the_buses_go_to_another_segment(self):
        scenario = expander({}, {}, {"count": 129})
        functions = self.decode(self.save(scenario))
        self.assertEqual(len(functions), 2 * 129)
        self.assertEqual(list(functions)[-3:], ["0000:ff:00.0", "0001:00:00.0", "0001:01:00.0"])


class Command(CommandTest):
    def test_each_function_is_a_title_and_every_row(self):
        function = r"\w\w:00\.0 .+\n(?:\w?\w0:(?: \w\w){16}\n){256}\n"
        self.assertRegex(self.flitsim("lspci", "expander").stdout, rf"\A(?:{function}){{2}}\Z")

    def test_a_root_port_has_initialised_pm_only_in_cxl_mode(self):
        """By its bytes, since lspci 3.9 looks at the wrong bits."""
        for protocols, status in (["io"], "01"), ([], "00"):
            scenario = expander({"target": "cpu"}, device={"protocols": protocols})
            dump = self.flitsim("lspci", self.save(scenario)).stdout
            self.assertIn(f"98 1e 80 02 03 00 {status} 00", dump)

    def test_a_host_sees_its_own_devices(self):
        scenario = self.save(expander({}, {}, {"count": 2}, {"count": 2}))
        for arguments, device in ((), "mem00"), (("--host", "cpu1"), "mem01"):
            printed = self.flitsim("lspci", scenario, "--summary", *arguments).stdout
            self.assertEqual(re.findall(r"^01:00.0 CXL: (.*)", printed, re.MULTILINE), [device])
        self.refused("lspci", scenario, "--host", "cpu", saying="did you mean 'cpu0'?")
        self.refused("lspci", self.save(star()), saying="the scenario has no host")

    def test_it_runs_no_workload_and_no_event(self):
        events = {"e": {"at": "1ns", "do": "cut", "link": "slot0"}}
        scenario = expander({"trace": "missing"}, events=events)
        printed = self.flitsim("lspci", self.save(scenario), "--summary").stdout
        self.assertIn("64GiB volatile", printed)

    def test_an_event_does_not_move_the_device_that_it_names(self):
        devices = {name: {"kind": "type3", "capacity": "1GiB"} for name in "abc"}
        plain = self.flitsim("lspci", self.save(rack(devices, {}))).stdout
        for event in {"do": "poison", "part": "c"}, {"do": "unbind", "part": "b"}:
            scenario = rack(devices, {}, {"e": {"at": "demand", **event}})
            self.assertTrue(self.flitsim("lspci", self.save(scenario)).stdout == plain, event)

    def test_an_empty_slot_shows_only_its_root_port(self):
        events = {"e": {"at": "boot", "do": "cut", "link": "slot0"}}
        printed = self.flitsim("lspci", self.save(expander(events=events)), "--summary").stdout
        self.assertRegex(printed, r"\A00:00.0 PCI bridge: slot0\n +link +down\n(?: .*\n)*\n\Z")

    def test_a_1_1_device_cannot_be_interleaved(self):
        scenario = expander({"target": "set"}, {}, {"count": 2, "version": "1.1"})
        scenario["regions"] = {"set": {"devices": ["mem0"]}}
        self.refused("lspci", self.save(scenario), saying="no HDM decoder to interleave with")
