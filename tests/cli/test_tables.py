"""flitsim tables, and the page of the manual that it writes."""

from support import ROOT, CommandTest


class TablesTest(CommandTest):
    def test_the_manual_is_current(self):
        page = (ROOT / "docs" / "coherence-tables.md").read_text(encoding="utf-8")
        self.assertEqual(
            self.flitsim("tables").stdout,
            page,
            "docs/coherence-tables.md is stale; "
            "renew it with: build/flitsim tables > docs/coherence-tables.md",
        )

    def test_a_row_has_states_events_facts_actions_and_next_state(self):
        page = self.flitsim("tables").stdout
        self.assertIn("| M | SnpInv | answer RspIFwdM; send-line Data | I |\n", page)
        self.assertIn("| *or* E | evict | request CleanEvict | EI_P |\n", page)
        self.assertIn(
            "| IDLE | RdOwn | not own-memory | accept; snoop SnpInv | SNOOP_OWN |\n", page)

    def test_the_rows_of_a_table_have_equal_numbers_of_cells(self):
        for block in self.flitsim("tables").stdout.split("\n\n"):
            if block.startswith("|"):
                self.assertEqual(len({row.count("|") for row in block.splitlines()}), 1, block)
