/* Reads one step of a script: a verb, its arguments, and then options as pairs of words. */
#include <inttypes.h>
#include <string.h>

#include "scenario/loader.h"

#define BLANKS " \t\n"
#define MOST_WORDS 12U
#define WORD_BYTES 8U

enum option {
    OPTION_SIZE,
    OPTION_EXPECT,
    OPTION_VIA,
    OPTION_COUNT,
};

static const char *const option_names[OPTION_COUNT] = { "size", "expect", "via" };

#define SIZE (1U << OPTION_SIZE)
#define EXPECT (1U << OPTION_EXPECT)
#define VIA (1U << OPTION_VIA)

static const struct form {
    const char *name;
    const char *arguments; /* each with a space before it */
    unsigned options;
    enum verb verb;
    enum operation operation; /* OP_LOAD and OP_STORE stand for the workload's choice */
    enum atomic_kind kind;
} forms[] = {
    { "load", " ADDRESS", SIZE | EXPECT | VIA, .operation = OP_LOAD },
    { "store", " ADDRESS VALUE", SIZE | VIA, .operation = OP_STORE },
    { "add", " ADDRESS VALUE", SIZE | EXPECT, .operation = OP_ATOMIC, ATOMIC_ADD },
    { "swap", " ADDRESS VALUE", SIZE | EXPECT, .operation = OP_ATOMIC, ATOMIC_SWAP },
    { "cas", " ADDRESS OLD NEW", SIZE | EXPECT, .operation = OP_ATOMIC, ATOMIC_COMPARE_SWAP },
    { "min", " ADDRESS VALUE", SIZE | EXPECT, .operation = OP_ATOMIC, ATOMIC_MIN },
    { "max", " ADDRESS VALUE", SIZE | EXPECT, .operation = OP_ATOMIC, ATOMIC_MAX },
    { "record", " ADDRESS VALUE", EXPECT, .operation = OP_ATOMIC, ATOMIC_RECORD },
    { "prefetch", " ADDRESS", .operation = OP_PREFETCH_OWN },
    { "evict", " ADDRESS", .operation = OP_EVICT },
    { "flush", " ADDRESS", .operation = OP_FLUSH },
    { "flush-cache", "", .operation = OP_FLUSH_CACHE },
    { "wait", " ADDRESS VALUE", SIZE | VIA, .verb = VERB_WAIT, .operation = OP_LOAD },
    { "flip", " ADDRESS device|host", .verb = VERB_FLIP, .operation = OP_SET_HOST_BIAS },
    { "fence", "", .verb = VERB_FENCE },
    { "delay", " TIME", .verb = VERB_DELAY },
    { "repeat", " COUNT", .verb = VERB_REPEAT },
};

/* A step, taken apart. */
struct phrase {
    struct loader *loader;
    struct workload_spec *workload;
    struct script_step *step;
    const struct form *form;
    const char *words[MOST_WORDS];
    size_t word_count;
    const char *options[OPTION_COUNT]; /* their values; or NULL */
};

#define REFUSE_STEP(phrase, ...) REFUSE((phrase)->loader, (phrase)->step->at, __VA_ARGS__)

static struct node node_of(const struct phrase *phrase, const char *word)
{
    return (struct node){ .kind = NODE_SCALAR, .at = phrase->step->at, .text = word };
}

static enum flitsim_status read_word(const struct phrase *phrase, const struct key *key,
                                     const char *word, void *field)
{
    const struct node value = node_of(phrase, word);

    return key->type->read(phrase->loader, key, &value, field);
}

static enum flitsim_status split(struct phrase *phrase)
{
    char *text = flitsim_arena_printf(phrase->loader->arena, "%s", phrase->step->text);
    char *rest = NULL;

    TRY(GOT(phrase->loader, text != NULL));
    for (char *word = strtok_r(text, BLANKS, &rest); word != NULL;
         word = strtok_r(NULL, BLANKS, &rest)) {
        if (phrase->word_count == MOST_WORDS)
            return REFUSE_STEP(phrase, "this is too long for one step; make each a list item");
        phrase->words[phrase->word_count++] = word;
    }
    if (phrase->word_count == 0)
        return REFUSE_STEP(phrase, "this step is empty; remove it");
    return FLITSIM_OK;
}

static enum flitsim_status find_form(struct phrase *phrase)
{
    for (phrase->form = forms; phrase->form != forms + COUNT_OF(forms); phrase->form++)
        if (flitsim_same_word(phrase->words[0], phrase->form->name))
            return FLITSIM_OK;

    struct hint hint = HINT_FOR(phrase->words[0]);

    for (size_t i = 0; i < COUNT_OF(forms); i++)
        flitsim_hint_offer(&hint, forms[i].name);
    return REFUSE_STEP(phrase, "a script has no step '%s'; %s", phrase->words[0],
                       flitsim_hint_remedy(&hint));
}

