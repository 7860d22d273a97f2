"""flitsim verify on the model of one line."""

import signal
import subprocess
import time
import unittest

from support import FLITSIM, SANITIZED, TIMEOUT_S, CommandTest, parse_json

FEW_REQUESTS = "RdShared,RdOwn,RdOwnNoData,DirtyEvict,CleanEvictNoData"

slow = unittest.skipIf(SANITIZED, "millions of states take minutes under the sanitizers")


class Verify(CommandTest):
    def verdict(self, *arguments, **options):
        """All of the result that is the same on every run."""
        result = self.json("verify", *arguments, **options)
        del result["speed"]
        return result

    def proved(self, *arguments):
        result = self.verdict(*arguments)
        self.assertTrue(result["ok"] and result["complete"])
        self.assertIsNone(result["violation"])
        return result

    @slow
    def test_two_devices_and_a_core_are_coherent(self):
        result = self.proved("--devices", 2)
        self.assertIn("2 devices and 1 host core, all requests", result["system"])
        self.assertGreater(result["states"], 10_000)

    @slow
    def test_three_devices_are_coherent(self):
        self.proved("--devices", 3, "--cores", 0, "--requests", FEW_REQUESTS)

    def test_a_type_2_device_is_coherent(self):
        self.proved("--type2", "--devices", 1)

    def test_no_snoop_filter_is_needed(self):
        self.proved("--no-snoop-filter", "--devices", 1)

    def test_rows_of_requests_that_are_off_never_fire(self):
        def about_rd_curr(*arguments):
            rows = self.proved("--devices", 1, *arguments)["unfired_rows"]
            return [row for row in rows if row.endswith(" in I -> II_D")]

        self.assertEqual(about_rd_curr("--requests", "rdcurr, memwr"), [])
        self.assertNotEqual(about_rd_curr("--requests", "RdShared"), [])

    def test_a_snoop_that_passes_go_leaves_an_owner_and_a_sharer(self):
        arguments = ("--flaw", "snoop-passes-go", "--cores", 0)
        result = self.verdict(*arguments, status=1)
        violation = result["violation"]
        self.assertFalse(result["ok"])
        self.assertEqual(violation["invariant"], "single-writer")
        self.assertEqual(violation["detail"], "dev1 holds the line in E while dev0 holds it in S")
        text = self.flitsim("verify", *arguments, status=1).stdout
        self.assertRegex(text, r"(?s)<-+SnpInv--\|.*<-+GO-S--\|.*RspIHitI.*GO-E")
        self.assertIn(f"after {len(violation['steps'])} steps: {violation['detail']}.", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_every_coherence_flaw_is_found(self):
        found = 0
        for flaw in self.json("flaws")["flaws"]:
            command = [FLITSIM, "verify", "--cores", "0", "--flaw", flaw["name"], "--json", "-"]
            done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
            if "is no coherence flaw" in done.stderr:
                continue
            with self.subTest(flaw["name"]):
                self.assertEqual(done.returncode, 1)
                violation = parse_json(done.stdout)["violation"]
                self.assertTrue(violation["steps"] and violation["detail"])
                found += 1
        self.assertGreaterEqual(found, 10)

    def test_threads_change_nothing_and_symmetry_only_the_counts(self):
        arguments = ("--flaw", "no-bogus", "--cores", 0)
        alone = self.verdict(*arguments, "--jobs", 1, status=1)
        plain = self.verdict(*arguments, "--no-symmetry", status=1)
        self.assertEqual(self.verdict(*arguments, "--jobs", 5, status=1), alone)
        self.assertEqual(plain["violation"], alone["violation"])
        self.assert_near(plain["states"], 2 * alone["states"], 0.05)

    def test_the_memory_limit_is_no_proof(self):
        result = self.verdict("--memory", "1MiB", status=1)
        self.assertEqual((result["ok"], result["complete"]), (False, False))
        self.assertIsNone(result["violation"])
        self.assertIn("proves nothing", self.flitsim("verify", "--memory", "1MiB", status=1).stdout)

    def test_an_interrupted_search_is_no_proof(self):
        command = [FLITSIM, "verify", "--devices", "6", "--jobs", "1", "--json", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            self.assertRegex(process.stderr.readline(), rb"[\d,]+ states, [\d,]+ waiting")
            process.send_signal(signal.SIGINT)
            started = time.monotonic()
            result = parse_json(process.communicate(timeout=TIMEOUT_S)[0])
        self.assertLess(time.monotonic() - started, 10)
        self.assertEqual(process.returncode, 130)
        self.assertFalse(result["ok"] or result["complete"])

    def test_the_murphi_model_goes_to_a_file_or_takes_standard_output(self):
        self.proved("--devices", 1, "--cores", 0, "--murphi", "line.m")
        printed = self.flitsim("verify", "--devices", 1, "--cores", 0, "--murphi", "-").stdout
        self.assertIn("startstate", printed)
        self.assertEqual((self.folder / "line.m").read_text(), printed)
        self.refused("verify", "--murphi", "missing/line.m", saying="missing/line.m", status=3)

    def test_bad_usage(self):
        for arguments, saying in {
            "--devices 0": "give a whole number from 1 to 8",
            "--devices two": "--devices is 'two'",
            "--devices 8": "use at most 8 together",
            "--jobs 0": "--jobs is '0'",
            "--memory 100": "--memory '100'",
            "--memory 1KiB": "give at least 4",
            "--flaw snoop-pases-go": "did you mean 'snoop-passes-go'?",
            "--flaw corrupt-data": "'corrupt-data' is no coherence flaw",
            "--requests RdOwn,RdShard": "did you mean 'RdShared'?",
            "--requests ,": "names none",
            "--seed 1": "--seed needs a scenario",
            "--murphi - --json -": "--json has no result",
            "litmus-message-passing --devices 2": "--devices is for the model of one line",
        }.items():
            with self.subTest(arguments):
                self.refused("verify", *arguments.split(), saying=saying)
