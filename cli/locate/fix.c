// Refines each candidate at each of many depths. The rays from there give a pattern of peaks for
// each pair, which is slid along the pair's correlation to fit; the slides then move the place, by
// least squares. The region comes from all these trials, each weighed by how well it fits.
#include "cli/locate/locate.h"
#include "lib/signals/arrays.h"

#include <assert.h>

enum { DEPTHS = 20, ROUNDS = 4, SLIDE_STEPS = 40, BLUR_STEPS = 4, DRAWS = 4000 };
// The stated timing error counts for as much as this many measured ones.
enum { PRIOR_WEIGHT = 1 };
// How sharply a better match of the echoes prefers one depth, and one place, to another.
static const double MATCH_POWER = 6;

typedef struct {
    Position at;
    double match;     // the geometric mean, over the pairs, of how much of the pattern is there
    double explained; // the share of the pairs that have a peak where it should be
    double squares;   // of the residuals, in s²
    double spread[3]; // the covariance xx, xy and yy of the place, for residuals of 1 s
    double weight;
    double residuals_s[HYDROPHONE_LIMIT];
} Trial;

typedef LIST(Trial) Trials;

typedef struct {
    double slide_s, match, strength; // the last is the share of the pair's peak that it lies on
} Alignment;

static Alignment align(const Pair *pair, const Taps *first, const Taps *second) {
    enum { HALF = SLIDE_STEPS + BLUR_STEPS };
    double sums[2 * HALF + 1] = {0}, tops[2 * HALF + 1] = {0}, norm = 0;
    for (unsigned a = 0; a < first->count; a++) {
        for (unsigned b = 0; b < second->count; b++) {
            double share = first->shares[a] * second->shares[b];
            double place = (first->delays_s[a] - second->delays_s[b]) / LAG_STEP_S,
                   part = place - floor(place);
            norm += share * share;
            for (long i = 0; i <= 2L * HALF; i++) {
                long step = (long)floor(place) + i - HALF;
                double strength = ((1 - part) * pair_strength(pair, step) +
                                   part * pair_strength(pair, step + 1)) /
                                  pair->peak;
                sums[i] += share * strength;
                tops[i] =
                    fmax(tops[i], share > first->shares[0] * second->shares[0] / 4 ? strength : 0);
            }
        }
    }
    Alignment best = {0, 1e-6};
    for (int i = BLUR_STEPS; i <= 2 * HALF - BLUR_STEPS; i++) {
        double sum = 1e-9, moment = 0, top = 0;
        for (int away = -BLUR_STEPS; away <= BLUR_STEPS; away++) {
            double part = sums[i + away] / (1 + away * away / 3.0);
            sum += part;
            moment += part * away;
            top = fmax(top, tops[i + away]);
        }
        if (sum / sqrt(norm) > best.match)
            best = (Alignment){(i - HALF + moment / sum) * LAG_STEP_S, sum / sqrt(norm), top};
    }
    return best;
}

// Finds how late each hydrophone is, from the pairs' slides, with little heed to those that
// disagree.
static void share_out(const Correlations *correlations, const Alignment *alignments,
                      double *lates_s) {
    for (int round = 0; round < 40; round++) {
        double tolerance_s = fmax(0.03 * pow(0.85, round), 0.002);
        for (unsigned own = 0; own < correlations->hydrophones.count; own++) {
            double sum = 0, total = 1e-9;
            EACH (pair, correlations->pairs) {
                if (pair->first != own && pair->second != own)
                    continue;
                const Alignment *alignment = &alignments[pair - correlations->pairs.items];
                double error_s = alignment->slide_s - lates_s[pair->first] + lates_s[pair->second];
                double weight = sqrt(alignment->match) / (1 + pow(error_s / tolerance_s, 2));
                sum += weight * (pair->first == own ? error_s : -error_s);
                total += weight;
            }
            lates_s[own] += sum / total;
        }
    }
}

