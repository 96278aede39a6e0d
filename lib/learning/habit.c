#include "lib/learning/habit.h"

#include "lib/core/memory.h"
#include "lib/core/vectorised.h"
#include "lib/learning/fading.h"

Habit habit_create(unsigned channels, unsigned contexts, float rate) {
    unsigned width = round_up(channels, LANES);
    Tendency *tendencies = NEW_ARRAY(Tendency, contexts);
    float *shares = NEW_ARRAY(float, (size_t)contexts *width);
    for (unsigned i = 0; i < contexts; i++) {
        tendencies[i].shares = shares + i * width;
        for (unsigned rank = 0; rank < FAVOURITES; rank++)
            tendencies[i].favourites[rank] = NO_FAVOURITE;
    }
    return (Habit){width, contexts, rate, tendencies, tendencies};
}

void habit_release(Habit *habit) {
    free(habit->tendencies->shares);
    free(habit->tendencies);
}

Tendency *habit_in(const Habit *habit, unsigned context) {
    return &habit->tendencies[context % habit->contexts];
}

void habit_enter(Habit *habit, unsigned context) {
    habit->now = habit_in(habit, context);
}

// The others keep their order, so only this channel can move, and only up.
static void promote(Tendency *tendency, int channel) {
    int carried = channel;
    for (unsigned i = 0; i < FAVOURITES; i++) {
        int held = tendency->favourites[i];
        if (held == NO_FAVOURITE || tendency->shares[held] <= tendency->shares[channel]) {
            tendency->favourites[i] = carried;
            if (held == channel)
                return;
            carried = held;
        }
    }
}

VECTORISED void habit_count(Habit *habit, unsigned channel) {
    float *shares = habit->now->shares;
    for (unsigned k = 0; k < habit->width; k += LANES)
        *(Lanes *)&shares[k] = FADED(*(Lanes *)&shares[k], 0, habit->rate);
    shares[channel] += habit->rate;
    promote(habit->now, (int)channel);
}
