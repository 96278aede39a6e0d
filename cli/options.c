#include "cli/options.h"

#include <math.h>
#include <strings.h>

double option_quantity(struct argp_state *state, const char *option, const char *text, Unit unit,
                       double least, double most) {
    double value = 0;
    Error error;
    if (!quantity_read(&(Tree){TREE_TEXT, .text = text, .origin = option}, unit, least, most,
                       &value, &error))
        argp_error(state, "%s", error.text);
    return value;
}

// Moves `*text` past a number and its unit, if it has one. Gives NaN if there is no number.
static double read_frequency_hz(const char **text) {
    static const struct {
        const char *name;
        double hz;
    } units[] = {{"Hz", 1}, {"kHz", 1e3}, {"k", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}, {"", 1}};
    char *end;
    double number = strtod(*text, &end);
    if (end == *text || !isfinite(number))
        return NAN;
    end += strspn(end, " ");
    size_t unit = 0;
    while (strncasecmp(end, units[unit].name, strlen(units[unit].name)) != 0)
        unit++;
    *text = end + strlen(units[unit].name);
    return number * units[unit].hz;
}

Span option_band(struct argp_state *state, const char *text) {
    const char *rest = text;
    Span band = {read_frequency_hz(&rest), NAN};
    if (*rest == ':') {
        rest++;
        band.high_hz = read_frequency_hz(&rest);
    }
    if (*rest || !(band.low_hz < band.high_hz))
        argp_error(state, "--band takes LOW:HIGH in Hz, the lower first, not `%s`", text);
    return band;
}

double option_rate(struct argp_state *state, const char *text) {
    const char *rest = text;
    double rate_hz = read_frequency_hz(&rest);
    if (*rest || !(rate_hz > 0))
        argp_error(state, "--rate takes a sample rate in Hz, not `%s`", text);
    return rate_hz;
}
