// The keys at a scenario's top level.
#include "lib/scenario/reading/reading.h"

#include <strings.h>

// These have no fallbacks, so that an actor's own `sensing` changes only what it names.
const Field sensing_fields[] = {
    {"model", read_choice, MEMBER(Sensing, model),
     .choices = (const char *const[]){"fixed", "energy", "perfect", NULL}},
    {"false_alarm", read_per_channel, MEMBER(Sensing, false_alarm), NULL, UNIT_SHARE, 0, 1},
    {"miss", read_per_channel, MEMBER(Sensing, miss), NULL, UNIT_SHARE, 0, 1},
    {0},
};

static bool is_derived(const Tree *value) {
    return value->kind == TREE_TEXT && strcasecmp(value->text, "derived") == 0;
}

static bool read_derivable_duration(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = DERIVED;
    return is_derived(value) || read_duration(reader, field, value, target);
}

static bool read_derivable_whole(Reader *reader, const Field *field, Tree *value, void *target) {
    *(int64_t *)target = DERIVED;
    return is_derived(value) || read_whole(reader, field, value, target);
}

static const Field timing_fields[] = {
    {"slot", read_derivable_duration, MEMBER(Scenario, timing.slot_ns), "derived", .least = 1e-3,
     .most = 1e5},
    {"guard", read_derivable_duration, MEMBER(Scenario, timing.guard_ns), "derived", .least = 0,
     .most = 1e5},
    {"sense", read_duration, MEMBER(Scenario, timing.sense_ns), "50 ms", .least = 1e-4,
     .most = 1e5},
    {"overlap", read_flag, MEMBER(Scenario, overlap)},
    {0},
};

static bool read_shared_sensing(Reader *reader, const Field *field, Tree *value, void *target) {
    static const char *const defaults[][2] = {
        {"model", "fixed"}, {"false_alarm", "0.1"}, {"miss", "0.1"}};
    if (!expect_collection(reader, value, TREE_MAP))
        return false;
    for (size_t i = 0; i < COUNT(defaults); i++) {
        const Tree *given = tree_get(value, defaults[i][0]);
        if (!given || is_unset(given))
            tree_put_text(value, reader->memory, defaults[i][0], defaults[i][1]);
    }
    return read_section(reader, field, value, target);
}

typedef struct {
    Span span;
    int64_t channels;
} BandKeys;

const Field band_fields[] = {
    {"from", read_number, MEMBER(BandKeys, span.low_hz), "6 kHz", UNIT_HZ, 1, 1e6},
    {"to", read_number, MEMBER(BandKeys, span.high_hz), "22 kHz", UNIT_HZ, 1, 1e6},
    {"channels", read_whole, MEMBER(BandKeys, channels), "8", UNIT_NONE, 1, CHANNEL_LIMIT},
    {0},
};

static bool read_band(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    BandKeys keys = {0};
    if (!fields_read(reader, band_fields, value, &keys))
        return false;
    double channel_hz = span_width(keys.span) / (double)keys.channels;
    Band *band = target;
    band__init(band);
    band->low_hz = keys.span.low_hz;
    band->channel_hz = channel_hz;
    reader->channels = band->channels = keys.channels;
    return channel_hz >= 10 ||
           BLAME(value, reader->error,
                 "`to` (%g Hz) must be above `from` (%g Hz), by at least 10 Hz a channel",
                 keys.span.high_hz, keys.span.low_hz);
}

static bool is_endless(Reader *reader, const Tree *value) {
    Scenario *scenario = scenario_of(reader);
    scenario->timing.slots = SLOT_LIMIT;
    return scenario->endless = value->kind == TREE_TEXT && strcasecmp(value->text, "endless") == 0;
}

static bool read_slots(Reader *reader, const Field *field, Tree *value, void *target) {
    scenario_of(reader)->counts_slots = true;
    return is_endless(reader, value) || read_whole(reader, field, value, target);
}

static bool read_run_duration(Reader *reader, const Field *field, Tree *value, void *target) {
    return is_endless(reader, value) || read_duration(reader, field, value, target);
}

