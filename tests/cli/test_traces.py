"""Traces through the command: real ones, pipes, baselines, and files as people save them."""

import gzip
import lzma
import shutil
import subprocess
import unittest

from support import DEMO_TRACE, FLITSIM, SHARED, CommandTest, expander, needs_samples, parse_json

# Reads, writes and fetches, counted without this code.
SAMPLES = {
    "lackey-true-head.txt": (302, 190, 1522),
    "lackey-true-tail.txt": (444, 251, 1325),
    "pin-tid-suffix.out": (2000, 0, 0),
    "pin-tid-small.out": (62, 1, 0),
    "pin-with-size.out": (1269, 728, 0),
    "dramsim3-example.trace": (606, 1394, 0),
    "dramsys-example.stl": (768, 1108, 0),
    "ramulator1-cpu-403.gcc.trace": (2000, 0, 0),
    "ramulator1-cpu-456.hmmer.trace.gz": (2000, 0, 0),
    "ramulator1-cpu-481.wrf.trace": (2000, 0, 0),
    "ramulator1-dram.trace": (3, 2, 0),
    "ramulator2-inst.trace": (8, 2, 0),
    "ramulator2-loadstore.trace": (147, 53, 0),
    "champsim-simple-array.champsimtrace.xz": (462, 152, 2000),
    "gem5-tgen-simple-mem.trc": (1, 1, 0),
}

TIMED = "0x1000 READ 10\n0x2040 WRITE 2000\n0x2040 READ 4000\n"
LACKEY = "I  0400,4\n S 1000,8\nI  0404,4\n L 103c,8\nI  0408,4\n M 2000,4\n"


def saved_forms(text):
    return {
        "CRLF": text.replace("\n", "\r\n").encode(),
        "BOM": text.encode("utf-8-sig"),
        "UTF-16": text.encode("utf-16"),
        "blank lines": ("\n" + text.replace("\n", "\n\n")).encode(),
        "spacing": text.replace(" ", "  ").replace("\n", " \n").encode(),
        "no final newline": text.rstrip("\n").encode(),
    }


def counts(result):
    trace = result["workloads"]["program"]["trace"]
    return trace["reads"], trace["writes"], trace["fetches"]


