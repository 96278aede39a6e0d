#include "modem/nm3/impulse.h"

#include "modem/nm3/mode.h"

#include <complex.h>
#include <endian.h>
#include <math.h>

// The public driver's example puts the first arrival a tenth of the way in. Its peak magnitude
// does not fit a signed value, so a complex response has half of it.
enum { VALUES = 1000, RATE_HZ = 16000, PEAK = 50000 };

static double complex response_at(const Measurement *measured, double lag_s) {
    double complex sum = 0;
    for (size_t i = 0; i < measured->n_paths; i++) {
        const MeasuredPath *path = measured->paths[i];
        double x = M_PI * span_width(nm3_mode.span) * (lag_s - path->lag_s);
        sum += path->amplitude * cexp(I * path->phase) * (x ? sin(x) / x : 1);
    }
    return sum;
}

void nm3_add_impulse_response(HostLine *line, const Measurement *measured, bool is_complex) {
    int count = is_complex ? VALUES / 2 : VALUES, first_arrival = count / 10;
    double complex samples[VALUES];
    double peak = 1e-30;
    for (int i = 0; i < count; i++) {
        samples[i] = response_at(measured, (double)(i - first_arrival) / RATE_HZ);
        peak = fmax(peak, cabs(samples[i]));
    }
    line_format(line, "L%05d", VALUES);
    for (int i = 0; i < VALUES; i++) {
        double value = !is_complex ? cabs(samples[i])
                       : i % 2     ? cimag(samples[i / 2]) / 2
                                   : creal(samples[i / 2]) / 2;
        line_append(line, &(uint16_t){htole16((uint16_t)lround(PEAK * value / peak))}, 2);
    }
}
