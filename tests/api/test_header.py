"""The public header: what it promises, what the library exports, and who can include it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = ROOT / "include" / "flitsim" / "flitsim.h"
LISTING = Path(__file__).with_name("abi.txt")
LAST_FUNCTION = "FLITSIM_API void flitsim_packet_free(flitsim_packet *packet);"


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


class Header(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.listing = Path(shutil.copy(LISTING, self.folder))

    def check(self, old, new, *options):
        text = HEADER.read_text(encoding="utf-8")
        self.assertIn(old, text)
        header = self.folder / "flitsim.h"
        header.write_text(text.replace(old, new), encoding="utf-8")
        done = run(sys.executable, ROOT / "scripts" / "check_abi.py", "--header", header,
                   "--listing", self.listing, *options)
        self.assertEqual(done.returncode != 0, done.stderr != "", done.stderr)
        return done.stderr

    def test_it_is_as_recorded(self):
        self.assertEqual(self.check("", ""), "")

    def test_a_break_is_found_and_cannot_be_recorded(self):
        for old, new in [
            (LAST_FUNCTION, ""),
            ("uint64_t span_ps", "uint32_t span_ps"),
            ("FLITSIM_ERR_BUSY = 7", "FLITSIM_ERR_BUSY = 9"),
            ("    uint64_t submitted_ps;", "    int spare;\n    uint64_t submitted_ps;"),
            ("(*release)(void *context);", "(*release)(void *context);\n    int spare;"),
            ("flitsim_traffic_fn(void *context, ", "flitsim_traffic_fn("),
            ("FLITSIM_LINE_BYTES 64", "FLITSIM_LINE_BYTES 128"),
        ]:
            with self.subTest(old):
                self.assertIn("changed or gone", self.check(old, new, "--record"))
                self.assertEqual(self.listing.read_bytes(), LISTING.read_bytes())

    def test_a_parameter_may_be_renamed(self):
        self.assertEqual(self.check("uint64_t span_ps", "uint64_t tick_ps"), "")

    def test_an_addition_must_be_recorded(self):
        addition = "FLITSIM_ERR_BUSY = 7,", "FLITSIM_ERR_NEW = 99, FLITSIM_ERR_BUSY = 7,"
        self.assertIn("--record", self.check(*addition))
        self.assertEqual(self.check(*addition, "--record"), "")
        self.assertEqual(self.check(*addition), "")

    def test_a_struct_that_only_the_library_allocates_may_grow(self):
        self.assertEqual(self.check("bool is_write;", "bool is_write; int more;", "--record"), "")

    def test_eighty_functions_are_the_most(self):
        def with_functions(count):
            room = count - HEADER.read_text(encoding="utf-8").count("\nFLITSIM_API ")
            more = "".join(f"FLITSIM_API void flitsim_f{i}(void);" for i in range(room))
            return self.check(LAST_FUNCTION, LAST_FUNCTION + more, "--record")

        self.assertIn("has 81 functions", with_functions(81))
        self.assertEqual(with_functions(80), "")

    def test_the_library_exports_its_functions_and_nothing_else(self):
        symbols = run("nm", "--dynamic", "--defined-only", os.environ["LIBRARY"]).stdout
        recorded = re.findall(r"^function .*?(flitsim_\w+)\(", LISTING.read_text("utf-8"), re.M)
        self.assertIn("flitsim_sim_open", recorded)
        self.assertCountEqual([line.split()[-1] for line in symbols.splitlines()], recorded)

    def test_it_is_clean_in_c_and_in_cxx(self):
        strict = "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wundef", "-Werror"
        for compiler, language, standard in [
            (os.environ["CC"], "c", "c99"), ("c++", "c++", "c++11"), ("c++", "c++", "c++20"),
        ]:
            with self.subTest(standard):
                if not shutil.which(compiler) and "CI" not in os.environ:
                    self.skipTest(f"{compiler} is not installed")
                source = self.folder / "user.txt"
                source.write_text("#include <flitsim/flitsim.h>\n"
                                  "int main(void) { return !flitsim_version(); }\n")
                done = run(compiler, "-x", language, f"-std={standard}", *strict,
                           f"-I{ROOT}/include", "-c", source, "-o", self.folder / "user.o")
                self.assertEqual((done.returncode, done.stderr), (0, ""))
                self.assertIn(" U flitsim_version\n", run("nm", self.folder / "user.o").stdout)
