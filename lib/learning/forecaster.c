#include "lib/learning/forecaster.h"

#include "lib/core/clock.h"
#include "lib/core/memory.h"
#include "lib/learning/choice_net.h"
#include "lib/learning/fading.h"
#include "lib/learning/habit.h"

enum { LAGS = 8, SHORT_LAGS = 3, PAGES = 256, LONGEST_DELAY = PAGES - LAGS - 1 };
enum { RECENT, LATELY, OFTEN, USUALLY, AFTER_ONE, AFTER_TWO, HABITS };

// The net's inputs.
enum {
    // These are the same for all channels.
    SIGN_BIAS,
    SIGN_ANY_FRAME, // by lag, and whether it was acknowledged
    // These are a channel's own.
    SIGN_FRAME = SIGN_ANY_FRAME + 2 * SHORT_LAGS,
    SIGN_DEED = SIGN_FRAME + 2 * LAGS,  // by lag, and whether it found a primary
    SIGN_RECENT = SIGN_DEED + 2 * LAGS, // by rank
    SIGN_HABIT = SIGN_RECENT + FAVOURITES,
    SIGN_CHANNEL = SIGN_HABIT + HABITS,
};
_Static_assert(2 * LAGS + HABITS + 1 <= SIGN_LIMIT, "room for a channel's signs");

// For each frame.
static const float habit_rates[HABITS] = {0.6f, 0.15f, 0.03f, 0.004f, 0.03f, 0.1f};
static const float share_scale = 1.5f; // of its root, which tells small shares apart

// What is known of a slot.
typedef struct {
    int64_t slot;
    uint32_t stamp;
    Overheard heard;
    unsigned channel;
    bool has_example;
    uint8_t *deeds;
} Page;

struct Forecaster {
    unsigned channels, replays;
    Random random;
    ChoiceNet *net;

    Page pages[PAGES];
    // The latest slots that it forecast, heard a frame of, and knows all about.
    int64_t slot, frame_slot, closed_slot;
    int64_t delay_slots; // from a frame to the first forecast that knows of it

    // As of `closed_slot`.
    Habit habits[HABITS];
    unsigned last_used, used_before;

    // A ring of the options that it forecast from. Those before `labelled` know what happened.
    Option *examples;
    int64_t capacity, made, labelled;
};

Forecaster *forecaster_create(unsigned channels, Diligence diligence, Random random) {
    Forecaster *forecaster = NEW(Forecaster);
    int64_t capacity = later(PAGES, diligence.memory_slots * 8 / later(8, channels));
    *forecaster = (Forecaster){channels,
                               diligence.replays,
                               random,
                               .slot = -1,
                               .closed_slot = -1,
                               .delay_slots = 1,
                               .examples = NEW_ARRAY(Option, capacity * (channels + 1)),
                               .capacity = capacity};
    forecaster->net = choice_net_create(SIGN_CHANNEL + channels, channels + 1, &forecaster->random);
    uint8_t *deeds = NEW_ARRAY(uint8_t, PAGES * channels);
    for (unsigned i = 0; i < PAGES; i++)
        forecaster->pages[i] = (Page){i, .deeds = deeds + i * channels};
    const unsigned contexts[HABITS] = {1, 1, 1, 1, channels * HEARINGS, habit_pairs(channels)};
    for (unsigned h = 0; h < HABITS; h++)
        forecaster->habits[h] = habit_create(channels, contexts[h], habit_rates[h]);
    return forecaster;
}

void forecaster_destroy(Forecaster *forecaster) {
    for (unsigned h = 0; h < HABITS; h++)
        habit_release(&forecaster->habits[h]);
    choice_net_destroy(forecaster->net);
    free(forecaster->pages->deeds);
    free(forecaster->examples);
    free(forecaster);
}

// ---- The record ----

// It is blank if it held another slot.
static Page *page_of(Forecaster *forecaster, int64_t slot) {
    Page *page = &forecaster->pages[(uint64_t)slot % PAGES];
    if (page->slot != slot) {
        *page = (Page){slot, .deeds = page->deeds};
        memset(page->deeds, DEED_NONE, forecaster->channels);
    }
    return page;
}

void forecaster_note_deed(Forecaster *forecaster, unsigned channel, Deed deed) {
    page_of(forecaster, forecaster->slot)->deeds[channel] = deed;
}

void forecaster_note_frame(Forecaster *forecaster, int64_t slot, uint32_t stamp, unsigned channel) {
    forecaster->delay_slots = later(1, earlier(forecaster->slot + 1 - slot, LONGEST_DELAY));
    forecaster->frame_slot = forecaster->slot + 1 - forecaster->delay_slots;
    Page *page = page_of(forecaster, forecaster->frame_slot);
    page->stamp = stamp;
    page->heard = HEARD_FRAME;
    page->channel = channel;
}

void forecaster_note_ack(Forecaster *forecaster, uint32_t stamp) {
    for (int64_t slot = forecaster->frame_slot; slot > forecaster->frame_slot - LAGS; slot--) {
        Page *page = &forecaster->pages[(uint64_t)slot % PAGES];
        if (page->heard && page->stamp == stamp)
            page->heard = HEARD_ACK;
    }
}

