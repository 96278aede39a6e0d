#include "lib/scenario/effects.h"

#include "lib/scenario/reading.h"

// One value of a scenario.
typedef struct {
    const char *key;
    const void *bytes;
    size_t size;
    const char *why_unused; // NULL if it counts
} Fact;

// An entry, from one slot of the script on.
typedef struct {
    int64_t slot;
    const ActorSpec *spec;
    bool moved, rerouted;
} Phase;

typedef LIST(Phase) Life;

// All the values of a scenario, in an order that its spelling does not change.
typedef struct {
    const Scenario *scenario;
    Life *lives; // one for each actor
    LIST(Fact) facts;
    Arena memory;
} Listing;

static void add(Listing *listing, const char *key, const void *bytes, size_t size,
                const char *why_unused) {
    *APPEND(listing->facts) = (Fact){key, bytes, size, why_unused};
}

static void add_text(Listing *listing, const char *key, const char *text, const char *why_unused) {
    add(listing, key, text, text ? strlen(text) + 1 : 0, why_unused);
}

static Numbers on_every_channel(Listing *listing, Numbers given) {
    unsigned channels = listing->scenario->band.channels;
    Numbers all = {ARENA_ARRAY(&listing->memory, double, channels), channels};
    for (unsigned k = 0; k < channels; k++)
        all.items[k] = for_channel(given, k);
    return all;
}

static void add_value(Listing *listing, const Field *field, const void *value,
                      const char *why_unused) {
    switch (field->member.type) {
    case MEMBER_TEXT:
        add_text(listing, field->key, *(const char *const *)value, why_unused);
        break;
    case MEMBER_NAMES:
        EACH (name, *(const Names *)value)
            add_text(listing, field->key, *name, why_unused);
        break;
    case MEMBER_NUMBERS: {
        Numbers numbers = *(const Numbers *)value;
        if (field->read == read_per_channel)
            numbers = on_every_channel(listing, numbers);
        add(listing, field->key, numbers.items, numbers.count * sizeof(double), why_unused);
        break;
    }
    default:
        if (field->read == read_route)
            add(listing, field->key, ((const Positions *)value)->items,
                ((const Positions *)value)->count * sizeof(Position), why_unused);
        else
            add(listing, field->key, value, field->member.size, why_unused);
    }
}

// The field's own excuse tells more than that of the section around it.
static void add_field(Listing *listing, const Field *field, const void *owner,
                      const char *why_unused) {
    const void *value = (const char *)owner + field->member.offset;
    why_unused = (field->why_unused ? field->why_unused(owner) : NULL) ?: why_unused;
    if (!field->fields)
        add_value(listing, field, value, why_unused);
    else
        EACH_FIELD (inner, field->fields)
            add_field(listing, inner, value, why_unused);
}

static void add_fields(Listing *listing, const Field *fields, const void *owner,
                       const char *why_unused) {
    EACH_FIELD (field, fields)
        add_field(listing, field, owner, why_unused);
}

// A script changes an entry's actors alike, but may move one alone. So the first has all the
// phases, and the others only their moves.
static Life *trace_lives(const Scenario *scenario) {
    Life *lives = NEW_ARRAY(Life, scenario->actors.count);
    for (unsigned i = 0; i < scenario->actors.count; i++)
        if (scenario->actors.items[i].first_of_entry == i)
            *APPEND(lives[i]) = (Phase){UNSET, &scenario->actors.items[i]};
    EACH (step, scenario->script) {
        EACH (change, step->changes) {
            Life *life = &lives[change->actor];
            if (change->spec.first_of_entry != change->actor && !change->moved)
                continue;
            if (!life->count || life->items[life->count - 1].slot != step->slot)
                *APPEND(*life) = (Phase){step->slot};
            Phase *phase = &life->items[life->count - 1];
            phase->spec = &change->spec;
            phase->moved |= change->moved;
            phase->rerouted |= change->rerouted;
        }
    }
    return lives;
}

// Judged over the whole run, since where an actor gets to while idle counts once it acts.
static const char *why_always_idle(Listing *listing, const Life *life) {
    const char *why = NULL;
    EACH (phase, *life) {
        const ActorSpec *spec = phase->spec;
        if (!spec->active)
            why = why ?: arena_format(&listing->memory, "`%s` is never active", spec->entry);
        else if (spec->kind && spec->kind->never_acts && !spec->class_name)
            why = arena_format(&listing->memory, "`%s` has the strategy `%s`", spec->entry,
                               spec->kind->name);
        else
            return NULL;
    }
    return why;
}

static const char *why_not_its_own(Listing *listing, const ActorSpec *spec, const char *key) {
    const char *owners = "";
    for (Kinds kind = listing->scenario->catalogue->kinds[spec->role]; *kind; kind++)
        if ((*kind)->options && fields_get((*kind)->options, key))
            owners = arena_format(&listing->memory, "%s%s`%s`", owners, *owners ? ", " : "",
                                  (*kind)->name);
    return arena_format(&listing->memory, "`%s` is only for %s, not for `%s`", key, owners,
                        spec->kind->name);
}