// A run has `slots` or a `duration`. One that an option sets takes the place of the file's.
static bool choose_length(Reader *reader, Tree *top) {
    static const char *const keys[] = {"slots", "duration"};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (tree_get(top, keys[i]) && is_unset(tree_get(top, keys[i])))
            tree_remove(top, keys[i]);
    const Tree *slots = tree_get(top, "slots"), *duration = tree_get(top, "duration");
    if (!slots && !duration)
        tree_put_text(top, reader->memory, "slots", "1000");
    if (!slots || !duration)
        return true;
    if (!slots->line == !duration->line)
        return BLAME(duration, reader->error, "a run has either `slots` or a `duration`");
    tree_remove(top, slots->line ? "slots" : "duration");
    return true;
}

static bool read_title(Reader *reader, const Field *field, Tree *value, void *target) {
    return value->kind == TREE_NULL || read_text(reader, field, value, target);
}

static bool read_format(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)target;
    int64_t format;
    return read_whole(reader, field, value, &format) &&
           (format <= SCENARIO_FORMAT || BLAME(value, reader->error, "needs a newer seajam"));
}

// A drawn seed replaces the word `random`, so that the saved scenario reruns.
static bool read_seed(Reader *reader, const Field *field, Tree *value, void *target) {
    Seed *seed = target;
    const char *text = value->text ?: "";
    scenario_of(reader)->seed_drawn = strcasecmp(text, "random") == 0;
    if (scenario_of(reader)->seed_drawn) {
        *seed = seed_draw();
    } else if (!seed_parse(text, seed)) {
        int64_t number;
        if (!read_whole(reader, field, value, &number)) // as in 1e3 or 1_000
            return BLAME(value, reader->error,
                         "needs `random`, or a whole number from 0 and of up to 256 bits: in "
                         "decimal digits, or in hexadecimal ones after 0x");
        *seed = (Seed){{number}};
    }
    value->text = arena_format(reader->memory, "%s", seed_text(*seed).digits);
    return true;
}

#define AT(member) MEMBER(Scenario, member)

const Field scenario_fields[] = {
    {"format", read_format, {0}, "1", UNIT_NONE, 1, 1e6},
    {"title", read_title, AT(title)},
    {"seed", read_seed, AT(seed), "1", UNIT_NONE, 0, 0x1p53 - 1},
    {"slots", read_slots, AT(timing.slots), NULL, UNIT_NONE, 1, SLOT_LIMIT},
    {"duration", read_run_duration, AT(duration_ns), .least = 1e-3, .most = 1e9},
    {"stop", read_duration, AT(stop_ns), .least = 1e-9, .most = 2e9},
    {"warmup", read_derivable_whole, AT(timing.warmup), "derived", UNIT_NONE, 0, SLOT_LIMIT},
    {"timing", read_section, {0}, "{}", .fields = timing_fields},
    {"sea", read_section, AT(sea), "{}", .fields = sea_fields},
    {"reception", read_section, {0}, .fields = reception_fields},
    {"band", read_band, AT(band), "{}"},
    {"network", read_network, AT(network), "{}", .fields = network_fields},
    {"sensing", read_shared_sensing, AT(sensing), "{}", .fields = sensing_fields},
    {"authenticate", read_flag, AT(authenticate), "true"},
    {"on_loss", read_choice, AT(on_loss), "fail",
     .choices = (const char *const[]){"fail", "continue", NULL}},
    {"deadline", read_number, AT(deadline_s), "10 s", UNIT_SECOND, 2, 1e7},
    {"join_deadline", read_number, AT(join_deadline_s), NULL, UNIT_SECOND, 1, 1e7},
    {"date", read_date, AT(date_ns)},
    {"primaries"},
    {"nodes"},
    {"jammers"},
    {"sniffers"},
    {"modems"},
    {"programs"},
    {"links"},
    {"script"},
    {"expect"},
    {"anchors"}, // a place to define YAML anchors, never read
    {0},
};

bool read_world(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    scenario->title = "";
    scenario->timing = (Timing)TIMING__INIT;
    scenario->doppler_tolerance_mps = 5;
    bool read = choose_length(reader, scenario->resolved) &&
                fields_read(reader, scenario_fields, scenario->resolved, scenario);
    scenario->given_timing = scenario->timing;
    scenario->endless &= !scenario->stop_ns;
    return read && read_ocean(reader);
}
