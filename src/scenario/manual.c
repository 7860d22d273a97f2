/* Writes the tables of keys as Markdown. */
#include "scenario/loader.h"

static void describe_default(struct text *text, const struct key_table *table,
                             const struct key *key)
{
    if (key->unless != NULL)
        flitsim_text_printf(text, "required without `%s`", key->unless);
    else if (key->required)
        flitsim_text_printf(text, "required");
    else if (key->fallback != NULL && key->fallback[0] != '\0')
        flitsim_text_printf(text, "`%s`", key->fallback);
    else if (table->common == &flitsim_media_keys)
        flitsim_text_printf(text, "the preset's");
    if (key->beside != NULL)
        flitsim_text_printf(text, "; `%s` with `%s`", key->fallback_beside, key->beside);
}

static void describe_limits(struct text *text, const struct key *key)
{
    bool has_few_words = key->words != NULL && key->type != &flitsim_flaws_type;

    for (size_t i = 0; has_few_words && key->words(i) != NULL; i++)
        flitsim_text_printf(text, "%s `%s`", i == 0 ? ":" : ",", key->words(i));
    if (key->one_of != NULL)
        flitsim_text_printf(text, ": %s", key->one_of);
    if (key->most != NULL)
        flitsim_text_printf(text, ", %s to %s", key->least != NULL ? key->least : "0", key->most);
    else if (key->least != NULL)
        flitsim_text_printf(text, ", from %s", key->least);
    if (key->multiple_of != NULL)
        flitsim_text_printf(text, ", in steps of %s", key->multiple_of);
    if (key->power_of_two)
        flitsim_text_printf(text, ", a power of two");
}

static void describe_key(struct text *text, const struct key_table *table, const struct key *key)
{
    flitsim_text_printf(text, "| `%s` | %s", key->name, key->type->name);
    describe_limits(text, key);
    flitsim_text_printf(text, " | ");
    describe_default(text, table, key);
    flitsim_text_printf(text, " | %s", key->meaning);

    if (key->table != NULL)
        flitsim_text_printf(text, " See *%s*.", key->table->title);
    if (key->needs_word != NULL)
        flitsim_text_printf(text, " Only with `%s: %s`.", key->needs, key->needs_word);
    else if (key->needs != NULL)
        flitsim_text_printf(text, " Only with `%s`.", key->needs);
    if (key->excludes[1] != NULL)
        flitsim_text_printf(text, " Not with `%s` or `%s`.", key->excludes[0], key->excludes[1]);
    else if (key->excludes[0] != NULL)
        flitsim_text_printf(text, " Not with `%s`.", key->excludes[0]);
    flitsim_text_printf(text, " |\n");
}

/* Names the presets that a table of media keys is for. */
static void describe_presets(struct text *text, const struct key_table *table)
{
    const struct media_config *media = NULL;
    bool any = false;

    for (size_t i = 0; (media = flitsim_media_preset(i)) != NULL; i++) {
        if (flitsim_media_kind_keys(media->kind) != table)
            continue;
        flitsim_text_printf(text, "%s `%s`", any ? "," : "Presets:", media->preset);
        any = true;
    }
    if (any)
        flitsim_text_printf(text, ".\n\n");
}

void flitsim_keys_describe(struct text *text)
{
    const struct key_table *table = NULL;

    flitsim_text_printf(text, "# Scenario keys\n\n"
                              "This page is the output of `flitsim keys`. "
                              "[Scenarios](scenario.md) explains units, names and groups.\n");
    for (size_t i = 0; (table = flitsim_key_table(i)) != NULL; i++) {
        flitsim_text_printf(text, "\n## %s\n\n", table->title);
        describe_presets(text, table);
        if (table->shorthand != NULL)
            flitsim_text_printf(text, "A single value in place of the map is its `%s`.\n\n",
                                table->shorthand);
        flitsim_text_printf(text, "| Key | Type | Default | Meaning |\n|---|---|---|---|\n");
        for (size_t k = 0; k < table->count; k++)
            describe_key(text, table, &table->keys[k]);
    }
}