static enum flitsim_status refuse_shape(const struct phrase *phrase)
{
    const struct form *form = phrase->form;

    return REFUSE_STEP(phrase, "'%s' has too few or too many words; write %s%s%s%s%s",
                       phrase->step->text, form->name, form->arguments,
                       form->options & SIZE ? " [size BYTES]" : "",
                       form->options & EXPECT ? " [expect VALUE]" : "",
                       form->options & VIA ? " [via REQUEST]" : "");
}

static enum flitsim_status add_option(struct phrase *phrase, const char *name, const char *value)
{
    struct hint hint = HINT_FOR(name);

    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if ((phrase->form->options >> i & 1) == 0)
            continue;
        flitsim_hint_offer(&hint, option_names[i]);
        if (!flitsim_same_word(name, option_names[i]))
            continue;
        if (phrase->options[i] != NULL)
            return REFUSE_STEP(phrase, "this step has '%s' twice; keep one", name);
        phrase->options[i] = value;
        return FLITSIM_OK;
    }
    if (hint.count == 0)
        return refuse_shape(phrase);
    return REFUSE_STEP(phrase, "'%s' has no option '%s'; %s", phrase->form->name, name,
                       flitsim_hint_remedy(&hint));
}

static enum flitsim_status sort_words(struct phrase *phrase)
{
    size_t fixed = 1;

    for (const char *at = phrase->form->arguments; *at != '\0'; at++)
        fixed += *at == ' ';
    if (phrase->word_count < fixed || (phrase->word_count - fixed) % 2 != 0)
        return refuse_shape(phrase);
    for (size_t i = fixed; i < phrase->word_count; i += 2)
        TRY(add_option(phrase, phrase->words[i], phrase->words[i + 1]));
    return FLITSIM_OK;
}

static enum flitsim_status read_size(const struct phrase *phrase)
{
    static const struct key limits = { .name = "size", .least = "1", .most = "64" };
    const struct form *form = phrase->form;
    const struct node given = node_of(phrase, phrase->options[OPTION_SIZE]);
    union amount size = { .whole = form->options & SIZE ? WORD_BYTES : LINE_BYTES };

    if (form->kind == ATOMIC_RECORD)
        size.whole = ATOMIC_RECORD_BYTES;
    if (given.text != NULL)
        TRY(flitsim_read_amount(phrase->loader, &limits, QUANTITY_ADDRESS, &given, &size));
    phrase->step->data.size = (uint8_t)size.whole;
    return FLITSIM_OK;
}

static enum flitsim_status find_buffer(const struct phrase *phrase, const char *name)
{
    struct loader *loader = phrase->loader;
    struct part *part = flitsim_part(loader, name);

    if (part == NULL || !part->is_buffer) {
        struct hint hint = HINT_FOR(name);

        for (size_t i = 0; i < loader->scenario->buffer_count; i++)
            flitsim_hint_offer(&hint, loader->scenario->buffers[i].entry.name);
        return REFUSE_STEP(phrase, "no buffer is named '%s'; %s", name, flitsim_hint_remedy(&hint));
    }

    struct part reached;

    TRY(flitsim_find_memory(loader, name, phrase->step->at, &reached));
    phrase->step->buffer = reached.buffer;
    return FLITSIM_OK;
}

/* BUFFER, BUFFER+OFFSET, or an OFFSET in the target. A buffer's name wins over a number. */
static enum flitsim_status locate(const struct phrase *phrase, const char *word, uint64_t *offset)
{
    static const struct key limits = { .name = "offset", .most = "4PiB" };
    struct loader *loader = phrase->loader;
    const struct target_spec *target = &phrase->workload->target;
    size_t length = strcspn(word, "+");
    const char *name = flitsim_arena_printf(loader->arena, "%.*s", (int)length, word);

    TRY(GOT(loader, name != NULL));

    bool is_number = word[length] == '\0' && word[0] >= '0' && word[0] <= '9' &&
                     flitsim_part(loader, name) == NULL;
    const char *digits = word[length] == '+' ? word + length + 1 : "0";
    const struct node given = node_of(phrase, is_number ? word : digits);
    union amount amount;

    if (!is_number && length > 0)
        TRY(find_buffer(phrase, name));
    else if (target->share_count == 0)
        return REFUSE_STEP(phrase,
                           "%s is an offset in the target; add a 'target', or name a buffer", word);
    else if (target->buffer != NULL)
        phrase->step->buffer = (size_t)(target->buffer - loader->scenario->buffers);
    TRY(flitsim_read_amount(loader, &limits, QUANTITY_ADDRESS, &given, &amount));
    *offset = amount.whole;
    return FLITSIM_OK;
}

static enum flitsim_status read_address(const struct phrase *phrase, const char *word)
{
    struct script_step *step = phrase->step;
    uint64_t offset = 0;

