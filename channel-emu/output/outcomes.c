#include "channel-emu/output/outcomes.h"

#include "channel-emu/metrics/metrics.h"

bool status_is_expected(const Scenario *scenario, const ProgramSpec *program) {
    char *metric = text_format("programs.%s.status", program->name);
    bool expected = false;
    EACH (expectation, scenario->expectations)
        expected |= strcmp(expectation->metric, metric) == 0;
    free(metric);
    return expected;
}

void outcomes_add(json_t *summary, const Scenario *scenario, json_t *outcomes) {
    json_object_update(json_object_get(summary, "programs"), outcomes);
    for (size_t i = 0; i < scenario->expectations.count; i++) {
        const Expectation *expectation = &scenario->expectations.items[i];
        json_t *result = json_array_get(json_object_get(summary, "expectations"), i);
        json_t *status = metric_at(summary, expectation->metric);
        if (strncmp(expectation->metric, "programs.", strlen("programs.")) != 0 ||
            !json_is_number(status))
            continue;
        json_object_set(result, "value", status);
        json_object_set_new(
            result, "met", json_boolean(expectation_holds(expectation, json_number_value(status))));
    }
}
