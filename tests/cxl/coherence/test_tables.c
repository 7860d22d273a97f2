/* The form of the three tables, whatever they say. */
#include "cxl/coherence/cache_protocol.h"
#include "cxl/coherence/flaws.h"
#include "cxl/coherence/home_protocol.h"
#include "support/test.h"

static const struct protocol *const protocols[] = { &flitsim_cache_protocol, &flitsim_dcoh_protocol,
                                                    &flitsim_home_protocol };

/* Where any row applies, one is the usual one, it comes first, and no two do the same. */
static void check_choices(const struct table *table, unsigned state, unsigned event, unsigned facts)
{
    uint8_t indices[MOST_CANDIDATES];
    size_t count = flitsim_table_choices(table, state, event, facts, indices);

    for (size_t i = 0; i < count; i++) {
        const struct row *row = table->rows[indices[i]];
        bool repeated = false;

        for (size_t j = 0; j < i; j++) {
            const struct row *other = table->rows[indices[j]];

            repeated |= flitsim_next_state(row, (uint8_t)state) ==
                            flitsim_next_state(other, (uint8_t)state) &&
                        memcmp(row->actions, other->actions, sizeof(row->actions)) == 0;
        }
        if (repeated || row->alternative != (i > 0))
            fail_msg("%s: rows clash on %s in %s with facts %#x", table->protocol->name,
                     table->protocol->events[event], table->protocol->states[state].name, facts);
    }
}

static void check_table(const struct table *table)
{
    const struct protocol *protocol = table->protocol;

    for (unsigned state = 0; state < protocol->state_count; state++)
        for (unsigned event = 0; event < protocol->event_count; event++)
            for (unsigned facts = 0; facts < 1U << protocol->fact_count; facts++)
                check_choices(table, state, event, facts);
}

TEST(one_usual_row_applies_and_none_is_a_duplicate)
{
    struct table table;

    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        flitsim_table_init(&table, protocols[i]);
        check_table(&table);
    }
}

TEST(a_flaw_replaces_rows_rather_than_adding_to_them)
{
    const struct coherence_flaw *flaw = NULL;
    struct table table;

    for (size_t i = 0; (flaw = flitsim_coherence_flaw(i)) != NULL; i++) {
        flitsim_table_init(&table, flaw->protocol);
        flitsim_coherence_flaw_apply(flaw, &table);
        assert_true(flaw->broken_rules != 0 || table.row_count > flaw->protocol->row_count);
        check_table(&table);
    }
}

static void check_row(const struct protocol *protocol, const struct row *row)
{
    unsigned kinds = protocol == &flitsim_home_protocol ? HOME_ACTION_COUNT : CACHE_ACTION_COUNT;

    assert_true(row->states != 0 && row->states >> protocol->state_count == 0);
    assert_true(row->events != 0 && row->events >> protocol->event_count == 0);
    assert_true(row->next == SAME || row->next < protocol->state_count);
    assert_true((row->when & row->unless) == 0);
    assert_true((row->when | row->unless) >> protocol->fact_count == 0);
    assert_int_equal(row->actions[MOST_ACTIONS].kind, 0);
    for (const struct action *action = row->actions; action->kind != 0; action++) {
        assert_true(action->kind < kinds);
        assert_true(protocol->actions[action->kind].arguments != NULL || action->argument == 0);
    }
}

TEST(rows_are_within_their_protocol_and_every_state_is_entered_and_left)
{
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        uint64_t all = (UINT64_C(1) << protocols[i]->state_count) - 1;
        uint64_t entered = 0;
        uint64_t left = 0;

        for (size_t j = 0; j < protocols[i]->row_count; j++) {
            const struct row *row = &protocols[i]->rows[j];

            check_row(protocols[i], row);
            if (row->next != SAME) {
                entered |= UINT64_C(1) << row->next;
                left |= row->states & ~(UINT64_C(1) << row->next);
            }
        }
        assert_int_equal(entered, all);
        assert_int_equal(left, all);
    }
}

struct names {
    const char *all[MOST_STATES + MOST_EVENTS];
    size_t count;
};

static void add_name(struct names *names, const char *name, const char *meaning)
{
    assert_true(name != NULL && name[0] != '\0' && meaning != NULL && meaning[0] != '\0');
    for (size_t i = 0; i < names->count; i++)
        assert_string_not_equal(names->all[i], name);
    names->all[names->count++] = name;
}

TEST(everything_has_a_name_of_its_own)
{
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        const struct protocol *protocol = protocols[i];
        bool home = protocol == &flitsim_home_protocol;
        struct names names = { 0 };

        for (size_t j = 0; j < protocol->state_count; j++) {
            add_name(&names, protocol->states[j].name, protocol->states[j].meaning);
            assert_true(home || memchr("MESI", protocol->states[j].mesi, 4) != NULL);
        }
        for (size_t j = 0; j < protocol->event_count; j++)
            add_name(&names, protocol->events[j], "an event");
        names.count = 0;
        for (unsigned j = 1; j < (home ? (unsigned)HOME_ACTION_COUNT : CACHE_ACTION_COUNT); j++)
            add_name(&names, protocol->actions[j].name, protocol->actions[j].meaning);
        for (size_t j = 0; j < protocol->fact_count; j++)
            add_name(&names, protocol->facts[j].name, protocol->facts[j].meaning);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_usual_row_applies_and_none_is_a_duplicate),
        cmocka_unit_test(a_flaw_replaces_rows_rather_than_adding_to_them),
        cmocka_unit_test(rows_are_within_their_protocol_and_every_state_is_entered_and_left),
        cmocka_unit_test(everything_has_a_name_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