class RealTraces(CommandTest):
    @needs_samples
    def test_every_sample_runs_with_its_counts(self):
        folder = SHARED / "traces"
        self.assertEqual({path.name for path in folder.iterdir() if path.is_file()}, set(SAMPLES))
        for name, expected in SAMPLES.items():
            with self.subTest(name):
                result = self.json("run", "slowdown", "--trace", folder / name)
                self.assertEqual(counts(result), expected)
                self.assertGreaterEqual(result["checks"]["reads_checked"], expected[0])

    def test_the_demo_from_a_file_and_from_a_pipe(self):
        text = lzma.decompress(DEMO_TRACE.read_bytes())
        load, store, modify, fetch = map(text.count, (b" L ", b" S ", b" M ", b"I  "))
        result = self.json("run", "slowdown", "--trace", DEMO_TRACE)
        self.assertEqual(counts(result), (load + modify, store + modify, fetch))
        self.assertTrue(1.2 < result["workloads"]["program"]["slowdown"] < 2.2)
        piped = self.json("run", "slowdown", "--trace", "-", stdin=text)
        self.assertEqual(piped["digest"], result["digest"])

    @unittest.skipUnless(shutil.which("valgrind"), "valgrind is not installed")
    def test_a_pipe_from_valgrind_leaves_out_what_the_program_prints(self):
        line = (
            "valgrind --tool=lackey --trace-mem=yes --log-fd=3 echo ' L not,a record' 3>&1 1>&2"
            ' | "$0" run slowdown --trace - --json -'
        )
        done = subprocess.run(["sh", "-c", line, FLITSIM], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(" L not,a record\n", done.stderr)
        self.assertGreater(min(counts(parse_json(done.stdout))), 1000)


class SavedForms(CommandTest):
    def digest(self, trace):
        return self.json("run", "slowdown", "--trace", self.write("trace", trace))["digest"]

    def test_of_a_scenario(self):
        text = self.flitsim("examples", "tiering").stdout
        short = "--set", "workloads.tiered.requests=500", "--set", "expect=[]"
        expected = self.json("run", "tiering", *short)["digest"]
        for name, form in saved_forms(text).items():
            with self.subTest(name):
                result = self.json("run", self.write("saved.yaml", form), *short)
                self.assertEqual(result["digest"], expected)

    def test_of_a_trace(self):
        for text in TIMED, LACKEY:
            expected = self.digest(text)
            archives = {"gzip": gzip.compress(text.encode()), "xz": lzma.compress(text.encode())}
            for name, form in {**saved_forms(text), **archives}.items():
                with self.subTest(name):
                    self.assertEqual(self.digest(form), expected)

    def test_of_a_write(self):
        digests = {self.digest(TIMED.replace("WRITE", word)) for word in ("WRITE", "Write", "w")}
        self.assertEqual(len(digests), 1)
        self.assertNotIn(self.digest(TIMED.replace("WRITE", "READ")), digests)


class Pacing(CommandTest):
    def run_trace(self, text, **load):
        return self.load({"trace": str(self.write("trace", text)), **load})

    def test_a_timed_trace_keeps_its_times_unless_told_not_to(self):
        self.assertAlmostEqual(self.run_trace(TIMED)["run_time_ns"], 4000 / 1.6 + 210, delta=5)
        self.assertLess(self.run_trace(TIMED, paced=False)["run_time_ns"], 500)

    def test_the_window_overlaps_near_loads_only(self):
        for gap, expected_ns in (10, 210), (1456, 2 * 210 + (2 * 1456 - 256) / 12):
            load = self.run_trace(f"{gap} 4096\n{gap} 8192\n")
            self.assertAlmostEqual(load["run_time_ns"], expected_ns, delta=6)

    def test_an_access_is_split_at_a_line_and_counted_once(self):
        load = self.run_trace(LACKEY)
        self.assertEqual((load["reads"], load["trace"]["reads"]), (3, 2))

    def test_the_option_replaces_the_pattern_and_its_length(self):
        result = self.simulate(expander({"requests": 1}), "--trace", "-", stdin=TIMED)
        self.assertEqual(result["workloads"]["load"]["reads"], 2)


class BadInput(CommandTest):
    def test_errors_say_where_and_leave_the_output_alone(self):
        long = "".join(f"{64 * i:#x} READ {i}\n" for i in range(30000))
        self.write("late.trace", long + "0x40 FLUSH 30000\n")
        self.write("cut.gz", gzip.compress(long.encode())[:-20])
        self.write("empty", "")
        self.write("typo.yaml", "components:\n  cpu: {kind: host, tgas: 4}\n")
        output = self.write("out.json", "old")
        for arguments, saying in {
            "slowdown --trace late.trace": r"^late.trace:30001: error: .*FLUSH.*",
            "slowdown --trace cut.gz": r"^cut.gz.*truncated",
            "slowdown --trace empty": r"^empty: error: ",
            "slowdown --trace absent": r"absent.*No such file",
            "typo.yaml": r"^typo.yaml:2:21: error: .*did you mean 'tags'",
            "slowdown --seed x": r"--seed is 'x'",
            "link-limits --trace empty": r"workload",
        }.items():
            with self.subTest(arguments):
                error = self.refused("run", *arguments.split(), "--json", output, saying="error")
                self.assertRegex(error, saying)
                self.assertEqual(output.read_text(), "old")

    def test_an_output_that_cannot_be_written_is_found_before_the_run(self):
        endless = self.save(expander({"requests": "1e15"}))
        self.refused("run", endless, "--json", "absent/out", status=3, saying="cannot write")
