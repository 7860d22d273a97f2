"""Runs the code of docs/python.md, which must print what follows it. `...` stands for any text."""

import doctest
import re
from pathlib import Path

import flitsim
from support import ROOT, PackageTest

PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")


class Manual(PackageTest):
    def test_the_code_prints_what_is_shown(self):
        Path("examples").symlink_to(ROOT / "examples")
        code, shown = (
            "".join(re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL))
            for language in ("python", "text")
        )
        printed = self.script(code).splitlines()
        self.assertEqual(len(printed), len(shown.splitlines()), printed)
        for want, got in zip(shown.splitlines(), printed):
            self.assertTrue(doctest.OutputChecker().check_output(want, got, doctest.ELLIPSIS), got)

    def test_every_method_and_exception_is_named(self):
        names = [name for name in flitsim.__all__ if name.endswith("Error")]
        names += [name for name in dir(flitsim.Simulation) + dir(flitsim.Memory) if name[0] != "_"]
        self.assertEqual([name for name in names if not re.search(rf"[`.]{name}\b", PAGE)], [])