// The chosen kind's options count as far as the choice itself does.
static void add_options(Listing *listing, const ActorSpec *spec, const char *idle) {
    Kinds kinds = listing->scenario->catalogue->kinds[spec->role];
    EACH_FIELD (field, actor_fields(spec->role))
        if (field->read == read_kind && field->why_unused)
            idle = idle ?: field->why_unused(spec);
    for (size_t i = 0; kinds && kinds[i]; i++)
        if (kinds[i]->options)
            EACH_FIELD (field, kinds[i]->options)
                add_field(listing, field, spec->options[i],
                          idle
                              ?: kinds[i] == spec->kind
                                 ? NULL
                                 : why_not_its_own(listing, spec, field->key));
}

static void add_life(Listing *listing, const Life *life) {
    const char *idle = why_always_idle(listing, life);
    EACH (phase, *life) {
        add(listing, "slot", &phase->slot, sizeof phase->slot, idle);
        add(listing, "moved", &phase->moved, sizeof phase->moved, idle);
        add(listing, "rerouted", &phase->rerouted, sizeof phase->rerouted, idle);
        EACH_FIELD (field, actor_fields(phase->spec->role))
            add_field(listing, field, phase->spec, idle);
        add_options(listing, phase->spec, idle);
    }
}

static void add_moves(Listing *listing, const Life *life, const char *idle) {
    EACH (phase, *life) {
        add(listing, "slot", &phase->slot, sizeof phase->slot, idle);
        add(listing, "at", &phase->spec->at, sizeof phase->spec->at, idle);
    }
}

static void add_actors(Listing *listing) {
    const Life *lives = listing->lives;
    const Scenario *scenario = listing->scenario;
    const char *idle = NULL;
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *actor = &scenario->actors.items[i];
        if (actor->first_of_entry == i) {
            add_text(listing, role_section(actor->role), actor->entry, NULL);
            add_life(listing, &lives[i]);
            idle = why_always_idle(listing, &lives[i]);
        } else {
            add_moves(listing, &lives[i], idle);
        }
        add_text(listing, "process", actor->name, idle);
    }
}

static void add_links(Listing *listing) {
    const Life *lives = listing->lives;
    const ActorSpec *actors = listing->scenario->actors.items;
    EACH (link, listing->scenario->links) {
        const char *idle = why_always_idle(listing, &lives[link->from])
                               ?: why_always_idle(listing, &lives[link->to]);
        add_text(listing, "from", actors[link->from].entry, idle);
        add_text(listing, "to", actors[link->to].entry, idle);
        add(listing, "loss", &link->loss_db, sizeof(double), idle);
        add(listing, "delay", &link->delay_s, sizeof(double), idle);
        add(listing, "frame_loss", &link->frame_loss, sizeof(double), idle);
    }
}

static void add_weather(Listing *listing) {
    const Sea *before = &listing->scenario->sea;
    EACH (step, listing->scenario->script) {
        if (!seas_are_equal(&step->sea, before)) {
            add(listing, "sea", &step->slot, sizeof step->slot, NULL);
            add_fields(listing, sea_fields, &step->sea, NULL);
        }
        before = &step->sea;
    }
}

static bool are_equal(const Fact *a, const Fact *b) {
    return strcmp(a->key, b->key) == 0 && a->size == b->size &&
           (!a->size || memcmp(a->bytes, b->bytes, a->size) == 0);
}

static const Fact *next_that_counts(const Listing *listing, size_t *index) {
    while (*index < listing->facts.count)
        if (!listing->facts.items[(*index)++].why_unused)
            return &listing->facts.items[*index - 1];
    return NULL;
}

static bool differ_in_what_counts(const Listing *a, const Listing *b) {
    for (size_t i = 0, j = 0;;) {
        const Fact *ours = next_that_counts(a, &i), *theirs = next_that_counts(b, &j);
        if (!ours || !theirs)
            return ours || theirs;
        if (!are_equal(ours, theirs))
            return true;
    }
}

static void give_reasons(const Listing *a, const Listing *b, json_t *reasons) {
    for (size_t i = 0; i < a->facts.count && i < b->facts.count; i++) {
        const Fact *ours = &a->facts.items[i], *theirs = &b->facts.items[i];
        if (!are_equal(ours, theirs))
            json_object_set_new(reasons, ours->why_unused ?: theirs->why_unused, json_null());
        if (strcmp(ours->key, theirs->key) != 0)
            return; // from here on they are out of step
    }
}

static Listing list_facts(const Scenario *scenario) {
    Listing listing = {scenario, .lives = trace_lives(scenario)};
    add_actors(&listing);
    add_links(&listing);
    add_weather(&listing);
    add_fields(&listing, scenario_fields, scenario, NULL);
    return listing;
}

static void release(Listing *listing) {
    for (size_t i = 0; i < listing->scenario->actors.count; i++)
        free(listing->lives[i].items);
    free(listing->lives);
    free(listing->facts.items);
    arena_release(&listing->memory);
}

// Those are worked out only as a run goes, and may make any key count.
static bool has_live_steps(const Scenario *scenario) {
    EACH (line, scenario->lines)
        if (line->live)
            return true;
    return false;
}

bool scenarios_may_differ(const Scenario *a, const Scenario *b, json_t *reasons) {
    if (has_live_steps(a) || has_live_steps(b))
        return true;
    Listing first = list_facts(a), second = list_facts(b);
    bool differ = differ_in_what_counts(&first, &second);
    if (!differ)
        give_reasons(&first, &second, reasons);
    release(&first);
    release(&second);
    return differ;
}
