// Tries each way of timing a sound, and looks past the scenario's own senders.
#include "cli/locate/locate.h"

enum { FRIEND_LIMIT = 8, GOOD_ENOUGH_M = 30 };

// The scenario's jammers are never looked at.
static const ActorSpec *find_friend(const Scenario *scenario, const Fix *fix) {
    EACH (actor, scenario->actors)
        if (actor->role != ROLE__JAMMER && actor->role != ROLE__SNIFFER &&
            transect_between(actor->at, fix->at).range_m < fmax(2 * fix->error_m, 15))
            return actor;
    return NULL;
}

// Blanks the lags at which a source there, and its echoes, would be.
static void blank(Site *site, Correlations *correlations, Position at) {
    const long reach = lround(0.05 / LAG_STEP_S);
    const Hydrophone *hydrophones = correlations->hydrophones.items;
    EACH (pair, correlations->pairs) {
        double lag_s = site_taps(site, at, hydrophones[pair->first].at).delays_s[0] -
                       site_taps(site, at, hydrophones[pair->second].at).delays_s[0];
        for (long step = lround(lag_s / LAG_STEP_S) - reach;
             step <= lround(lag_s / LAG_STEP_S) + reach; step++)
            if (labs(step) <= pair->reach)
                pair->strengths[pair->reach + step] = 0;
    }
}

// The strongest source that is not one of the scenario's own senders, or failing that, the
// strongest.
static bool find_source(const Inquiry *inquiry, const Scenario *scenario,
                        Correlations *correlations, Source *source, Error *error) {
    for (int friends = 0; friends <= FRIEND_LIMIT; friends++) {
        if (friends && correlations_sift(correlations) < FEWEST_HYDROPHONES)
            break;
        Site site = site_create(&scenario->sea, correlations);
        Source found = {.band = correlations->band};
        bool is_fixed = find_fix(&site, correlations, inquiry->timing_s, &found.fix, error);
        found.friend = is_fixed ? find_friend(scenario, &found.fix) : NULL;
        for (size_t i = 0; i < correlations->hydrophones.count; i++)
            found.hears[i] = correlations->hydrophones.items[i].hears;
        if (found.friend)
            blank(&site, correlations, found.friend->at);
        tracer_release(&site.tracer);
        if (is_fixed && (!friends || !found.friend))
            *source = found;
        if (!found.friend)
            return is_fixed || friends;
    }
    return true;
}

static bool is_better(const Source *source, const Source *other) {
    return !source->friend != !other->friend ? !source->friend
                                             : source->fix.error_m < 0.7 * other->fix.error_m;
}

// Noise is best timed by its waveform, and a pulsed tone by its onsets. Failing both, it tries the
// edges of brief pauses, and then short pieces for a source that moves. The error is that of the
// first method to hear anything.
static bool try_methods(const Inquiry *inquiry, const Scenario *scenario, Source *source,
                        Error *error) {
    double length_s = inquiry->excerpt.length_s;
    const Method methods[] = {{false, 0.5, length_s, 0.5f},
                              {true, INFINITY, length_s},
                              {false, 0.5, length_s, 6},
                              {false, 0.04, fmin(length_s, 6), 0.5f}};
    bool is_found = false, is_heard = false;
    for (size_t i = 0;
         i < COUNT(methods) && !(i >= 2 && is_found && source->fix.error_m < GOOD_ENOUGH_M); i++) {
        Correlations correlations =
            correlate(inquiry->hydrophones, &scenario->sea, inquiry->band, methods[i]);
        Source found = {0};
        Error unshown = {0};
        bool hears = correlations_sift(&correlations) >= FEWEST_HYDROPHONES;
        if (hears &&
            find_source(inquiry, scenario, &correlations, &found, is_heard ? &unshown : error) &&
            (!is_found || is_better(&found, source))) {
            *source = found;
            is_found = true;
        }
        is_heard |= hears;
        correlations_release(&correlations);
    }
    return is_found ||
           (!is_heard &&
            FAIL(error, STATUS_MISSED,
                 "no position: no source is heard at %d or more hydrophones from %g to %g s. A "
                 "steady tone or a train of fast chirps can be timed only where it starts; --from "
                 "and --for choose the time",
                 FEWEST_HYDROPHONES, inquiry->excerpt.from_s, inquiry->excerpt.from_s + length_s));
}

// One of the scenario's own senders may be so clear that it hides a source in another band.
static void look_beside(const Inquiry *inquiry, const Scenario *scenario, Source *source) {
    const Span sides[] = {{inquiry->band.low_hz, source->band.low_hz},
                          {source->band.high_hz, inquiry->band.high_hz}};
    for (size_t i = 0; i < COUNT(sides) && source->friend; i++) {
        Inquiry narrower = *inquiry;
        narrower.band = sides[i];
        Source other = {0};
        if (span_width(sides[i]) >= LEAST_BAND_HZ &&
            try_methods(&narrower, scenario, &other, &(Error){0}) && !other.friend)
            *source = other;
    }
}

bool locate(const Inquiry *inquiry, const Scenario *scenario, Source *source, Error *error) {
    if (!try_methods(inquiry, scenario, source, error))
        return false;
    look_beside(inquiry, scenario, source);
    return true;
}
