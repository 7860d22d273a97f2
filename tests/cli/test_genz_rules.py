"""The manual's page of Gen-Z rules, against the tests that it names."""

import re
import unittest

from support import ROOT

PAGE = (ROOT / "docs" / "genz-rules.md").read_text(encoding="utf-8")


def names_in(files, pattern):
    paths = (ROOT / "tests").rglob(files)
    return {name for path in paths for name in re.findall(pattern, path.read_text("utf-8"))}


class Rules(unittest.TestCase):
    def test_each_names_tests_that_are_run(self):
        tests = names_in("test_*.c", r"cmocka_unit_test\(\s*(\w+)")
        tests |= names_in("test_*.py", r"def (test_\w+)")
        rows = re.findall(r"^\| (?!Rule )(.*) \|(.*)\|$", PAGE, re.MULTILINE)
        self.assertGreater(len(rows), 70)
        for rule, named in rows:
            with self.subTest(rule):
                self.assertRegex(named, r"\A( `\w+`,?)+ \Z")
                self.assertEqual(set(re.findall(r"\w+", named)) - tests, set())
