"""Each compliance test against each flaw that it says makes it fail."""

from support import CommandTest


class Pairs(CommandTest):
    def declared(self):
        tests = self.json("comply", "--list")["tests"]
        return {test["id"]: test["flaws"].split() for test in tests}

    def test_each_test_has_a_flaw_and_each_flaw_a_test(self):
        declared = self.declared()
        self.assertEqual([test for test, flaws in declared.items() if not flaws], [])
        flaws = {flaw["name"] for flaw in self.json("flaws")["flaws"]}
        self.assertEqual(flaws ^ set().union(*declared.values()), set())

    def test_each_declared_flaw_fails_its_test(self):
        for test, flaws in self.declared().items():
            for flaw in flaws:
                with self.subTest(test=test, flaw=flaw):
                    result = self.json("comply", "--test", test, "--flaw", flaw, status=1)
                    [failure] = (it["failure"] for it in result["tests"])
                    self.assertNotEqual(failure["expected"], "the device to boot")
