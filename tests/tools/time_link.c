// Prints the CPU seconds that it takes to trace the link between a scenario's first two actors,
// and to work out what a receiver makes of it.
#include "lib/acoustics/response.h"
#include "lib/scenario/scenario.h"
#include "sim/catalogue.h"

#include <stdio.h>
#include <time.h>

enum { REPEATS = 100 };

int main(int argc, char **argv) {
    const ScenarioOptions options = {.catalogue = &catalogue};
    Error error;
    Scenario *scenario = argc == 2 ? scenario_load(argv[1], &options, &error) : NULL;
    if (!scenario) {
        fprintf(stderr, "%s\n", argc == 2 ? error.text : "Usage: time-link SCENARIO");
        return STATUS_BAD_INPUT;
    }
    const Sea *sea = &scenario->sea;
    Position from = scenario->actors.items[0].at, to = scenario->actors.items[1].at;
    Tracer tracer = {0};
    clock_t start = clock();
    for (int i = 0; i < REPEATS; i++) {
        to.x_m += 0.001; // so that the tracer has nothing to remember
        Path path = path_between(&tracer, sea, from, to);
        response_find(sea, &path, (Span){sea->centre_hz - 1000, sea->centre_hz + 1000},
                      &(Response){0});
    }
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / REPEATS);
    tracer_release(&tracer);
    scenario_destroy(scenario);
    return 0;
}
