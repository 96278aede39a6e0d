// What a search leaves: the worst jammer as a scenario, its figures, and a page.
#include "channel-emu/metrics/metrics.h"
#include "lib/actor/codec.h"
#include "lib/core/json.h"
#include "lib/report/page.h"
#include "sim/attack/search.h"
#include "sim/catalogue.h"

// So that the scenario fails as a test until the network withstands its jammer.
static void expect_half(Scenario *scenario, const char *metric, double baseline) {
    EACH (expectation, scenario->expectations)
        if (strcmp(expectation->metric, metric) == 0)
            return;
    Tree *root = scenario->resolved, *item = tree_create(TREE_MAP, NULL, root, &scenario->memory);
    if (!tree_get(root, "expect"))
        tree_put(root, "expect", tree_create(TREE_LIST, NULL, root, &scenario->memory));
    tree_put_text(item, &scenario->memory, "metric", metric);
    tree_put_text(item, &scenario->memory, "min",
                  arena_format(&scenario->memory, "%.4g", baseline / 2));
    tree_append(tree_get(root, "expect"), NULL, item);
}

static bool save_worst(Search *search, const char *jammer, double baseline, Error *error) {
    const Attack *attack = search->attack;
    Names settings = {ARENA_ARRAY(&search->memory, const char *, attack->settings.count + 2)};
    EACH (setting, attack->settings)
        settings.items[settings.count++] = *setting;
    settings.items[settings.count++] =
        arena_format(&search->memory, "seed=%s", seed_text(search->scenario->seed).digits);
    settings.items[settings.count++] = arena_format(&search->memory, ATTACKER "=%s", jammer);
    Scenario *scenario = catalogue_load(attack->scenario, settings, error);
    if (!scenario)
        return false;
    expect_half(scenario, attack->spec.metric, baseline);
    bool saved = scenario_save_as(scenario, attack->folder, "worst.yaml", error);
    scenario_destroy(scenario);
    return saved;
}

static json_t *place_json(Position at) {
    return json_pack("[fff]", at.x_m, at.y_m, at.depth_m);
}

static json_t *mean_json(const Mean *mean) {
    return json_pack("{so so}", "mean", number_or_null(mean_value(mean)), "ci95",
                     number_or_null(mean_margin(mean)));
}

static bool write_page(Search *search, json_t *findings, Error *error) {
    json_t *actors = json_array(), *tried = json_array();
    EACH (actor, search->scenario->actors)
        if (actor->role == ROLE__NODE || actor->role == ROLE__MODEM)
            json_array_append_new(actors, json_pack("{ss ss so s[]}", "name", actor->name, "role",
                                                    role_name(actor->role), "at",
                                                    place_json(actor->at), "waypoints"));
    EACH (candidate, search->tried)
        json_array_append_new(tried, json_pack("{so sf so ss}", "at", place_json(candidate->at),
                                               "budget_db", candidate->budget_db, "value",
                                               number_or_null(candidate->value), "jammer",
                                               candidate_text(search, candidate)));
    json_t *data =
        json_pack("{sO ss sf so so}", "findings", findings, "title", search->scenario->title,
                  "baseline", search->baseline, "actors", actors, "tried", tried);
    bool written =
        page_write(search->attack->folder,
                   (const char *[]){"words.js", "map.js", "attack.js", NULL}, data, error);
    json_decref(data);
    return written;
}

json_t *findings_write(Search *search, const Candidate *worst, const Mean fresh[2], Error *error) {
    const AttackSpec *spec = &search->attack->spec;
    const char *jammer = candidate_text(search, worst);
    json_t *findings = json_pack(
        "{ss ss sf sf sf sI ss so so so so si}", "version", SEAJAM_VERSION, "metric", spec->metric,
        "budget_db", worst->budget_db, "energy_j", budget_energy_j(search, worst->budget_db),
        "standoff_m", spec->standoff_m, "runs", (json_int_t)search->runs, "jammer", jammer, "at",
        place_json(worst->at), "without", mean_json(&fresh[0]), "with", mean_json(&fresh[1]),
        "first_fresh_seed", seed_to_json(seed_plus(search->scenario->seed, 1 + CHOOSING_SEEDS)),
        "fresh_seeds", FRESH_SEEDS);
    if (save_worst(search, jammer, search->baseline, error) &&
        output_write(search->attack->folder, "attack.json", json_write_indented, findings, error) &&
        write_page(search, findings, error))
        return findings;
    json_decref(findings);
    return NULL;
}
