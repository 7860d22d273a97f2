"""The SystemVerilog package and the example memory, under Verilator. Each is built once."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import FLITSIM, ROOT, TIMEOUT_S, parse_json
from test_docs import commands, pattern_of

HERE = Path(__file__).resolve().parent
PACKAGE = ROOT / "bindings" / "systemverilog"
LIBRARY_DIR = Path(os.environ["LIBRARY"]).parent
QUICK = "-MAKEFLAGS OPT_GLOBAL=-O0"  # its own library takes longer to optimise than it runs
SHORT = "+flitsim_set=workloads.load.requests=3000;expect=workloads.scan.poisoned == 1"


@unittest.skipUnless(shutil.which("verilator") or os.environ.get("CI"), "no Verilator")
class Verilated(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="flitsim-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        (cls.folder / "examples").symlink_to(ROOT / "examples")
        (cls.folder / "build").symlink_to(FLITSIM.parent)
        cls.call("examples/rtl/run.sh", SHORT)

    @classmethod
    def call(cls, *command, status=0):
        """Returns all that it prints."""
        done = subprocess.run(
            command,
            cwd=cls.folder,
            env={**os.environ, "FLITSIM_BUILD": str(LIBRARY_DIR), "VERILATOR_FLAGS": QUICK},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=2 * TIMEOUT_S,
        )
        if done.returncode != status:
            raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}")
        return done.stdout

    def example(self, *plusargs, status=0):
        scenario = f"+flitsim_scenario={ROOT}/examples/rtl/scenario.yaml"
        return self.call("build-rtl/Vtestbench", *plusargs, scenario, status=status)

    def result(self, *plusargs, status=0):
        self.example(*plusargs, "+flitsim_json=result.json", status=status)
        return parse_json((self.folder / "result.json").read_text())

    def test_the_manual(self):
        """Its first command checks 100,000 reads, and others run the compliance tests."""
        for command, shown in commands("rtl.md"):
            with self.subTest(command):
                printed = self.call("bash", "-o", "pipefail", "-c", command)
                self.assertTrue(re.match(pattern_of(shown), printed), f"it prints:\n{printed}")

    def test_each_bug_fails_and_names_its_message(self):
        bugs = {
            "wrong-tag": ("protocol", r"DRS MemData .*Tag=0x8"),
            "ignore-byte-enables": ("data", r"DRS MemData .* for M2S Req MemRd .*Addr=0x"),
            "drop-response": ("progress", r"M2S Req MemRd .*Tag=0x.* Addr=0x\w*a80 "),
        }
        for bug, (check, words) in bugs.items():
            with self.subTest(bug):
                first = self.result(SHORT, f"+bug={bug}", status=1)["checks"]["violations"][0]
                self.assertEqual(first["check"], check)
                self.assertRegex(first["message"], words)

    def test_a_narrow_link_pushes_back_and_loses_nothing(self):
        result = self.result(f"{SHORT};links.slot0.lanes=4;links.slot0.bit_error_rate=1e-5")
        load = result["workloads"]["load"]
        self.assertEqual((load["reads"] + load["writes"], load["errors"]), (3000, 0))
        self.assertGreater(result["links"]["slot0"]["up"]["crc_errors"], 0)

    def test_it_comes_through_resets_under_load(self):
        for keys in "kind: hot, warning: false", "kind: cold", "kind: cxl, clear: true":
            with self.subTest(keys):
                reset = f"events.reset={{at: 2us, do: reset, part: dut, duration: 1us, {keys}}}"
                load = self.result(f"{SHORT};{reset}")["workloads"]["load"]
                self.assertGreater(load["reads"] + load["writes"], 2000)

    def test_no_result_depends_on_what_the_registers_start_with(self):
        scrambled = self.result(SHORT, "+verilator+rand+reset+2", "+verilator+seed+7")
        self.assertEqual(scrambled["digest"], self.result(SHORT)["digest"])

    def test_a_missed_expectation_fails(self):
        self.example(f"{SHORT};expect=workloads.load.errors == 1", status=1)

    def test_bad_input_is_refused(self):
        for plusarg, words in {
            "+bug=none": "+bug is wrong-tag",
            "+flitsim_scenario=missing.yaml": "cannot read the scenario",
            "+flitsim_set=seed": "use PATH=VALUE",
            "+flitsim_set=links.slot0.lanes=5": "lanes",
            "+flitsim_set=components.dut.capacity=2MiB": "CAPACITY_BYTES",
            "+flitsim_comply=nothing": "nothing",
            "+flitsim_comply +flitsim_json=tests.json": "writes no files",
        }.items():
            with self.subTest(plusarg):
                printed = self.example(*plusarg.split(), status=2)
                self.assertRegex(printed, f"error: .*{re.escape(words)}")

    def build_package_test(self):
        """Beside the example, whose objects of Verilator's own library serve again."""
        (self.folder / "layout_checks.sv").write_text(self.call(os.environ["LAYOUT_CHECKS"]))
        objects = self.folder / "build-package"
        objects.mkdir()
        for library in (self.folder / "build-rtl").glob("verilated*.o"):
            shutil.copy(library, objects)
        reused = " ".join(f"--old-file={it.name}" for it in objects.iterdir())
        self.call(
            *("verilator", "--binary", "--assert", "--Mdir", objects, "--top", "package_test"),
            *("-F", PACKAGE / "flitsim.f", PACKAGE / "flitsim_dpi.c", HERE / "checks_pkg.sv"),
            *("-y", HERE, "layout_checks.sv", HERE / "package_test.sv"),
            *("-MAKEFLAGS", f"OPT_FAST=-O0 VM_PARALLEL_BUILDS=0 {reused}"),
            *("-CFLAGS", f"-I{ROOT}/include"),
            *("-LDFLAGS", f"-L{LIBRARY_DIR} -Wl,-rpath,{LIBRARY_DIR} -lflitsim"),
        )
        # The glue's functions have the types that the package's imports give them.
        include = self.call("verilator", "--getenv", "VERILATOR_ROOT").strip() + "/include/vltstd"
        self.call(
            *("g++", "-fsyntax-only", f"-I{include}", f"-I{ROOT}/include", "-xc++"),
            *("-include", objects / "Vpackage_test__Dpi.h", PACKAGE / "flitsim_dpi.c"),
        )
        return objects / "Vpackage_test"

    def test_layouts_flits_and_cache_messages(self):
        program = self.build_package_test()
        scenario = f"+flitsim_scenario={HERE}/package_test.yaml"
        self.call(program, scenario, "+abort", "+flitsim_json=aborted.json", status=1)
        aborted = parse_json((self.folder / "aborted.json").read_text())
        self.assertTrue(aborted["links"]["to-raw"]["failed"])
        printed = self.call(program, scenario)
        self.assertNotIn("MISMATCH", printed)
        for part in "layouts", "conversions", "cache":
            self.assertIn(f"{part} checked\n", printed)
        idle = "0100000001" + "00" * 59 + "41c3"
        self.assertIn(f"down {idle}\n", printed)
        self.assertIn(f"up {idle}\n", printed)
        self.assertIn("up 010000008c0000000200003f" + "00" * 52 + "e557\n", printed)
        for direction in "down", "up":
            self.assertRegex(printed, rf"\n{direction} \w{{32}}0102030405060708\w{{84}}\n")
