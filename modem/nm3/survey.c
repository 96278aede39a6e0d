#include "modem/nm3/survey.h"

#include "modem/nm3/mode.h"

#include <endian.h>

enum { BINS = 257, NOISE_MOST_COUNTS = 999999 };
static const double bin_hz = 312.5;
static const double count_db = 40; // one count is 100 µPa; the real scale is not published

// Of Gaussian noise, over its rms. A second of the band has about one sample past four deviations.
static const double peak_to_peak = 8, mean_magnitude = M_2_SQRTPI / M_SQRT2;

int64_t survey_begin(Actor *actor, char letter, int64_t start_ns) {
    if (letter == 'N') {
        actor_sense(actor, nm3_mode.span, start_ns, SECOND_NS)->measure = true;
        return start_ns + SECOND_NS;
    }
    for (int bin = 0; bin < BINS; bin++) {
        Span span = {fmax(1, (bin - 0.5) * bin_hz), (bin + 0.5) * bin_hz};
        actor_sense(actor, span, start_ns, 2 * SECOND_NS)->measure = true;
    }
    return start_ns + 2 * SECOND_NS;
}

static int counts(const Reading *reading, double factor, int most) {
    return (int)lround(fmin(factor * sqrt(from_db(reading->level_db - count_db)), most));
}

void survey_report(const Wake *wake, HostLines *lines) {
    if (wake->n_readings == 1) {
        const Reading *noise = wake->readings[0];
        lines_format(lines, "#NR%06dP%06dM%06d", counts(noise, 1, NOISE_MOST_COUNTS),
                     counts(noise, peak_to_peak, NOISE_MOST_COUNTS),
                     counts(noise, mean_magnitude, NOISE_MOST_COUNTS));
    } else if (wake->n_readings == BINS) {
        uint16_t bins[BINS];
        for (int bin = 0; bin < BINS; bin++)
            bins[bin] = htole16(counts(wake->readings[bin], 1, UINT16_MAX));
        HostLine line = {0};
        line_format(&line, "#S%05d", BINS);
        line_append(&line, bins, sizeof bins);
        lines_add(lines, &line);
    }
}