// One step of Gauss-Newton in x, y and the time of sending. Gives the distance moved.
static double move(const Site *site, const Correlations *correlations, Trial *trial) {
    Hydrophones all = correlations->hydrophones;
    double slopes[HYDROPHONE_LIMIT][2] = {0}, means[3] = {0}, count = 0,
           *lates_s = trial->residuals_s;
    for (size_t i = 0; i < all.count; i++) {
        if (!all.items[i].hears)
            continue;
        double scale =
            1 / (fmax(distance_m(trial->at, all.items[i].at), 1) * site->sea->sound_speed_mps);
        means[0] += slopes[i][0] = (trial->at.x_m - all.items[i].at.x_m) * scale;
        means[1] += slopes[i][1] = (trial->at.y_m - all.items[i].at.y_m) * scale;
        means[2] += lates_s[i];
        count++;
    }
    // It may be no further off than the search reached, which keeps the sums finite.
    double xx = pow(1e-3 / (3 * site->aperture_m), 2), yy = xx, xy = 0, xt = 0, yt = 0;
    for (size_t i = 0; i < all.count; i++) {
        double x = slopes[i][0] -= means[0] / count, y = slopes[i][1] -= means[1] / count;
        double t = lates_s[i] -= means[2] / count, hears = all.items[i].hears;
        xx += hears * x * x, xy += hears * x * y, yy += hears * y * y;
        xt += hears * x * t, yt += hears * y * t;
    }
    double determinant = xx * yy - xy * xy;
    memcpy(trial->spread, (double[]){yy / determinant, -xy / determinant, xx / determinant},
           sizeof trial->spread);
    double east_m = (yy * xt - xy * yt) / determinant, north_m = (xx * yt - xy * xt) / determinant;
    double moved_m = hypot(east_m, north_m), share = fmin(1, site->aperture_m / 10 / moved_m);
    trial->at.x_m += share * east_m;
    trial->at.y_m += share * north_m;
    trial->squares = 0;
    for (size_t i = 0; i < all.count; i++) {
        lates_s[i] = all.items[i].hears *
                     (lates_s[i] - share * (slopes[i][0] * east_m + slopes[i][1] * north_m));
        trial->squares += lates_s[i] * lates_s[i];
    }
    return moved_m;
}

static Trial try_place(Site *site, const Correlations *correlations, Position start) {
    Alignment *alignments = NEW_ARRAY(Alignment, correlations->pairs.count);
    double count = (double)correlations->pairs.count;
    Trial trial = {start};
    for (int round = 0; round < ROUNDS; round++) {
        Taps taps[HYDROPHONE_LIMIT];
        for (size_t i = 0; i < correlations->hydrophones.count; i++)
            if (correlations->hydrophones.items[i].hears)
                taps[i] = site_taps(site, trial.at, correlations->hydrophones.items[i].at);
        trial = (Trial){trial.at, 1};
        for (size_t i = 0; i < correlations->pairs.count; i++) {
            const Pair *pair = &correlations->pairs.items[i];
            alignments[i] = align(pair, &taps[pair->first], &taps[pair->second]);
            trial.match *= pow(alignments[i].match + 0.02, 1 / count);
            trial.explained += (alignments[i].strength > 0.3) / count;
        }
        share_out(correlations, alignments, trial.residuals_s);
        if (move(site, correlations, &trial) < 1)
            break;
    }
    free(alignments);
    return trial;
}

// ---- The region ----

// The variance of an arrival time is unknown, so each trial gives Student's t in place of a normal.
typedef struct {
    double prior_s2; // as a sum of squares
    int freedom;
} Scale;

typedef struct {
    double east_m, north_m, down_m;
} Offset;

static Offset draw(const Trial *trial, Scale scale, double depth_step_m, Random *random) {
    double chi_squared = 0;
    for (int i = 0; i < scale.freedom; i++)
        chi_squared += pow(random_normal(random), 2);
    double deviation_s = sqrt((trial->squares + scale.prior_s2) / chi_squared);
    double a = sqrt(trial->spread[0]), b = trial->spread[1] / a,
           c = sqrt(fmax(trial->spread[2] - b * b, 0));
    double u = deviation_s * random_normal(random), v = deviation_s * random_normal(random);
    return (Offset){a * u, b * u + c * v, depth_step_m * random_between(random, -0.5, 0.5)};
}

// The ellipse has the shape of the nearer nine tenths of the draws, and holds nine tenths of them
// all.
static void measure_region(const Offset *offsets, Fix *fix) {
    float *sizes = NEW_ARRAY(float, DRAWS);
    for (int i = 0; i < DRAWS; i++)
        sizes[i] = (float)fabs(offsets[i].down_m);
    fix->depth_error_m = array_quantile(sizes, DRAWS, 0.9);
    for (int i = 0; i < DRAWS; i++)
        sizes[i] = (float)hypot(offsets[i].east_m, offsets[i].north_m);
    fix->error_m = array_quantile(sizes, DRAWS, 0.9);
    double xx = 0, xy = 0, yy = 0;
    for (const Offset *each = offsets; each < offsets + DRAWS; each++) {
        double is_near = hypot(each->east_m, each->north_m) <= fix->error_m;
        xx += is_near * each->east_m * each->east_m;
        xy += is_near * each->east_m * each->north_m;
        yy += is_near * each->north_m * each->north_m;
    }
    double angle = atan2(2 * xy, xx - yy) / 2, apart = hypot(xx - yy, 2 * xy);
    double flatness = sqrt(fmax(xx + yy - apart, 1e-9) / (xx + yy + apart));
    for (int i = 0; i < DRAWS; i++)
        sizes[i] = (float)hypot(offsets[i].east_m * cos(angle) + offsets[i].north_m * sin(angle),
                                (offsets[i].north_m * cos(angle) - offsets[i].east_m * sin(angle)) /
                                    flatness);
    fix->major_m = array_quantile(sizes, DRAWS, 0.9);
    fix->minor_m = flatness * fix->major_m;
    fix->bearing_deg = 90 - angle * 180 / M_PI;
    free(sizes);
}

