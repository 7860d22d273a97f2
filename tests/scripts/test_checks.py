"""Each of the project's own checks passes what is right, and fails on what is wrong."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


class CheckTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def write(self, name, text):
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def check(self, script, arguments, fault):
        done = subprocess.run([sys.executable, SCRIPTS / script, *arguments],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0 if fault is None else 1, done.stderr)
        self.assertIn(fault or "", done.stderr)


class Layers(CheckTest):
    def test_includes(self):
        for folder in ("base", "sim", "study", "verify", "workload/trace", "cxl/wire", "cxl/link",
                       "cxl/device", "genz/wire"):
            self.write(f"{folder}/x.h", "")
        for folder, include, fault in [
            ("sim", '"base/x.h"', None),
            ("sim", "<stdio.h>", None),
            ("workload", '"workload/trace/x.h"', None),
            ("cxl/host", '"cxl/link/x.h"', None),
            ("cxl/link", '"cxl/wire/x.h"', None),
            ("base", '"sim/x.h"', "a.c:2: base/ includes from sim/"),
            ("base", "<sim/x.h>", "base/ includes from sim/"),
            ("base", '"../sim/x.h"', "base/ includes from sim/"),
            ("study", '"verify/x.h"', "study/ includes from verify/"),
            ("workload/trace", '"cxl/wire/x.h"', "workload/ includes from cxl/wire/"),
            ("cxl/wire", '"cxl/link/x.h"', "cxl/wire/ includes from cxl/link/"),
            ("cxl/host", '"cxl/device/x.h"', "cxl/host/ includes from cxl/device/"),
            ("genz/link", '"genz/wire/x.h"', None),
            ("genz/link", '"cxl/wire/x.h"', "genz/link/ includes from cxl/wire/, another fabric"),
            ("cxl/link", '"genz/wire/x.h"', "cxl/link/ includes from genz/wire/, another fabric"),
            ("stray", '"base/x.h"', "stray/ has no row"),
            ("cxl/stray", '"base/x.h"', "cxl/stray/ has no row"),
        ]:
            file = self.write(f"{folder}/a.c", f"\n#include {include}\n")
            with self.subTest(folder=folder, include=include):
                self.check("check_layers.py", [self.scratch], fault)
            file.unlink()


class Library(CheckTest):
    HEADERS = "".join(f"#include <{name}.h>\n"
                      for name in ("assert", "ctype", "math", "stdio", "stdlib"))

    def test_symbols(self):
        compiled = self.scratch / "a.o"
        for code, fault in [
            ('const char *const names[] = { "a" };', None),
            ('void f(char *s, int n) { assert(s); snprintf(s, 9, "%d", n); }', None),
            ("int count;", "count is writable"),
            ('const char *names[] = { "a" };', "names is writable"),
            ("_Thread_local int depth;", "depth is writable"),
            ("int f(void) { static int calls = 1; return calls++; }", "is writable"),
            ('void f(int n) { printf("%d", n); }', "which prints"),
            ("void f(char *s) { fputs(s, stderr); }", "stderr, which prints"),
            ("void f(void) { exit(1); }", "exit, which exits"),
            ("int f(void) { return rand(); }", "keeps global state"),
            ("double f(char *s) { return strtod(s, NULL); }", "depends on the locale"),
            ("double f(double x) { return pow(x, x); }", "differs between C libraries"),
        ]:
            with self.subTest(code=code):
                source = self.write("a.c", self.HEADERS + code)
                subprocess.run([os.environ["CC"], "-fPIC", "-c", source, "-o", compiled],
                               check=True)
                self.check("check_library.py", [compiled], fault)


class Digests(CheckTest):
    def build(self, name, first=""):
        """A stand-in for the command, which does `first` before it answers."""
        path = self.write(name, f"""#!/bin/sh
            examples='{{"name": "a"}}, {{"name": "b"}}' digest=$2
            {first}
            echo '{{"examples": ['"$examples"'], "digest": "'"$digest"'"}}'
        """)
        path.chmod(0o755)
        return path

    def test_a_second_build(self):
        for first, fault in [
            ("", None),
            ('[ "$2" = b ] && digest=0', "b: the digests differ"),
            ('[ "$3" = --bytes ] && digest=0', "a: the digests differ"),
            ('[ "$3" = --trace ] && digest=0', "b --trace t.xz: the digests differ"),
            ("exit 3", "exit status 3"),
        ]:
            with self.subTest(first=first):
                builds = [self.build("one"), self.build("two", first)]
                self.check("check_digests.py", ["--trace", "b=t.xz", *builds], fault)

    def test_a_slow_build(self):
        builds = [self.build("one"), "--slow", self.build("two", '[ "$2" = b ] && digest=0')]
        self.check("check_digests.py", builds, "b: the digests differ")

    def test_no_examples_is_no_pass(self):
        self.check("check_digests.py", [self.build("one", "examples=")], "lists no examples")
