"""Installs into a scratch folder, moves the tree, and uses it as another project would."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

CONSUMER = Path(__file__).with_name("consumer")
CMAKE = os.environ["CMAKE"]


def output_of(*command, **environment):
    done = subprocess.run(command, env={**os.environ, **environment},
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Install(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        output_of(CMAKE, "--install", os.environ["BUILD_DIR"], "--prefix", "/opt/flitsim",
                  DESTDIR=cls.scratch / "stage")
        cls.prefix = (cls.scratch / "stage/opt/flitsim").rename(cls.scratch / "moved")
        [cls.library] = cls.prefix.rglob("libflitsim.so")

    def test_the_command_runs(self):
        self.assertEqual(output_of(self.prefix / "bin/flitsim", "--version"),
                         f"flitsim {os.environ['VERSION']}\n")

    def test_the_manual_is_there(self):
        self.assertTrue((self.prefix / "share/doc/flitsim/building.md").is_file())

    def test_the_dissector_is_there(self):
        self.assertEqual((self.prefix / "share/flitsim/flitsim.lua").read_text(),
                         output_of(self.prefix / "bin/flitsim", "dissector"))

    def test_the_soname_holds_the_minor_version(self):
        minor_version = os.environ["VERSION"].rpartition(".")[0]
        self.assertIn(f"[libflitsim.so.{minor_version}]", output_of("readelf", "-d", self.library))

    def test_exactly_the_declared_functions_are_exported(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/flitsim/*.h"))
        declared = re.findall(r"^FLITSIM_API\s[^(]*?(\w+)\(", headers, re.MULTILINE)
        exported = output_of("nm", "--dynamic", "--defined-only", "--format=posix", self.library)
        self.assertIn("flitsim_error_free", declared)
        self.assertCountEqual([line.split()[0] for line in exported.splitlines()], declared)

    def test_a_program_builds_with_pkg_config(self):
        program = self.scratch / "by-pkg-config"
        flags = output_of("pkg-config", "--cflags", "--libs", f"flitsim = {os.environ['VERSION']}",
                          PKG_CONFIG_PATH=self.library.with_name("pkgconfig"))
        output_of(os.environ["CC"], "-std=c99", "-pedantic", "-Wall", "-Werror",
                  CONSUMER / "consumer.c", *shlex.split(flags), "-o", program)
        self.assertEqual(output_of(program, LD_LIBRARY_PATH=self.library.parent), "linked\n")

    def test_a_program_builds_with_cmake(self):
        build = self.scratch / "by-cmake"
        output_of(CMAKE, "-S", CONSUMER, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        output_of(CMAKE, "--build", build)
        self.assertEqual(output_of(build / "consumer"), "linked\n")
