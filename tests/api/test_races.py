"""threads.c and the whole library, built for ThreadSanitizer."""

import os
import platform
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_DIR"]) / "thread-sanitizer"


class Races(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cmake = os.environ["CMAKE"]
        subprocess.run([cmake, "-S", ROOT, "-B", BUILD, "--log-level=NOTICE", "-DFLITSIM_TESTS=ON",
                        "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-g1",
                        "-DCMAKE_C_FLAGS=-fsanitize=thread"], check=True)
        subprocess.run([cmake, "--build", BUILD, "--target", "api.threads", "--parallel",
                        str(os.cpu_count())], check=True, stdout=subprocess.DEVNULL)

    def threads(self, *arguments):
        # Older sanitizers cannot cope with the random addresses of newer kernels.
        fixed = ["setarch", platform.machine(), "--addr-no-randomize"]
        can_fix = subprocess.run([*fixed, "true"], capture_output=True).returncode == 0
        command = [*(fixed if can_fix else []), BUILD / "tests" / "api.threads", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=600,
                              env={**os.environ, "TSAN_OPTIONS": "halt_on_error=1"})

    def test_two_simulations_share_nothing(self):
        done = self.threads()
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stderr)
        self.assertEqual(done.stdout, "the digests agree\n")

    def test_a_race_inside_the_library_is_found(self):
        done = self.threads("share")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("ThreadSanitizer: data race", done.stderr)
        self.assertIn("flitsim_setup_set_seed", done.stderr)
