"""The areas ras and security on parts that the built-in system lacks."""

from support import CommandTest


def plugged(device, link):
    return {
        "components": {"cpu": {"kind": "host"}, "dev": device},
        "links": {"slot": {"ends": ["cpu", "dev"], **link}},
    }


class OtherParts(CommandTest):
    def passed(self, scenario):
        path = self.save(scenario)
        results = [self.json("comply", path, "--area", area) for area in ("ras", "security")]
        return {test["id"] for it in results for test in it["tests"] if test["result"] == "pass"}

    def test_ide_is_tested_on_cxl_cache(self):
        for mode in "containment", "skid":
            with self.subTest(mode):
                passed = self.passed(plugged({"kind": "type1"}, {"ide": mode}))
                self.assertLessEqual({f"security.ide-{mode}", "ras.cache-crc-up"}, passed)

    def test_a_slow_link_that_sleeps_fails_nothing(self):
        link = {"lanes": 4, "credits": 1, "l1_after": "200ns", "ide": "containment"}
        for device in {"kind": "type2"}, {"kind": "type3", "media": "3dxp"}:
            with self.subTest(device["kind"]):
                passed = self.passed(plugged(device, link))
                self.assertLessEqual({"security.ide-dropped-flit", "ras.viral-reset"}, passed)

    def test_a_partly_persistent_device_is_tested_where_it_is_persistent(self):
        device = {"kind": "type3", "capacity": "1GiB", "persistent": "256MiB"}
        passed = self.passed(plugged(device, {}))
        self.assertLessEqual({"security.locked", "ras.viral-writes"}, passed)
