// The reader of a modem's measured `errors`. A curve that is accepted must give chances.
#include "lib/scenario/reading/reading.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = NEW_ARRAY(char, size + 1);
    Arena arena = {0};
    DeliveryCurve curve;
    if (curve_parse(memcpy(text, bytes, size), &curve, &arena, &(Error){0})) {
        EACH (point, curve) {
            double delivery = curve_delivery(curve, from_db(point->sinr_db + 0.01));
            if (!(delivery >= -1e-9 && delivery <= 1 + 1e-9 && curve_least_sinr(curve) > 0))
                abort();
        }
    }
    arena_release(&arena);
    free(text);
    return 0;
}
