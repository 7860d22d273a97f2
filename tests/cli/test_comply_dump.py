"""`flitsim comply --dump`, on a real device's DVSECs and on the output of `flitsim lspci`."""

import gzip
import random
import shlex
import shutil
import subprocess
import unittest

from support import FLITSIM, CommandTest

# Of a Xilinx Type 3 device, as tests/cap-dvsec-cxl of pciutils shows them. It is an integrated
# endpoint, and has them at these offsets.
DEVICE, FLEX_BUS, LOCATOR, GPF = 0x500, 0x540, 0x560, 0x590
REAL = {
    DEVICE: "23 00 01 54 98 1e 81 03 00 00 1e 40 06 00 00 00"
    " 00 00 00 80 00 00 00 00 04 00 00 00 03 00 00 00",
    FLEX_BUS: "23 00 01 56 98 1e 41 01 07 00 26 00 26 00 06 00 06 00 00 00",
    LOCATOR: "23 00 01 59 98 1e 40 02 08 00 00 00 00 01 00 00 00 00 00 00 00 03 01 00",
}
AROUND = {
    0x00: "34 12 01 00 02 00 10 00 00 10 02 05 00 00 00 00 0c 00 00 b0",
    0x34: "80",
    0x80: "10 00 92 00",
    0x100: "01 00 02 50",
}
PASSED_BY_THE_REAL_ONE = {
    "device-present", "capability-list", "device-header", "device-capability", "device-control",
    "cache-size", "ranges", "flex-bus", "locator", "class-code",
}  # fmt: skip

VERBOSE = "\tCapabilities: [500 v1] Designated Vendor-Specific\n\t\tAdd: 00 11\n\t\t\tce: none\n"
FULL_DUMP = "sudo lspci -xxxx"


def space(*patches):
    """4 KiB, from dictionaries of offsets and hex."""
    data = bytearray(4096)
    for patch in patches:
        for offset, text in patch.items():
            data[offset:offset + len(bytes.fromhex(text))] = bytes.fromhex(text)
    return data


def real(patch=()):
    return space(AROUND, REAL, dict(patch))


def plain():
    """A network card, with a DVSEC 0 of another vendor."""
    return space(AROUND, {0x09: "00 00 02", DEVICE: "23 00 01 00 86 80 81 03 00 00"})


def listing(data, address="7f:00.0", text=""):
    rows = (f"{at:02x}: {data[at:at + 16].hex(' ')}\n" for at in range(0, len(data), 16))
    return f"{address} CXL: A device\n{text}{''.join(rows)}\n"


class DumpTest(CommandTest):
    def verdicts(self, dump, *arguments, status=0):
        """The result of each test of the area, by its name there."""
        result = self.json("comply", "--dump", "-", "--area", "registers", *arguments,
                           stdin=dump, status=status)
        return {test["id"].split(".")[1]: test for test in result["tests"]}

    def having(self, verdicts, result):
        return {name for name, test in verdicts.items() if test["result"] == result}

    def failures(self, *words, **options):
        tests = self.json(*words, status=1, **options)["tests"]
        return [test["failure"] for test in tests if "failure" in test]

    def passes(self, dump):
        return {name: test["passes"] for name, test in self.verdicts(dump).items()}

    def refuses(self, dump, saying, *arguments):
        self.write("dump", dump)
        return self.refused("comply", "--dump", "dump", *arguments, saying=saying)