static Fix conclude(const Site *site, Trials trials, const Trial *best, Scale scale) {
    Fix fix = {best->at};
    memcpy(fix.residuals_s, best->residuals_s, sizeof fix.residuals_s);
    double *weights = NEW_ARRAY(double, trials.count), total = 0;
    for (size_t i = 0; i < trials.count; i++) {
        const Trial *trial = &trials.items[i];
        weights[i] = trial->weight / best->weight;
        if (transect_between(trial->at, best->at).range_m < 50)
            fix.at =
                position_between(fix.at, trial->at, weights[i] / (total += weights[i] + 1e-300));
    }
    Random random = random_from_number(1, "region", 0);
    Offset *offsets = NEW_ARRAY(Offset, DRAWS);
    for (Offset *each = offsets; each < offsets + DRAWS; each++) {
        const Trial *trial = &trials.items[random_weighted(&random, weights, trials.count)];
        *each = draw(trial, scale, site->deepest_m / DEPTHS, &random);
        each->east_m += trial->at.x_m - fix.at.x_m;
        each->north_m += trial->at.y_m - fix.at.y_m;
        each->down_m += trial->at.depth_m - fix.at.depth_m;
    }
    measure_region(offsets, &fix);
    free(offsets);
    free(weights);
    return fix;
}

// Candidates often end at one place, which must not count twice.
static void add_trial(Trials *trials, Trial trial) {
    EACH (known, *trials) {
        if (distance_m(known->at, trial.at) < 5 && known->at.depth_m == trial.at.depth_m) {
            *known = trial.weight > known->weight ? trial : *known;
            return;
        }
    }
    *APPEND(*trials) = trial;
}

static bool check_fix(const Site *site, const Trial *best, const Fix *fix, double timing_s,
                      Error *error) {
    if (best->explained < 0.7 || fix->misfit_s > 3 * timing_s + 0.005)
        return FAIL(
            error, STATUS_MISSED,
            "no position: the hydrophones share a sound, but no one place explains when they hear "
            "it. Check their positions, and that the recordings began together. --band can pick "
            "one of several sources, and fast chirps can be timed only where they start");
    if (fix->error_m > fmax(site->aperture_m / 16, 5))
        return FAIL(error, STATUS_MISSED,
                    "no position: this layout cannot fix the source, since places %.0f m apart fit "
                    "about equally. Spread the hydrophones round it, and not along one line",
                    fix->error_m);
    return true;
}

bool find_fix(Site *site, const Correlations *correlations, double timing_s, Fix *fix,
              Error *error) {
    if (site->aperture_m < 1)
        return FAIL(error, STATUS_MISSED,
                    "no position: this layout cannot fix the source, since the hydrophones lie one "
                    "above another");
    int hearing = 0;
    EACH (hydrophone, correlations->hydrophones)
        hearing += hydrophone->hears;
    // No profile is known to better than about 1.5 m/s.
    double prior_s = hypot(timing_s, 1e-3 * site->aperture_m / 4 / site->sea->sound_speed_mps);
    Scale scale = {PRIOR_WEIGHT * prior_s * prior_s, (int)fmax(hearing - 4 + PRIOR_WEIGHT, 2)};
    Candidates candidates = search(site, correlations);
    Trials trials = {0};
    EACH (candidate, candidates) {
        for (int depth = 0; depth < DEPTHS; depth++) {
            candidate->depth_m = site->deepest_m * (depth + 0.5) / DEPTHS;
            Trial trial = try_place(site, correlations, *candidate);
            trial.weight = pow(trial.match, MATCH_POWER) *
                           pow(1 + trial.squares / scale.prior_s2, -scale.freedom / 2.0);
            add_trial(&trials, trial);
        }
    }
    assert(trials.count); // the search always gives its best place
    const Trial *best = trials.items;
    EACH (trial, trials)
        best = trial->weight > best->weight ? trial : best;
    *fix = conclude(site, trials, best, scale);
    fix->misfit_s = sqrt(best->squares / hearing);
    bool is_fixed = check_fix(site, best, fix, timing_s, error);
    free(trials.items);
    free(candidates.items);
    return is_fixed;
}
