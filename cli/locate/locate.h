// What the parts of `seajam locate` share. They run in this order: listen.c gets the sound,
// correlate.c compares each pair of hydrophones, search.c finds the places that could explain that,
// and fix.c refines them along the sea's rays. source.c drives the last three.
#pragma once

#include "lib/scenario/scenario.h"
#include "lib/signals/fft.h"

enum { FEWEST_HYDROPHONES = 4, HYDROPHONE_LIMIT = 32, LEAST_BAND_HZ = 10 };

typedef struct {
    const char *name;
    const char *path; // NULL for a sniffer in the run
    unsigned channel; // of that file
    Position at;
    double rate_hz;
    LIST(float) samples;
    bool hears; // it shares a sound with others
} Hydrophone;

typedef LIST(Hydrophone) Hydrophones;

// Seconds from the recordings' start.
typedef struct {
    double from_s, length_s;
} Excerpt;

bool listen_to_file(Hydrophone *hydrophone, Excerpt excerpt, Error *error);
// Plays the scenario, in which the hydrophones are actors, and spoils it for another run.
bool listen_to_run(Hydrophones hydrophones, Scenario *scenario, Excerpt excerpt, Error *error);

#define LAG_STEP_S 1e-3

// How strongly two hydrophones hear one sound at each lag, in standard deviations over chance. The
// lag is by how much the first hears it later.
typedef struct {
    unsigned first, second;
    long reach; // steps, on either side of no lag
    float *strengths;
    float peak;
} Pair;

// What is compared: the waveforms, in pieces whose powers are added up, or the pulses' onsets.
typedef struct {
    bool by_onsets;
    double piece_s;  // shorter ones bear more Doppler
    double length_s; // of the excerpt
    float limit;     // in rms: a low one keeps snaps from counting, and a high one lets edges count
} Method;

// An onset is a rise in the logarithm of the power, above this share of the pulse's own.
#define ONSET_FLOOR 0.02

typedef struct {
    Method method;
    Hydrophones hydrophones;
    LIST(Pair) pairs;
    Span band; // in which they share most
} Correlations;

Correlations correlate(Hydrophones hydrophones, const Sea *sea, Span band, Method method);
void correlations_release(Correlations *correlations);

// Drops the pairs that share no sound, sets `hears`, and gives the count of those that do.
unsigned correlations_sift(Correlations *correlations);

static inline float pair_strength(const Pair *pair, long step) {
    return labs(step) <= pair->reach ? pair->strengths[pair->reach + step] : 0;
}

// The ways from a source to a hydrophone that count most, in that order, and their shares: of the
// power, or of an onset.
enum { TAP_LIMIT = 12 };
typedef struct {
    unsigned count;
    double delays_s[TAP_LIMIT], shares[TAP_LIMIT];
} Taps;

typedef struct {
    const Sea *sea;
    Tracer tracer;
    double frequency_hz;
    bool by_onsets;
    Position centre;   // of the hydrophones that hear it
    double aperture_m; // the greatest distance between two of them, over the ground
    double deepest_m;  // that a source may be
} Site;

Site site_create(const Sea *sea, const Correlations *correlations);
Taps site_taps(Site *site, Position source, Position hydrophone);

// Far apart from each other, and the likeliest first.
typedef LIST(Position) Candidates;
Candidates search(Site *site, const Correlations *correlations);

typedef struct {
    Position at;
    double error_m, depth_error_m; // each holds the source nine times in ten, as does the ellipse
    double major_m, minor_m, bearing_deg; // its semi-axes, and the major's direction from north
    double misfit_s;                      // the rms of the arrival times' residuals
    double residuals_s[HYDROPHONE_LIMIT];
} Fix;

// `timing_s` is the likely error in a hydrophone's clock. Fails unless one place explains the
// sound.
bool find_fix(Site *site, const Correlations *correlations, double timing_s, Fix *fix,
              Error *error);

// What to look in.
typedef struct {
    Hydrophones hydrophones;
    Excerpt excerpt;
    Span band;
    double timing_s;
} Inquiry;

typedef struct {
    Fix fix;
    Span band;
    const ActorSpec *friend; // whose place it is, if any
    bool hears[HYDROPHONE_LIMIT];
} Source;

bool locate(const Inquiry *inquiry, const Scenario *scenario, Source *source, Error *error);
