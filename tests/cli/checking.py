"""What the tests of the rules for CXL.io and Gen-Z share."""

import random

import captures
from support import SANITIZED, CommandTest


class RulesTest(CommandTest):
    def capture(self, scenario, *arguments):
        self.flitsim("run", self.save(scenario), *arguments, "--pcap", "run.pcapng")
        return captures.read((self.folder / "run.pcapng").read_bytes())

    def check(self, capture):
        return self.json("check", "-", stdin=captures.write(capture), status=None)

    def assert_passes(self, capture, *unchecked):
        """Returns the result, which has at least these omissions."""
        result = self.check(capture)
        self.assertEqual(result["violations"], [])
        self.assertLessEqual(set(unchecked), {it["name"] for it in result["unchecked"]})
        return result

    def assert_breaks(self, capture, rule, number, *earlier):
        """It has one violation: at that packet, naming those earlier ones."""
        result = self.check(capture)
        found = [(it["rule"], it["number"]) for it in result["violations"]]
        self.assertEqual(found, [(rule, number)], result["violations"])
        self.assertEqual([it["number"] for it in result["violations"][0]["earlier"]], [*earlier])

    def assert_any_part_passes(self, capture):
        """Whole, and from and to random packets; with our notes and without."""
        rng = random.Random(len(capture.packets))
        self.assert_passes(capture)
        self.assert_passes(captures.without_notes(capture))
        for _ in range(1 if SANITIZED else 2):
            start = rng.randrange(len(capture.packets) * 2 // 3)
            tail = capture._replace(packets=capture.packets[start:])
            middle = tail._replace(packets=tail.packets[:len(tail.packets) // 2], ends={})
            for part in tail, middle, captures.without_notes(tail):
                with self.subTest(start=start, count=len(part.packets), notes=bool(part.notes)):
                    self.assert_passes(part)
