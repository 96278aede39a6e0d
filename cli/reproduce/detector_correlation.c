// The detection paper's figures 3 and 4: one window's spectral correlation, and its α-profile.
#include "cli/reproduce/detector.h"
#include "lib/core/memory.h"
#include "lib/detection/correlation.h"
#include "lib/signals/reference.h"

#include <math.h>

enum { ROWS = 32, COLUMNS = 240, SAMPLE_RATE_KHZ = 48, SNR_DB = 10 };

static void take_surface(float *surface) {
    Random random = random_from_number(1, "spectral correlation", 0);
    Window *window = window_create(PAPER_SUBBANDS);
    reference_render(window, paper_layouts[0], SNR_DB, &random);
    Correlation *correlation = correlation_create(PAPER_SUBBANDS);
    correlation_load(correlation, window->samples);
    correlation_surface(correlation, ROWS, COLUMNS, surface);
    correlation_destroy(correlation);
    window_destroy(window);
}

// Each signal's feature is expected at twice its carrier, the centre of its sub-band.
static json_t *feature_mark(unsigned subband, const char *label) {
    return json_pack("{sf ss sb}", "x", (subband + 0.5) * SAMPLE_RATE_KHZ / PAPER_SUBBANDS, "label",
                     label, "brief", true);
}

static json_t *feature_marks(void) {
    Layout layout = paper_layouts[0];
    return json_pack("[ooo]", feature_mark(layout.bpsk, "BPSK"),
                     feature_mark(layout.jammer, "tone"), feature_mark(layout.qpsk, "QPSK"));
}

void detector_draw_correlation(Study *study) {
    float(*surface)[COLUMNS] = allocate(ROWS, sizeof *surface);
    take_surface(surface[0]);
    study_section(study, "Figures 3 and 4: spectral correlation",
                  "One window at 10 dB, with BPSK at 2.4 kHz, a tone at 12 kHz and QPSK at 21.6 "
                  "kHz. The names stand at twice each carrier, where BPSK and a tone have a "
                  "feature and QPSK has none. The other patches come from pairs of signals.");
    const char *alpha = "cyclic frequency α (kHz)";
    json_t *picture = study_chart(study, "surface", "half", "3. The spectral correlation function",
                                  alpha, "frequency f (kHz)");
    json_t *profile = study_chart(study, "curve", "half", "4. The α-profile", alpha,
                                  "greatest magnitude (unit-power input)");
    json_t *series = chart_add_series(profile, "α-profile"), *rows = json_array();
    for (int row = 0; row < ROWS; row++) {
        json_t *cells = json_array();
        for (int column = 0; column < COLUMNS; column++)
            json_array_append_new(cells, json_real(round(1e4 * surface[row][column]) / 1e4));
        json_array_append_new(rows, cells);
    }
    for (int column = 1; column < COLUMNS; column++) { // column 0 holds α = 0
        float most = 0;
        for (int row = 0; row < ROWS; row++)
            most = fmaxf(most, surface[row][column]);
        series_add(series, (column + 0.5) * SAMPLE_RATE_KHZ / COLUMNS, most, NAN);
    }
    json_object_set_new(picture, "cells", rows);
    json_object_set_new(picture, "marks", feature_marks());
    json_object_set_new(profile, "marks", feature_marks());
    chart_bound(picture, "x", 0, SAMPLE_RATE_KHZ);
    chart_bound(picture, "y", 0, SAMPLE_RATE_KHZ / 2.0);
    chart_make_logarithmic(profile, "y");
    chart_bound(profile, "x", 0, SAMPLE_RATE_KHZ);
    free(surface);
}
