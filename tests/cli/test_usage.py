"""The command's frame: bad usage, and output that cannot be written."""

import os
import re
import resource
import stat
import unittest

from support import CommandTest, parse_json


class Usage(CommandTest):
    def test_mistakes_are_explained(self):
        for line, saying in {
            "flwas": "flitsim: error: unknown command 'flwas'; did you mean 'flaws'?\n",
            "help flwas": "did you mean 'flaws'?",
            "zzzz": "unknown command 'zzzz'; see 'flitsim --help'",
            "flaws --jsno=x": "unknown option '--jsno'; did you mean '--json'?",
            "flaws -json x": "unknown option '-json'; did you mean '--json'?",
            "flaws -x": "unknown option '-x'",
            "flaws --json": "--json lacks its value; write --json FILE|-",
            "flaws --json=": "--json lacks its value",
            "flaws --json --bytes": "--json lacks its value",
            "flaws --bytes=1": "--bytes takes no value",
            "flaws --seed 1": "flaws does not take --seed",
            "flaws extra": "unexpected operand 'extra'",
            "flaws -- --json": "unexpected operand '--json'",
        }.items():
            with self.subTest(line):
                self.refused(*line.split(), saying=saying)
        self.assertEqual(os.listdir(self.folder), [])

    def test_quoted_input_cannot_drive_the_terminal(self):
        self.refused("\x1b[2J", saying="'?[2J'")

    def test_options_stand_anywhere(self):
        expected = self.flitsim("flaws", "--json", "-").stdout
        self.assertEqual(self.flitsim("--json", "-", "flaws").stdout, expected)
        strict = {**os.environ, "POSIXLY_CORRECT": "1"}
        self.assertEqual(self.flitsim("flaws", "--json=-", env=strict).stdout, expected)


class Flaws(CommandTest):
    def test_table_and_json_agree(self):
        flaws = self.json("flaws")["flaws"]
        rows = self.flitsim("flaws").stdout.splitlines()[1:]
        self.assertIn("leak-credit", [flaw["name"] for flaw in flaws])
        self.assertEqual(len(rows), len(flaws))
        for row, flaw in zip(rows, flaws):
            self.assertRegex(row, f"^{flaw['name']} .* {re.escape(flaw['description'])}$")


class StandardOutput(CommandTest):
    def test_a_full_disk_is_reported(self):
        with open("/dev/full", "wb") as full:
            for line in ("--help", "flaws", "flaws --json -", "keys", "tables"):
                self.refused(*line.split(), stdout=full, status=3, saying="No space left")

    def test_a_closed_pipe_ends_quietly_and_the_file_is_written(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            done = self.flitsim("flaws", "--json", "out", stdout=pipe, status=3)
        self.assertEqual(done.stderr, "")
        self.assertIn("flaws", parse_json((self.folder / "out").read_text()))


class OutputFiles(CommandTest):
    def setUp(self):
        super().setUp()
        self.expected = self.flitsim("flaws", "--json", "-").stdout

    def test_json_is_indented_and_ends_its_line(self):
        self.assertTrue(self.expected.startswith('{\n  "flaws": [\n'))
        self.assertTrue(self.expected.endswith("}\n"))

    def test_a_new_file_obeys_the_umask(self):
        done = self.flitsim("flaws", "--json", "out", preexec_fn=lambda: os.umask(0o027))
        self.assertIn("leak-credit", done.stdout)
        self.assertEqual(os.listdir(self.folder), ["out"])
        self.assertEqual((self.folder / "out").read_text(), self.expected)
        self.assertEqual(stat.S_IMODE((self.folder / "out").stat().st_mode), 0o640)

    def test_a_file_is_replaced_whole_and_keeps_its_mode(self):
        path = self.write("out", "old")
        path.chmod(0o604)
        with path.open() as reader:
            self.flitsim("flaws", "--json", path)
            self.assertEqual(reader.read(), "old")
        self.assertEqual(path.read_text(), self.expected)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o604)

    def test_links_are_followed(self):
        target = self.write("sub/target", "old")
        (self.folder / "sub/near").symlink_to("target")
        (self.folder / "far").symlink_to(self.folder / "sub/near")
        for _ in ("the target exists", "it does not"):
            self.flitsim("flaws", "--json", "far")
            self.assertEqual(target.read_text(), self.expected)
            self.assertTrue((self.folder / "far").is_symlink())
            target.unlink()

    def test_a_fifo_is_written_directly(self):
        path = self.folder / "fifo"
        os.mkfifo(path)
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as reader:
            self.flitsim("flaws", "--json", path)
            self.assertEqual(reader.read(), self.expected)
        self.assertTrue(path.is_fifo())

    def test_dev_stdout_is_standard_output(self):
        log = self.write("log", "earlier\n")
        with log.open("ab") as appended:
            self.flitsim("flaws", "--json", "/dev/stdout", stdout=appended)
        self.assertTrue(log.read_text().startswith("earlier\n" + self.expected))

    def test_a_failed_write_leaves_the_old_file_alone(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))

        path = self.write("out", "old")
        self.refused(
            "flaws", "--json", "out", status=3, saying="too large", preexec_fn=limit_file_size
        )
        self.assertEqual(path.read_text(), "old")
        self.assertEqual(os.listdir(self.folder), ["out"])

    def test_impossible_paths(self):
        (self.folder / "loop").symlink_to("loop")
        for path, saying in {
            "missing/out": "cannot write 'missing/out': No such file or directory",
            "missing/": "No such file or directory",
            ".": "Is a directory",
            "loop": "Too many levels",
            "x" * 5000: "too long",
        }.items():
            self.refused("flaws", "--json", path, status=3, saying=saying)
        self.assertEqual(os.listdir(self.folder), ["loop"])

    @unittest.skipIf(os.geteuid() == 0, "root may write any file")
    def test_a_read_only_file_is_not_replaced(self):
        self.write("out", "old").chmod(0o444)
        self.refused("flaws", "--json", "out", status=3, saying="Permission denied")
