/* The top-level `genz` map: the choices that the public sources on Gen-Z leave open. */
#include "scenario/genz/loader.h"

#define CONVENTION(member) offsetof(struct genz_conventions, member)

WORDS(validations, [VALIDATE_FORM] = "form", [VALIDATE_SUPPORT] = "support",
      [VALIDATE_AKEY] = "akey", [VALIDATE_PERMISSION] = "permission")
WORDS(route_choices, [ROUTE_FIRST] = "first", [ROUTE_SPREAD] = "spread")

static const char *classes(size_t index)
{
    return index < CLASS_COUNT ? flitsim_genz_class_names[index] : NULL;
}

static const char *levels(size_t index)
{
    return index < LEVEL_COUNT ? flitsim_genz_level_names[index] : NULL;
}

static enum flitsim_status want_length(struct loader *loader, const struct key *key,
                                       const struct node *value, unsigned length)
{
    TRY(flitsim_want_list(loader, key->name, value));
    if (flitsim_tree_length(value) != length)
        return REFUSE(loader, value->at, "'%s' takes %u values; write them as in %s", key->name,
                      length, key->fallback);
    return FLITSIM_OK;
}

static enum flitsim_status read_intervals(struct loader *loader, const struct key *key,
                                          const struct node *value, void *field)
{
    uint64_t *intervals_ps = field;

    TRY(want_length(loader, key, value, GENZ_RNR_CODES));
    for (size_t i = 0; i < GENZ_RNR_CODES; i++) {
        const struct node *item = flitsim_tree_at(value, i);

        TRY(flitsim_time_type.read(loader, key, item, &intervals_ps[i]));
        if (i > 0 && intervals_ps[i] <= intervals_ps[i - 1])
            return REFUSE(loader, item->at, "'%s' must rise; make %s longer than the one before",
                          key->name, item->text);
    }
    return FLITSIM_OK;
}

/* Reads `length` words, or else small numbers, of which no two are alike. */
static enum flitsim_status read_distinct(struct loader *loader, const struct key *key,
                                         const struct node *value, unsigned length, uint8_t *out)
{
    unsigned seen = 0;

    TRY(want_length(loader, key, value, length));
    for (size_t i = 0; i < length; i++) {
        const struct node *item = flitsim_tree_at(value, i);
        uint64_t number = 0;
        unsigned word = 0;

        TRY(key->words != NULL ? flitsim_enum_type.read(loader, key, item, &word)
                               : flitsim_count_type.read(loader, key, item, &number));
        out[i] = (uint8_t)(key->words != NULL ? word : number);
        if (seen >> out[i] & 1)
            return REFUSE(loader, item->at, "'%s' lists %s twice; make them all differ", key->name,
                          item->text);
        seen |= 1U << out[i];
    }
    return FLITSIM_OK;
}

static enum flitsim_status read_fps_codes(struct loader *loader, const struct key *key,
                                          const struct node *value, void *field)
{
    return read_distinct(loader, key, value, SCREEN_COUNT, field);
}

static enum flitsim_status read_order(struct loader *loader, const struct key *key,
                                      const struct node *value, void *field)
{
    return read_distinct(loader, key, value, VALIDATION_COUNT, field);
}

/* Stores `word` in `table`, for each code that `name` stands for. */
typedef enum flitsim_status changer(struct loader *loader, const struct key *key,
                                    const struct node *name, uint8_t word, uint8_t *table);

static enum flitsim_status read_changes(struct loader *loader, const struct key *key,
                                        const struct node *value, changer *change, uint8_t *table)
{
    if (value->kind != NODE_MAP && !flitsim_tree_is_blank(value))
        return REFUSE(loader, value->at, "'%s' takes a map; write {NAME: %s}", key->name,
                      key->words(1));
    for (size_t i = 0; i < value->count; i++) {
        const struct item *item = &value->items[i];
        const struct node name = { .kind = NODE_SCALAR, .at = item->at, .text = item->key };
        unsigned word = 0;

        if (item->value->kind == NODE_NULL)
            continue;
        TRY(flitsim_enum_type.read(loader, key, item->value, &word));
        TRY(change(loader, key, &name, (uint8_t)word, table));
    }
    return FLITSIM_OK;
}

static enum flitsim_status change_class(struct loader *loader, const struct key *key,
                                        const struct node *name, uint8_t word, uint8_t *table)
{
    uint64_t reason = 0;

    TRY(flitsim_reason_type.read(loader, key, name, &reason));
    if (reason == REASON_NO_ERROR && word != CLASS_NO_ERROR)
        return REFUSE(loader, name->at,
                      "with another class for '%s', no request could succeed; remove it",
                      name->text);
    if (flitsim_genz_is_rnr((unsigned)reason) && word == CLASS_NO_ERROR)
        return REFUSE(loader, name->at,
                      "as no error, '%s' would complete a write that was never executed; use "
                      "another class",
                      name->text);
    table[reason] = word;
    return FLITSIM_OK;
}

static enum flitsim_status change_level(struct loader *loader, const struct key *key,
                                        const struct node *name, uint8_t word, uint8_t *table)
{
    const struct key codes = { key->name, &flitsim_count_type, .most = "0xFF" };
    const struct key causes = { key->name, &flitsim_enum_type, .words = flitsim_cause_word };
    uint64_t code = 0;
    unsigned cause = 0;

    if (flitsim_is_code(name->text)) {
        TRY(codes.type->read(loader, &codes, name, &code));
        table[code] = word;
        return FLITSIM_OK;
    }
    TRY(causes.type->read(loader, &causes, name, &cause));

    /* A cause's codes are those that stand for the same as its first. */
    const struct genz_cause_info *info = &flitsim_genz_causes[cause];

    for (unsigned other = 0; other < GENZ_EVENT_CODES; other++)
        if (flitsim_genz_cause_of(other, info->es) == flitsim_genz_cause_of(info->code, info->es))
            table[other] = word;
    return FLITSIM_OK;
}