class Verdicts(DumpTest):
    def test_the_real_device_passes_what_applies(self):
        verdicts = self.verdicts(listing(real()))
        self.assertEqual(self.having(verdicts, "pass"), PASSED_BY_THE_REAL_ONE)
        self.assertEqual(verdicts["ranges"]["detail"], "7f:00.0")
        self.assertEqual(verdicts["port-gpf"]["detail"], "it needs the port GPF DVSEC")
        self.assertIn("writes, BARs or traffic", verdicts["config-lock"]["detail"])

    def test_of_the_other_areas_only_aer_is_tested(self):
        result = self.json("comply", "--dump", "-", stdin=listing(real()))
        passed = {test["id"] for test in result["tests"] if test["result"] == "pass"}
        self.assertEqual(passed, {"ras.aer", *(f"registers.{it}" for it in PASSED_BY_THE_REAL_ONE)})
        self.assertEqual(result["skipped"], len(result["tests"]) - result["passed"])
        self.assertNotIn("seed", result)

    def test_a_corrupt_field_is_named(self):
        gpf = "23 00 01 00 98 1e 00 01 05 00 03 09"
        mld = "23 00 01 00 98 1e 00 01 09 00 11 00"
        for patch, test, expected, seen in [
            ({DEVICE + 4: "99"}, "device-present", "DVSEC Vendor ID", "none in its list"),
            ({DEVICE + 6: "41"}, "device-header", "DVSEC Length, at 0x506,", "0x34"),
            ({DEVICE + 6: "85"}, "device-header", "DVSEC Revision", "5"),
            ({DEVICE + 0x0A: "1c"}, "device-capability", "IO_Capable, at 0x50a,", "0"),
            ({DEVICE + 0x0A: "0e"}, "device-capability", "HDM_Count", "0"),
            ({DEVICE + 0x0A: "1a"}, "device-capability", "HDM_Count", "1"),
            ({DEVICE + 0x0A: "9e 45"}, "device-capability", "CXL Reset Timeout", "5"),
            ({DEVICE + 0x0C: "04"}, "device-control", "IO_Enable", "0"),
            ({DEVICE + 0x0D: "07"}, "device-control", "Cache_SF_Granularity", "7"),
            ({DEVICE + 0x16: "01"}, "cache-size", "Cache Size Unit", "1"),
            ({DEVICE + 0x1C: "02"}, "ranges", "Memory_Info_Valid of range 1", "0"),
            ({DEVICE + 0x1C: "0f"}, "ranges", "Media_Type of range 1", "3"),
            ({DEVICE + 0x1D: "08"}, "ranges", "Desired_Interleave of range 1", "8"),
            ({DEVICE + 0x1D: "a0"}, "ranges", "Memory_Active_Timeout of range 1", "5"),
            ({DEVICE + 0x2C: "60"}, "ranges", "Memory_Class of range 2", "3"),
            ({FLEX_BUS + 0x0A: "06"}, "flex-bus", "CXL2p0_Capable", "0"),
            ({FLEX_BUS + 0x0E: "07"}, "flex-bus", "Cache_Enabled", "1"),
            ({LOCATOR + 6: "00"}, "locator", "DVSEC Length", "0x20"),
            ({LOCATOR + 0x14: "01"}, "locator", "Register BIR, at 0x574,", "1"),
            ({LOCATOR + 0x1D: "03"}, "locator", "Register Block Identifier", "3"),
            ({LOCATOR + 0x15: "00"}, "class-code", "Register Block Identifier", "none"),
            ({0x09: "00"}, "class-code", "Class Code", "0x50200"),
            ({0x100: "00"}, "capability-list", "Advanced Error Reporting", "none in its list"),
            ({FLEX_BUS + 8: "02"}, "capability-list", "DVSEC Revision", "1"),
            ({GPF: gpf}, "device-gpf", "Device GPF Phase 2 Time Scale", "9"),
            ({GPF: mld, 0x82: "02", DEVICE + 0x0B: "60"}, "multi-logical", "Number of LDs", "0x11"),
            ({FLEX_BUS + 8: "04"}, "capability-list", "DVSEC ID", "4"),
        ]:
            with self.subTest(expected=expected, patch=patch):
                verdicts = self.verdicts(listing(real(patch)), status=1)
                self.assertEqual(self.having(verdicts, "fail"), {test})
                failure = verdicts[test]["failure"]
                self.assertIn(expected, failure["expected"])
                self.assertEqual(failure["seen"], seen)

    def test_a_list_that_loops_fails(self):
        verdicts = self.verdicts(listing(real({LOCATOR + 3: "50"})), status=1)
        self.assertEqual(self.having(verdicts, "pass"), set())
        self.assertIn("Next Capability Offset, at 0x562", verdicts["locator"]["detail"])

    def test_other_editions_pass(self):
        for patch in {DEVICE + 6: "80"}, {DEVICE + 6: "c2", FLEX_BUS + 6: "02 02"}:
            self.assertIn("device-header", self.having(self.verdicts(listing(real(patch))), "pass"))

    def test_only_function_0_of_an_endpoint_needs_the_flex_bus_dvsec(self):
        data = real({0x82: "02", DEVICE + 3: "56"})
        self.verdicts(listing(data, "7f:00.1"))
        self.assertEqual(self.having(self.verdicts(listing(data), status=1), "fail"),
                         {"capability-list"})

    def test_random_damage_gives_a_verdict(self):
        rng = random.Random(1)
        places = [*range(0x80, 0x84), *range(0x100, 0x104), *range(DEVICE, GPF)]
        dump = "".join(
            listing(real({rng.choice(places): rng.randbytes(1).hex() for _ in range(8)}),
                    f"{bus:02x}:00.0")
            for bus in range(40))
        for bus in range(40):
            done = subprocess.run([FLITSIM, "comply", "--dump", "-", "--device", f"{bus:02x}:00.0"],
                                  input=dump.encode(), capture_output=True, check=False)
            self.assertIn(done.returncode, (0, 1), done.stderr)


