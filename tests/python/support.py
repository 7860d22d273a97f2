"""What the tests of the Python package share. It is on PYTHONPATH, and $FLITSIM is the command."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_S = 120
US = 10**6


def expander(**load):
    return {
        "components": {"cpu": {"kind": "host"}, "mem0": {"kind": "type3", "capacity": "1GiB"}},
        "links": {"slot0": {"ends": ["cpu", "mem0"]}},
        "workloads": {"load": {"agent": "cpu", "target": "mem0", **(load or {"requests": 500})}},
    }


class PackageTest(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="flitsim-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def command(self, *arguments):
        return subprocess.run([os.environ["FLITSIM"], *arguments], capture_output=True, text=True,
                              timeout=TIMEOUT_S).stdout

    def script(self, source, **environment):
        """Runs it in a Python of its own, which must end well and silently; gives its output."""
        done = subprocess.run([sys.executable, "-B", "-X", "dev", "-c", source], text=True,
                              env={**os.environ, **environment}, capture_output=True,
                              timeout=TIMEOUT_S)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout + done.stderr)
        return done.stdout

    def error_of(self, kind, function, *arguments, **keywords):
        with self.assertRaises(kind) as caught:
            function(*arguments, **keywords)
        return caught.exception
