"""Long runs: the progress line, and Ctrl-C."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time

from support import FLITSIM, TIMEOUT_S, CommandTest, expander, parse_json


class LongRuns(CommandTest):
    def start(self, scenario, *arguments, **options):
        command = [FLITSIM, "run", self.save(scenario), *arguments]
        process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def interrupt(self, process):
        """Returns the output. Standard input stays open, so only the signal can end the run."""
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT_S), 130)
        return process.stdout.read().decode()

    def read_until(self, terminal, ending):
        seen = b""
        while ending not in seen:
            self.assertTrue(select.select([terminal], [], [], TIMEOUT_S)[0], seen)
            seen += os.read(terminal, 4096)
        return seen.decode()

    def test_progress_on_a_terminal_and_the_results_so_far(self):
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, its_end)
        scenario = expander({"requests": "1e15"}, expect=["seed == 2"])
        process = self.start(scenario, "--json", "out", stderr=its_end)
        progress = self.read_until(terminal, b"so far)")
        self.assertRegex(progress, r"\A\r\x1b\[K0% done, [\d,]+ requests, [\d.]+ .s simulated")

        self.assertIn("PARTIAL", self.interrupt(process))
        result = parse_json((self.folder / "out").read_text())
        self.assertEqual((result["partial"], result["expectations"]), (True, None))
        self.assert_near(result["workloads"]["load"]["gb_per_s"], 64 * 64 / 210, 0.02)

    def test_a_short_run_is_silent(self):
        self.assertEqual(self.flitsim("run", self.save(expander({"requests": 10}))).stderr, "")

    def test_while_a_pipe_has_nothing_to_give(self):
        scenario = expander({"trace": "-", "baseline": "cpu"})
        process = self.start(scenario, "--json", "-", stdin=subprocess.PIPE)
        process.stdin.write(b"0x12340 R\n" * 100000 + b"0x12")
        process.stdin.flush()
        while struct.unpack("i", fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4)))[0] > 0:
            time.sleep(0.01)
        time.sleep(0.3)

        result = parse_json(self.interrupt(process))
        self.assertTrue(result["partial"])
        self.assertGreater(result["workloads"]["load"]["reads"], 50000)
        self.assertEqual(result["checks"]["violations"], [])
