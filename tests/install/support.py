"""What the tests of installing share: the main job, as each kind of user runs it."""

import functools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CONSUMER = HERE / "consumer"
TRACE = "examples/traces/hash-join.lackey.xz"
BUILD_DIR = Path(os.environ["BUILD_DIR"])
CMAKE = Path(os.environ["CMAKE"])
VERSION = os.environ["VERSION"]

# What could lead a program back to the checkout, or git to its repository.
LEADS = ("FLITSIM", "PYTHON", "GIT_", "LD_LIBRARY_PATH", "CMAKE_BUILD_TYPE", "CMAKE_EXPORT")


def output_of(*command, cwd=None, **environment):
    inherited = {name: it for name, it in os.environ.items() if not name.startswith(LEADS)}
    done = subprocess.run(command, cwd=cwd, env={**inherited, **environment},
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@functools.cache
def result_in_the_checkout():
    return json.loads(output_of(os.environ["FLITSIM"], "run", ROOT / "examples/slowdown.yaml",
                                "--trace", ROOT / TRACE, "--json", "-"))


class ScratchTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="flitsim-")
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name).resolve()


class MainJob:
    """For a ScratchTest that has a `command`, a `trace`, a `python_path` and a c_program()."""

    def assert_does_the_job(self, *command, **environment):
        result = json.loads(output_of(*command, self.trace, cwd=self.scratch, **environment))
        self.assertGreater(result["workloads"]["program"]["slowdown"], 1)
        self.assertEqual(result["workloads"]["program"]["trace"]["format"], "lackey")
        self.assertEqual(result["digest"], result_in_the_checkout()["digest"])

    def test_the_command_does_the_main_job(self):
        self.assert_does_the_job(self.command, "run", "slowdown", "--json", "-", "--trace")

    def test_a_c_program_does_the_main_job(self):
        self.assert_does_the_job(self.c_program())

    def test_a_python_script_does_the_main_job(self):
        self.assert_does_the_job(sys.executable, CONSUMER / "consumer.py",
                                 PYTHONPATH=self.python_path, PYTHONDONTWRITEBYTECODE="1")


class InstalledTree(MainJob):
    """For a ScratchTest that calls look_in()."""

    @classmethod
    def look_in(cls, prefix):
        cls.prefix = prefix
        cls.command = prefix / "bin/flitsim"
        cls.trace = prefix / "share/flitsim" / TRACE
        [cls.library] = prefix.rglob("libflitsim.so")
        [cls.python_path] = [marker.parents[1] for marker in prefix.rglob("py.typed")]

    def pkg_config(self, *options):
        return shlex.split(output_of("pkg-config", *options, f"flitsim = {VERSION}",
                                     PKG_CONFIG_PATH=self.library.with_name("pkgconfig")))

    def c_program(self):
        program = self.scratch / "by-pkg-config"
        output_of(os.environ["CC"], "-std=c99", "-pedantic", "-Wall", "-Werror", "-o", program,
                  CONSUMER / "consumer.c", *self.pkg_config("--cflags", "--libs"),
                  f"-Wl,-rpath,{self.library.parent}")
        return program
