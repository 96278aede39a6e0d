#include "lib/signals/reverberation.h"

#include "lib/core/memory.h"
#include "lib/signals/arrays.h"

typedef struct {
    double delay, power; // in windows; over that of the first
} Arrival;

// Each is later than the last by more, and fainter.
static void draw_arrivals(Arrival *arrivals, size_t count, double gap, Random *random) {
    double fall_db = random_between(random, 1, 9);
    arrivals[0] = (Arrival){0, 1};
    for (size_t i = 1; i < count; i++)
        arrivals[i] = (Arrival){
            arrivals[i - 1].delay + gap * sqrt((double)i) * random_between(random, 0.3, 1.3),
            from_db(random_between(random, -3, 4) - fall_db * ((double)i - 0.8))};
}

void reverberation_add(Window *window, const Emission *emission, Random *random) {
    Arrival arrivals[1 + ECHO_LIMIT];
    draw_arrivals(arrivals, COUNT(arrivals), random_log_between(random, 0.002, 0.15), random);
    // A tone is the same at any delay, and its rays might cancel.
    bool is_tone = emission->form == FORM_TONE;
    double length = (double)window->length, total = 1;
    double unrest = random_log_between(random, 0.05, 1);
    Emission sum = *emission;
    sum.echo_count = is_tone ? 1 : 1 + random_below(random, ECHO_LIMIT);
    for (unsigned i = 0; i < sum.echo_count; i++) {
        double gain = is_tone ? 0.5 : sqrt(arrivals[i + 1].power);
        sum.echoes[i] = (Echo){gain, is_tone ? 0 : fmod(arrivals[i + 1].delay, 1) * length,
                               unrest * random_between(random, -1, 1) / length,
                               unrest * random_uniform(random)};
        total += is_tone ? 0 : gain * gain;
    }
    sum.power /= total;
    synthesiser_add(window->synthesiser, &sum, random);
}

void reverberation_add_edge(Window *window, const Emission *emission, Random *random) {
    const double margin = 0.1; // the detector's taper hides what is within this of an end
    Arrival arrivals[1 + ECHO_LIMIT];
    draw_arrivals(arrivals, COUNT(arrivals), random_log_between(random, 0.03, 0.25), random);
    bool dies = random_chance(random, 0.7);
    double edge = dies ? random_between(random, 0.05, 0.6) : random_between(random, 0, 0.6);
    double total = 0;
    for (const Arrival *arrival = arrivals; arrival < arrivals + COUNT(arrivals); arrival++) {
        double before = fmax(0, fmin(1, (edge + arrival->delay - margin) / (1 - 2 * margin)));
        total += arrival->power * (dies ? before : 1 - before);
    }
    for (const Arrival *arrival = arrivals; arrival < arrivals + COUNT(arrivals); arrival++) {
        Emission ray = *emission;
        *(dies ? &ray.end : &ray.start) = (edge + arrival->delay) * (double)window->length;
        ray.power *= arrival->power / total;
        synthesiser_add(window->synthesiser, &ray, random);
    }
}