class Machines(DumpTest):
    def machine(self):
        return (listing(plain()[:256], "0000:00:1f.0") + listing(plain(), "0000:01:00.0")
                + listing(real(), "0000:3a:00.0", VERBOSE)
                + listing(real({DEVICE + 0x0D: "07"}), "10001:7f:00.0"))

    def test_each_cxl_function_is_tested_and_no_other(self):
        verdicts = self.verdicts(self.machine(), status=1)
        self.assertEqual(verdicts["ranges"]["detail"], "0000:3a:00.0, 10001:7f:00.0")
        self.assertEqual(verdicts["device-control"]["failure"]["device"], "10001:7f:00.0")

    def test_device_takes_an_address(self):
        for address in "3a:00.0", "0000:3A:00.0":
            verdicts = self.verdicts(self.machine(), "--device", address)
            self.assertEqual(verdicts["ranges"]["detail"], "0000:3a:00.0")
        self.refuses(self.machine(), "no function '7f:00.0'", "--device", "7f:00.0")
        self.refuses(self.machine(), "dump:19: error: nothing at this", "--device", "01:00.0")

    def test_the_command_repeats_a_failure(self):
        self.write("my dump", self.machine())
        [failure] = self.failures("comply", "--dump", "my dump")
        words = shlex.split(failure["command"])[1:]
        self.assertEqual(self.failures(*words), [failure])
        self.assertIn("\n0 passed, 1 failed, 0 skipped.\n", self.flitsim(*words, status=1).stdout)

    def test_other_ways_to_save_it_read_the_same(self):
        clean = listing(real({DEVICE + 0x0C: "04"}), "12:00.0", VERBOSE)
        expected = self.verdicts(clean, status=1)
        for name, dump in {
            "CRLF": clean.replace("\n", "\r\n"),
            "BOM": clean.encode("utf-8-sig"),
            "UTF-16": clean.replace("\n", "\r\n").encode("utf-16"),
            "capitals": clean.upper(),
            "blank lines": clean.replace("\n", " \n\n"),
            "indented": "  " + clean.replace("\n", "\n  "),
            "no last line end": clean.rstrip(),
            "prompts": f"$ {FULL_DUMP}\nlspci: Unable to load libkmod resources\n{clean}$ ",
            "after a plain listing": "12:00.0 CXL: A device\n" + clean,
            "gzip": gzip.compress(clean.encode()),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.verdicts(dump, status=1), expected)


class OurOwn(DumpTest):
    EXAMPLES = "plug-and-play", "pool", "mixed-versions"

    def test_it_passes(self):
        passed = set()
        for example in self.EXAMPLES:
            passed |= self.having(self.verdicts(self.flitsim("lspci", example).stdout), "pass")
        more = {"device-gpf", "port-extensions", "port-gpf"}
        self.assertEqual(passed, PASSED_BY_THE_REAL_ONE | more)

    def test_a_flaw_fails_the_same_test_as_in_the_system(self):
        flawed = "expander", "--set", "components.mem0.flaws=[wrong-range-count]"
        [live] = self.failures("comply", *flawed, "--area", "registers")
        dump = self.flitsim("lspci", *flawed).stdout
        [dumped] = self.failures("comply", "--dump", "-", stdin=dump)
        self.assertEqual((dumped["expected"], dumped["seen"]), (live["expected"], "3"))

    @unittest.skipUnless(shutil.which("lspci"), "pciutils is not installed")
    def test_it_passes_as_the_real_lspci_prints_it(self):
        for example in self.EXAMPLES:
            dump = self.flitsim("lspci", example).stdout
            for options in ["-vvv"], ["-D", "-nn"], ["-PP"]:
                command = "lspci", "-F", self.write("dump", dump), "-xxxx", *options
                printed = subprocess.run(command, capture_output=True, check=True).stdout
                self.assertEqual(self.passes(printed), self.passes(dump))


class BadInput(DumpTest):
    def test_a_short_dump_says_how_to_take_a_full_one(self):
        for data in real(), plain():
            for size in 64, 256, 1024:
                error = self.refuses(listing(data[:size]), FULL_DUMP)
                self.assertIn(f"dump:1: error: the dump of 7f:00.0 stops after {size} bytes", error)
        self.refuses(listing(real()) + listing(real()[:256], "80:00.0"), "dump:259: error: ")

    def test_no_cxl_function_is_no_pass(self):
        self.refuses(listing(plain()), "there is no CXL function to test")
        for dump in "", "7f:00.0 CXL: A device\n" + VERBOSE, "components: {}\n":
            self.refuses(dump, "no rows of bytes; take a full dump")

    def test_damage_is_found_on_its_line(self):
        good = listing(real())
        row = "40:" + " 00" * 16 + "\n"
        for new, saying in [
            ("", "dump:6: error: the row at offset 50 follows 64 bytes"),
            (row + row, "dump:7: error: the row at offset 40 follows 80 bytes"),
            (row[:-4] + "\n", "dump:6:49: error: the row ends after 15 bytes"),
            (row[:-1] + " 00\n", "dump:6:53: error: the row goes on after 16 bytes"),
            (row.replace("00", "0g", 1), "dump:6:5: error: the row has something else"),
            ("\0", "dump:6: error: found a NUL byte"),
        ]:
            self.refuses(good.replace(row, new, 1), saying)
        self.refuses(good.split("\n", 1)[1], "dump:1: error: this row belongs to no function")
        self.refuses(good + good, "dump:259: error: 7f:00.0 is on line 1 too")
        self.refused("comply", "--dump", "missing", saying='cannot open the dump "missing"')

    def test_the_limit_is_stated(self):
        self.refuses(listing(bytes(16)) * 16385, "more than the limit of 16384 functions")

    def test_what_is_for_scenarios_is_refused(self):
        for words in (["expander"], ["--flaw", "hang"], ["--set", "seed=2"], ["--seed", "2"],
                      ["--iterations", "2"]):
            self.assertIn(words[0], self.refuses(listing(real()), "--dump", *words))