static enum flitsim_status read_classes(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    uint8_t *table = field;

    for (unsigned reason = 0; reason < GENZ_REASONS; reason++)
        table[reason] = (uint8_t)flitsim_genz_class_of(reason);
    return read_changes(loader, key, value, change_class, table);
}

static enum flitsim_status read_levels(struct loader *loader, const struct key *key,
                                       const struct node *value, void *field)
{
    uint8_t *table = field;

    for (unsigned code = 0; code < GENZ_EVENT_CODES; code++)
        table[code] = (uint8_t)flitsim_genz_level_of(code);
    return read_changes(loader, key, value, change_level, table);
}

static enum flitsim_status read_refusal(struct loader *loader, const struct key *key,
                                        const struct node *value, void *field)
{
    const uint64_t *reason = field;

    TRY(flitsim_reason_type.read(loader, key, value, field));
    if (flitsim_genz_class_of((unsigned)*reason) == CLASS_NO_ERROR ||
        flitsim_genz_is_rnr((unsigned)*reason) || flitsim_genz_is_of_media((unsigned)*reason))
        return REFUSE(loader, value->at, "%s: '%s' refuses nothing; use an error, such as %s",
                      key->name, value->text, key->fallback);
    return FLITSIM_OK;
}

static const struct key_type intervals_type = { "8 times", read_intervals, QUANTITY_TIME };
static const struct key_type fps_type = { "3 counts", read_fps_codes, QUANTITY_COUNT };
static const struct key_type order_type = { .name = "4 words", .read = read_order };
static const struct key_type classes_type = { .name = "map to words", .read = read_classes };
static const struct key_type levels_type = { .name = "map to words", .read = read_levels };
static const struct key_type refusal_type = { .name = "Reason", .read = read_refusal };

static const struct key convention_keys[] = {
    { "rnr_intervals", &intervals_type, CONVENTION(rnr_intervals_ps), .most = "100us",
      .fallback = "[0, 10ns, 100ns, 500ns, 1us, 5us, 10us, 100us]",
      .meaning = "The wait that each code of an RNR NAK asks for. They rise." },
    { "fps_codes", &fps_type, CONVENTION(fps_codes), .fallback = "[0, 1, 2]", .most = "3",
      .meaning = "What a request's FPS field holds for no epoch, epoch 0 and epoch 1. The fourth "
                 "code is malformed." },
    { "reason_classes", &classes_type, CONVENTION(reason_classes), .fallback = "", .words = classes,
      .meaning = "Changes the class of Reasons, each by its name or code." },
    { "validation_order", &order_type, CONVENTION(validation_order), .words = validations,
      .fallback = "[form, support, akey, permission]",
      .meaning = "The order of a Responder's checks. The first that fails gives the Reason." },
    { "timeouts_double", &flitsim_flag_type, CONVENTION(timeouts_double), .fallback = "true",
      .meaning = "Each time-out of a request doubles its next, up to the lifetime of a copy." },
    { "unbound_label_reason", &refusal_type, CONVENTION(unbound_label_reason), .fallback = "0x02",
      .meaning = "Answers a vendor request whose label is bound to no class." },
    { "foreign_manager_reason", &refusal_type, CONVENTION(foreign_manager_reason),
      .fallback = "0x07", .meaning = "Answers a Control request with another manager's UUID." },

    { "event_levels", &levels_type, CONVENTION(event_levels), .fallback = "", .words = levels,
      .meaning = "Changes the precedence of Unsolicited Events, each by its cause or code. Causes "
                 "that share a code share its level." },
    { "first_event_id", &flitsim_count_type, CONVENTION(first_event_id), .fallback = "1",
      .most = "65535", .meaning = "The Event ID of each component's first event." },
    { "event_retransmissions", &flitsim_count_type, CONVENTION(event_retransmissions),
      .fallback = "32", .most = "32",
      .meaning = "How often an event is sent again before the next manager gets it." },
    { "new_id_for_next_manager", &flitsim_flag_type, CONVENTION(new_id_for_next_manager),
      .fallback = "false", .meaning = "An event takes a new Event ID with each manager." },
    { "events_displace", &flitsim_flag_type, CONVENTION(events_displace), .fallback = "false",
      .meaning = "An event of higher precedence takes the place of the outstanding one, and does "
                 "not wait for its halt." },

    { "route_choice", &flitsim_enum_type, CONVENTION(route_choice), .fallback = "first",
      .words = route_choices,
      .meaning = "Which of the shortest routes a packet takes: the first, or one chosen by its "
                 "source and Tag." },
    { "structure_version", &flitsim_count_type, CONVENTION(structure_version), .fallback = "1",
      .most = "15", .meaning = "What the Vers field of every control structure holds." },
    { "p2p_overhead", &flitsim_size_type, CONVENTION(p2p_overhead_bytes), .fallback = "12B",
      .least = "4B", .most = "64B", .multiple_of = "4B",
      .meaning = "What a point-to-point packet takes on the wire beside its address and data." },
};

const struct key_table flitsim_convention_keys = { "Gen-Z conventions", "the `genz` map",
                                                   KEYS(convention_keys) };
