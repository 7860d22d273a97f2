"""flitsim keys, and the page of the manual that it writes."""

from support import ROOT, CommandTest


class KeysTest(CommandTest):
    def test_the_manual_is_current(self):
        page = (ROOT / "docs" / "keys.md").read_text(encoding="utf-8")
        self.assertEqual(
            self.flitsim("keys").stdout,
            page,
            "docs/keys.md is stale; renew it with: build/flitsim keys > docs/keys.md",
        )

    def test_a_row_has_type_limits_and_default(self):
        self.assertIn("| `lanes` | count: 1, 2, 4, 8, 16 | `16` | ", self.flitsim("keys").stdout)
