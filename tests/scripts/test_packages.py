"""packages.sh, on a pretend machine whose apt-get and sudo only note their arguments."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "packages.sh"

COMPLETE = {
    "cc": "", "cmake": "", "pkg-config": "", "id": "echo 0", "dpkg-query": "exit 1",
    "apt-get": 'echo "apt-get $*" >>"$PATH/calls"',
    "sudo": 'echo "sudo $*" >>"$PATH/calls"',
}
LACKING = {**COMPLETE, "cmake": None, "pkg-config": '[ "$2" != json-c ]'}


def run_on(programs):
    """The exit status, the messages, and the calls of apt-get and sudo."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("sh", "sort", "env"):
            Path(scratch, name).symlink_to(shutil.which(name))
        for name, body in programs.items():
            if body is not None:
                Path(scratch, name).write_text(f"#!/bin/sh\n{body}\n")
                Path(scratch, name).chmod(0o755)
        calls = Path(scratch, "calls")
        calls.touch()
        done = subprocess.run(["sh", SCRIPT, "build"], env={"PATH": scratch},
                              capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr, calls.read_text()


class Packages(unittest.TestCase):
    def test_nothing_happens_when_all_is_there(self):
        self.assertEqual(run_on(COMPLETE), (0, "", ""))

    def test_root_updates_and_installs_just_what_is_missing(self):
        status, messages, calls = run_on(LACKING)
        self.assertEqual((status, messages),
                         (0, "Installing missing packages: cmake libjson-c-dev\n"))
        self.assertRegex(calls, r"^apt-get .*update\napt-get .*recommends cmake libjson-c-dev\n$")

    def test_others_use_sudo(self):
        _, _, calls = run_on({**LACKING, "id": "echo 1000"})
        self.assertRegex(calls, r"^sudo apt-get .*update\nsudo .*install .* cmake libjson-c-dev\n$")

    def test_a_failed_install_fails(self):
        self.assertEqual(run_on({**LACKING, "apt-get": "exit 100"})[0], 100)

    def test_without_apt_or_sudo_the_packages_are_named(self):
        for change in ({"apt-get": None}, {"id": "echo 1000", "sudo": None}):
            status, messages, calls = run_on({**LACKING, **change})
            self.assertEqual((status, calls), (1, ""))
            self.assertIn("cmake libjson-c-dev", messages)