Recollection forecaster_recall(Forecaster *forecaster) {
    const Page *page = page_of(forecaster, forecaster->closed_slot - 1);
    return (Recollection){page->heard, page->channel, page->deeds[page->channel]};
}

// ---- Learning ----

static Option *example(const Forecaster *forecaster, int64_t number) {
    return &forecaster->examples[number % forecaster->capacity * (forecaster->channels + 1)];
}

static void label(Forecaster *forecaster, const Page *page) {
    Option *options = example(forecaster, forecaster->labelled++);
    options[0].fits = !page->heard;
    for (unsigned k = 0; k < forecaster->channels; k++)
        options[k + 1].fits = page->heard ? k == page->channel : page->deeds[k] == DEED_BLOCKED;
    choice_net_study(forecaster->net, options);
}

// Mostly of recent examples, since the sender adapts too.
static void replay(Forecaster *forecaster) {
    int64_t kept = forecaster->labelled - later(0, forecaster->made - forecaster->capacity);
    for (unsigned i = 0; i < forecaster->replays; i++) {
        double draw = random_uniform(&forecaster->random);
        int64_t age = (int64_t)(draw * draw * draw * (double)kept);
        choice_net_study(forecaster->net, example(forecaster, forecaster->labelled - 1 - age));
    }
    choice_net_step(forecaster->net);
}

static void count_habits(Forecaster *forecaster, const Page *page) {
    Habit *habits = forecaster->habits;
    if (page->heard) {
        for (unsigned h = 0; h < HABITS; h++)
            habit_count(&habits[h], page->channel);
        forecaster->used_before = forecaster->last_used;
        forecaster->last_used = page->channel;
    }
    habit_enter(&habits[AFTER_ONE], forecaster->last_used * HEARINGS + page->heard);
    habit_enter(&habits[AFTER_TWO],
                forecaster->last_used * forecaster->channels + forecaster->used_before);
}

// Only slots that it has forecast or passed hold anything, so a long gap takes no time.
static void close_slots(Forecaster *forecaster, int64_t last) {
    for (int64_t slot = forecaster->closed_slot + 1; slot <= earlier(last, forecaster->slot);
         slot++) {
        const Page *page = page_of(forecaster, slot);
        count_habits(forecaster, page);
        if (page->has_example)
            label(forecaster, page);
        if (page->has_example && page->heard)
            replay(forecaster);
    }
    forecaster->closed_slot = later(forecaster->closed_slot, last);
}

// ---- Forecasting ----

static void describe_frames(Forecaster *forecaster, Option *shared, Option *options) {
    for (unsigned lag = 0; lag < LAGS; lag++) {
        const Page *page = page_of(forecaster, forecaster->closed_slot - lag);
        unsigned place = 2 * lag + (page->heard == HEARD_ACK);
        if (page->heard)
            option_add_sign(&options[page->channel], SIGN_FRAME + place, 1);
        if (page->heard && lag < SHORT_LAGS)
            option_add_sign(shared, SIGN_ANY_FRAME + place, 1);
    }
}

static void describe_deeds(Forecaster *forecaster, Option *options) {
    for (unsigned lag = 0; lag < LAGS; lag++) {
        const uint8_t *deeds = page_of(forecaster, forecaster->slot - 1 - lag)->deeds;
        for (unsigned k = 0; k < forecaster->channels; k++)
            if (deeds[k])
                option_add_sign(&options[k], SIGN_DEED + 2 * lag + (deeds[k] == DEED_FOUND_PRIMARY),
                                1);
    }
}

static void describe_habits(Forecaster *forecaster, Option *options) {
    const Habit *habits = forecaster->habits;
    const int *recent = habits[RECENT].now->favourites;
    for (unsigned rank = 0; rank < FAVOURITES && recent[rank] != NO_FAVOURITE; rank++)
        option_add_sign(&options[recent[rank]], SIGN_RECENT + rank, 1);
    for (unsigned k = 0; k < forecaster->channels; k++) {
        for (unsigned h = LATELY; h < HABITS; h++)
            option_add_sign(&options[k], SIGN_HABIT + h,
                            share_scale * sqrtf(habits[h].now->shares[k]));
        option_add_sign(&options[k], SIGN_CHANNEL + k, 1);
    }
}

const float *forecaster_forecast(Forecaster *forecaster, int64_t slot) {
    close_slots(forecaster, slot - forecaster->delay_slots);
    forecaster->made += slot != forecaster->slot;
    forecaster->slot = slot;
    Option *options = example(forecaster, forecaster->made - 1);
    for (unsigned i = 0; i <= forecaster->channels; i++)
        options[i].sign_count = 0;
    option_add_sign(options, SIGN_BIAS, 1);
    describe_frames(forecaster, options, options + 1);
    describe_deeds(forecaster, options + 1);
    describe_habits(forecaster, options + 1);
    page_of(forecaster, slot)->has_example = true;
    return choice_net_predict(forecaster->net, options) + 1;
}
