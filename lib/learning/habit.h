// Where a node tends to send in each of several contexts, as an eavesdropper would count it.
#pragma once

enum { FAVOURITES = 4, NO_FAVOURITE = -1 };

typedef struct {
    float *shares;              // of its recent frames, for each channel
    int favourites[FAVOURITES]; // the channels with the largest shares, in order; then none
} Tendency;

typedef struct {
    unsigned width, contexts;
    float rate;
    Tendency *tendencies, *now;
} Habit;

// Each frame takes a share `rate` from those before it. Above a half, that orders by recency.
Habit habit_create(unsigned channels, unsigned contexts, float rate);
void habit_release(Habit *habit);

// How many contexts to keep for pairs of channels. On a wide band few of them ever come up.
static inline unsigned habit_pairs(unsigned channels) {
    const unsigned prime_limit = 1021;
    return channels * channels < prime_limit ? channels * channels : prime_limit;
}

Tendency *habit_in(const Habit *habit, unsigned context);
// Sets `now`. Contexts past the count share the tendencies of others.
void habit_enter(Habit *habit, unsigned context);
void habit_count(Habit *habit, unsigned channel);