    TRY(locate(phrase, word, &offset));
    step->address = offset - offset % LINE_BYTES;
    step->data.offset = phrase->form->options != 0 ? offset % LINE_BYTES : 0;
    if (step->data.offset + step->data.size > LINE_BYTES)
        return REFUSE_STEP(
            phrase, "the %u bytes at %s cross into the next line; move them, or lower the 'size'",
            step->data.size, word);
    if (step->buffer == OWN_TARGET)
        return FLITSIM_OK;

    const struct buffer_spec *buffer = &phrase->loader->scenario->buffers[step->buffer];

    if (offset >= buffer->size_bytes)
        return REFUSE_STEP(
            phrase, "%s is outside '%s'; use an offset below %" PRIu64 ", or raise its 'size'",
            word, buffer->entry.name, buffer->size_bytes);
    return FLITSIM_OK;
}

static enum flitsim_status read_request(const struct phrase *phrase)
{
    bool is_load = phrase->form->operation == OP_LOAD;
    const struct request_config *requests = &phrase->workload->requests;
    const struct key via = {
        .name = "via",
        .type = &flitsim_request_type,
        .words = is_load ? flitsim_read_request_name : flitsim_write_request_name,
    };

    phrase->step->operation = is_load ? requests->load : requests->store;
    if (phrase->options[OPTION_VIA] == NULL)
        return FLITSIM_OK;
    return read_word(phrase, &via, phrase->options[OPTION_VIA], &phrase->step->operation);
}

static enum flitsim_status read_values(const struct phrase *phrase)
{
    struct loader *loader = phrase->loader;
    struct script_step *step = phrase->step;
    struct atomic *data = &step->data;
    const char *const *values = &phrase->words[2];
    const char *expected = step->verb == VERB_WAIT ? *values : phrase->options[OPTION_EXPECT];

    if (data->kind == ATOMIC_COMPARE_SWAP)
        TRY(flitsim_read_value(loader, *values++, step->at, data->size, data->compare));
    if (flitsim_script_writes(step))
        TRY(flitsim_read_value(loader, *values, step->at,
                               data->kind == ATOMIC_RECORD ? WORD_BYTES : data->size,
                               data->operand));
    step->has_expected = expected != NULL;
    return expected != NULL
               ? flitsim_read_value(loader, expected, step->at, data->size, step->expected)
               : FLITSIM_OK;
}

static enum flitsim_status read_flip(const struct phrase *phrase)
{
    const struct scenario *scenario = phrase->loader->scenario;
    const struct workload_spec *workload = phrase->workload;
    struct script_step *step = phrase->step;
    bool to_device = false;

    TRY(read_word(phrase, flitsim_key_find(&flitsim_type2_keys, "bias"), phrase->words[2],
                  &to_device));
    step->operation = to_device ? OP_SET_DEVICE_BIAS : OP_SET_HOST_BIAS;

    bool may_flip = false;

    if (step->buffer != OWN_TARGET)
        may_flip = flitsim_may_flip(scenario, workload, scenario->buffers[step->buffer].region);
    else
        may_flip = flitsim_may_flip(scenario, workload, workload->target.shares[0].region) &&
                   (workload->baseline.share_count == 0 ||
                    flitsim_may_flip(scenario, workload, workload->baseline.shares[0].region));
    if (!may_flip)
        return REFUSE_STEP(
            phrase, "'%s' cannot flip %s; use a type2 agent, on an address in its own memory",
            scenario->components[workload->agent].entry.name, phrase->words[1]);
    return FLITSIM_OK;
}

static enum flitsim_status read_arguments(const struct phrase *phrase)
{
    static const struct key delay = { "delay", &flitsim_time_type, .least = "1ps" };
    static const struct key repeat = { "repeat", &flitsim_count_type, .least = "1",
                                       .most = "1e18" };
    struct script_step *step = phrase->step;

    if (step->verb == VERB_DELAY || step->verb == VERB_REPEAT)
        return read_word(phrase, step->verb == VERB_DELAY ? &delay : &repeat, phrase->words[1],
                         &step->amount);
    TRY(read_size(phrase));
    if (phrase->word_count == 1)
        return FLITSIM_OK;
    TRY(read_address(phrase, phrase->words[1]));
    if (phrase->form->options & VIA)
        TRY(read_request(phrase));
    return step->verb == VERB_FLIP ? read_flip(phrase) : read_values(phrase);
}

enum flitsim_status flitsim_read_step(struct loader *loader, struct workload_spec *workload,
                                      const char *text, struct location at,
                                      struct script_step *step)
{
    struct phrase phrase = { .loader = loader, .workload = workload, .step = step };

    *step = (struct script_step){ .buffer = OWN_TARGET, .text = text, .at = at };
    TRY(split(&phrase));
    TRY(find_form(&phrase));
    TRY(sort_words(&phrase));
    step->verb = phrase.form->verb;
    step->operation = phrase.form->operation;
    step->data.kind = phrase.form->kind;
    return read_arguments(&phrase);
}
