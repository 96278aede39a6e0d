#include "cli/report/trial.h"

#include "cli/report/trial_logs.h"
#include "lib/core/json.h"
#include "lib/report/page.h"
#include "sim/catalogue.h"
#include "sim/sim.h"

// `links` names entries, so the members of one with a `count` are left out.
static void write_links(FILE *file, const void *summary) {
    size_t index;
    json_t *link;
    fputs("# As measured in a trial, with its jamming and collisions.\nlinks:\n", file);
    json_array_foreach (json_object_get(summary, "links"), index, link) {
        const char *from = text_at(link, "from"), *to = text_at(link, "to");
        double delay_s = number_at(link, "delay_s");
        if (strchr(from, '.') || strchr(to, '.'))
            continue;
        fprintf(file, "  - {from: \"%s\", to: \"%s\", frame_loss: %.4f", from, to,
                number_at(link, "frame_loss"));
        fprintf(file, delay_s >= 0.001 ? ", delay: %.3f s}\n" : "}\n", delay_s);
    }
}

static void print_network(const char *title, const json_t *network) {
    const json_t *ratio = json_object_get(network, "delivery_ratio"),
                 *delay = json_object_get(network, "delay_s");
    printf("%-10s %.0f of %.0f packets delivered", title, number_at(network, "delivered"),
           number_at(network, "offered"));
    printf(json_is_number(ratio) && json_is_number(delay)
               ? ": a ratio of %.3f, and a mean delay of %.3g s\n"
               : "\n",
           json_number_value(ratio), json_number_value(delay));
}

// A scenario with ports has no traffic of its own to simulate.
static void add_simulated(const Scenario *scenario, json_t *summary) {
    json_t *simulated = NULL;
    Error error;
    if (!scenario->endless && !scenario->programs.count && sim_can_play(scenario, &error) &&
        sim_run(scenario, &(RunOptions){.quiet = true}, &simulated, &error)) {
        json_object_set(summary, "simulated", json_object_get(simulated, "network"));
        print_network("Simulated:", json_object_get(simulated, "network"));
    }
    json_decref(simulated);
}

bool trial_report(Names folders, Error *error) {
    const char *first = folders.items[0];
    char *path = text_format("%s/scenario.yaml", first);
    Scenario *scenario = catalogue_load(path, (Names){0}, error);
    json_t *summary = scenario ? trial_logs_join(scenario, folders, error) : NULL;
    bool done = summary;
    if (done) {
        print_network("Measured:", json_object_get(summary, "network"));
        add_simulated(scenario, summary);
    }
    done = done && output_write(first, "trial.json", json_write_indented, summary, error) &&
           output_write(first, "links.yaml", write_links, summary, error) &&
           page_write(first, (const char *[]){"trial.js", NULL}, summary, error);
    if (done)
        printf("Wrote trial.json, links.yaml and report.html in %s\n", first);
    json_decref(summary);
    scenario_destroy(scenario);
    free(path);
    return done;
}
