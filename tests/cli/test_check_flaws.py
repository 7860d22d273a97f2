"""`check` against the capture of each example, and of each flaw that shows on the wire."""

import re
from pathlib import Path

from flaws_on_the_wire import SHOWN, UNSEEN, Comply
from support import SANITIZED, CommandTest

TESTS = Path(__file__).resolve().parents[1]
SLICE = slice(None, None, 6 if SANITIZED else 1)


class Captures(CommandTest):
    def broken_rules(self, *command, status):
        """Of the capture of a command that ends with `status`, or with 0 or 1 if that is None."""
        self.flitsim(*command, "--pcap", "link.pcapng", status=status)
        result = self.json("check", "link.pcapng", status=None)
        return set(result["rules"])


class Examples(Captures):
    def test_each_passes(self):
        for example in self.json("examples")["examples"][SLICE]:
            with self.subTest(example["name"]):
                self.assertEqual(self.broken_rules("run", example["name"], status=0), set())


class Flaws(Captures):
    def test_each_is_either_shown_or_has_a_reason_why_not(self):
        classed = [*SHOWN, *" ".join(UNSEEN.values()).split()]
        self.assertCountEqual(classed, [flaw["name"] for flaw in self.json("flaws")["flaws"]])

    def test_each_that_shows_breaks_its_rule_where_a_sound_part_does_not(self):
        for flaw, case in list(SHOWN.items())[SLICE]:
            if isinstance(case, Comply):
                sound = ["comply", "--test", case.test, "--device", case.device, *case.settings]
                flawed, provoked = f"--flaw={flaw}", set(case.provokes.split())
            else:
                sound = ["run", self.save(case.scenario)]
                flawed, provoked = f"--set=components.{case.part}.flaws={flaw}", set()
            seeds = (f"--seed={seed + 1}" for seed in range(getattr(case, "seeds", 1)))
            with self.subTest(flaw):
                seed = next((seed for seed in seeds if case.rule in
                             self.broken_rules(*sound, seed, flawed, status=None)), None)
                self.assertIsNotNone(seed, f"{case.rule} is not broken")
                self.assertEqual(self.broken_rules(*sound, seed, status=0), provoked)

    def test_each_rule_is_broken_by_a_flaw_or_named_by_a_test_that_edits_a_capture(self):
        page = self.flitsim("check", "--list").stdout
        tables = re.findall(r"^\| Rule \|.*?\n\n", page + "\n", re.DOTALL | re.MULTILINE)
        rules = set(re.findall(r"^\| `(.+?)`", "".join(tables), re.MULTILINE))
        sources = [*TESTS.glob("cli/test_check*.py"), *TESTS.glob("check/*.c")]
        named = {word for path in sources for word in re.findall(r'"([a-z-]+)"', path.read_text())}
        self.assertGreater(len(rules), len({case.rule for case in SHOWN.values()}))
        self.assertEqual(rules - named - {case.rule for case in SHOWN.values()}, set())
