#include "sim/attack/search.h"

#include "lib/report/output.h"
#include "sim/catalogue.h"
#include "sim/sweep/means.h"

enum { VICTIMS = 4, PARENTS = 5, FINALISTS = 4, LEAST_ROUND = 8 };

// ---- A round ----

typedef struct {
    Journals journals;
    Means *means;
} Round;

static void round_release(Round *round) {
    journals_release(&round->journals);
    if (round->means)
        means_release(round->means);
    free(round->means);
}

static Mean mean_in(const Round *round, size_t setting, const char *path) {
    const Design *design = &round->journals.design;
    ssize_t metric = design_metric(design, path);
    return metric < 0 ? (Mean){0} : means_of(round->means, setting)[metric];
}

static double value_in(const Round *round, size_t setting, const char *path) {
    Mean mean = mean_in(round, setting, path);
    return mean_value(&mean);
}

static bool add_jammer(Search *search, Design *design, const char *text, Error *error) {
    const char **setting = ARENA_ARRAY(&search->memory, const char *, 1);
    *setting = arena_format(&search->memory, ATTACKER "=%s", text);
    return design_add_value(design,
                            arena_format(&search->memory, "%zu: %s", design_settings(design), text),
                            (Names){setting, 1}, error);
}

// With `has_baseline`, the first setting has no jammer. The round must be released either way.
static bool round_play(Search *search, Candidates candidates, bool has_baseline, int first_seed,
                       int seeds, Round *round, Error *error) {
    const Attack *attack = search->attack;
    Names common = {ARENA_ARRAY(&search->memory, const char *, attack->settings.count + 1)};
    EACH (setting, attack->settings)
        common.items[common.count++] = *setting;
    common.items[common.count++] =
        arena_format(&search->memory, "seed=%s",
                     seed_text(seed_plus(search->scenario->seed, first_seed)).digits);
    Sweep sweep = {
        {.seeds = seeds},
        {&sweep.design, attack->scenario, common, true},
        arena_format(&search->memory, "%s/rounds/%02u", attack->folder, search->rounds++),
        {0, 1}};
    const ActorSpec *any = search->scenario->actors.items;
    bool done =
        design_add_axis(&sweep.design, ATTACKER, error) &&
        (!has_baseline ||
         add_jammer(search, &sweep.design,
                    arena_format(&search->memory, "{at: [%.17g, %.17g, %.17g], strategy: none}",
                                 any->at.x_m, any->at.y_m, any->at.depth_m),
                    error));
    EACH (candidate, candidates)
        done = done && add_jammer(search, &sweep.design, candidate_text(search, candidate), error);
    search->runs += (int64_t)design_runs(&sweep.design);
    done = done && attack->play(attack->context, &sweep, error) &&
           sweep_conclude(&sweep, NULL, error) &&
           journals_add_folder(&round->journals, sweep.folder, error);
    round->means = duplicate(&(Means){&round->journals}, sizeof(Means));
    sweep_release(&sweep);
    return done;
}

// ---- Where to begin ----

// A destination comes first, then those that receive most, and then those that only await Acks.
static double promise(Search *search, const Round *round, const ActorSpec *actor) {
    const char *entry =
        arena_format(&search->memory, "%s.%s", role_section(actor->role), actor->entry);
    double frames = value_in(round, 0, arena_format(&search->memory, "%s.received", entry)) +
                    value_in(round, 0, arena_format(&search->memory, "%s.sent", entry)) / 2;
    bool is_node = actor->role == ROLE__NODE;
    return frames * (is_node && actor->node.is_destination ? 4 : 1) /
           (double)(is_node ? actor->node.count : 1);
}

static void choose_victims(Search *search, const Round *round) {
    const ActorSpec *actors = search->scenario->actors.items;
    double *promises = ARENA_ARRAY(&search->memory, double, search->scenario->actors.count);
    for (size_t i = 0; i < search->scenario->actors.count; i++)
        promises[i] = actors[i].role == ROLE__NODE || actors[i].role == ROLE__MODEM
                          ? promise(search, round, &actors[i])
                          : 0;
    while (search->victims.count < VICTIMS) {
        size_t best = 0;
        for (size_t i = 0; i < search->scenario->actors.count; i++)
            best = promises[i] > promises[best] ? i : best;
        if (!(promises[best] > 0))
            return;
        *APPEND(search->victims) = &actors[best];
        promises[best] = 0;
    }
}

static bool survey(Search *search, Error *error) {
    const char *metric = search->attack->spec.metric;
    Round round = {0};
    bool done = round_play(search, (Candidates){0}, true, 0, 1, &round, error);
    if (done) {
        search->baseline = value_in(&round, 0, metric);
        choose_victims(search, &round);
    }
    done =
        done &&
        (design_metric(&round.journals.design, metric) >= 0 ||
         FAIL(error, STATUS_BAD_INPUT,
              "the summary has no metric `%.200s`; try network.delivery_ratio", metric)) &&
        ((search->baseline > 0 && search->victims.count) ||
         FAIL(
             error, STATUS_BAD_INPUT,
             "with no attacker, nothing is sent or %s is not above 0, so there is nothing to lower",
             metric));
    round_release(&round);
    return done;
}

// ---- At one budget ----

static int worse_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return (a->score > b->score) - (a->score < b->score);
}

// Repeats hide losses from most metrics, so the frames that it destroys break ties.
static bool judge(Search *search, Candidates candidates, int first_seed, int seeds, Error *error) {
    const double tie_break = 0.05;
    Round round = {0};
    bool done = round_play(search, candidates, false, first_seed, seeds, &round, error);
    for (size_t i = 0; done && i < candidates.count; i++) {
        Candidate *candidate = &candidates.items[i];
        double destroyed = value_in(&round, i, ATTACKER ".frames_destroyed");
        candidate->value = value_in(&round, i, search->attack->spec.metric);
        candidate->spent = value_in(&round, i, ATTACKER ".energy_j") /
                           budget_energy_j(search, candidate->budget_db);
        candidate->score =
            fmin(candidate->value / search->baseline, 1e9) -
            tie_break * destroyed / (1 + fmax(destroyed, value_in(&round, i, "transmissions")));
    }
    round_release(&round);
    qsort(candidates.items, candidates.count, sizeof(Candidate), worse_first);
    return done;
}

// The first few are the likeliest parents.
static bool propose(Search *search, Candidates parents, size_t n, Candidate *candidate) {
    if (!parents.count)
        return candidate_opening(search, n, candidate);
    double draw = random_uniform(&search->random);
    *candidate =
        parents.items[(size_t)(draw * draw * (double)earlier((int64_t)parents.count, PARENTS))];
    return candidate_mutate(search, candidate);
}

static bool breed(Search *search, Candidates *pool, Candidates kept, size_t size, Error *error) {
    Candidates round = {0};
    bool done = true;
    EACH (candidate, kept)
        *APPEND(round) = *candidate;
    for (size_t n = 0; done && round.count < size; n++)
        done = propose(search, *pool, n, APPEND(round)) ||
               FAIL(error, STATUS_BAD_INPUT, "no place in the water is %g m from every node",
                    search->standoff.range_m);
    EACH (candidate, round)
        candidate->budget_db = search->budget_db;
    done = done && judge(search, round, 0, 1, error);
    EACH (candidate, round)
        *APPEND(*pool) = *APPEND(search->tried) = *candidate;
    free(round.items);
    qsort(pool->items, pool->count, sizeof(Candidate), worse_first);
    if (done && search->attack->out) {
        fprintf(search->attack->out, "  %4ld runs, %.1f dB: the worst so far leaves %.4g of %.4g\n",
                (long)search->runs, search->budget_db, pool->items->value, search->baseline);
        fflush(search->attack->out);
    }
    return done;
}

// `finalists` has those of the budget before, if any, and is given this one's, the worst first. It
// stops early once they all leave no more than `enough`.
static bool search_budget(Search *search, int64_t runs, double enough, Candidates *finalists,
                          Error *error) {
    Candidates pool = {0};
    int64_t last = search->runs + runs - (int64_t)FINALISTS * CHOOSING_SEEDS;
    bool done = breed(search, &pool, *finalists,
                      later(FINALISTS, runs / (finalists->count ? 2 : 4)), error);
    while (done && search->runs < last && !(pool.items[FINALISTS - 1].value <= enough))
        done = breed(search, &pool, (Candidates){0},
                     earlier(last - search->runs, later(LEAST_ROUND, runs / 12)), error);
    free(finalists->items);
    *finalists = (Candidates){pool.items, FINALISTS};
    return done && judge(search, *finalists, 1, CHOOSING_SEEDS, error);
}

// ---- The least budget that halves the metric ----

static bool find_least_budget(Search *search, Candidate *worst, Error *error) {
    const double stride_db = 16, resolution_db = 1, least_db = 60, most_db = 240;
    double spared_db = NAN, halved_db = NAN;
    int64_t runs = search->attack->spec.runs;
    search->budget_db =
        fmin(fmax(round(search->victims.items[0]->level_db) - stride_db, least_db), most_db);
    Candidates finalists = {0};
    bool done = true;
    for (int step = 0; done && !(halved_db - spared_db <= resolution_db); step++) {
        done = (search->budget_db >= least_db && search->budget_db <= most_db) ||
               FAIL(error, STATUS_FAILED, "%s budget from %g to %g dB halves it",
                    isnan(halved_db) ? "no" : "every", least_db, most_db);
        done = done && search_budget(search, step ? later(runs / 2, ATTACK_LEAST_RUNS) : runs,
                                     search->baseline / 3, &finalists, error);
        bool halves = done && finalists.items->value <= search->baseline / 2;
        *(halves ? &halved_db : &spared_db) = search->budget_db;
        *worst = halves ? *finalists.items : *worst;
        search->budget_db = isnan(halved_db + spared_db)
                                ? search->budget_db + (halves ? -stride_db : stride_db)
                                : (halved_db + spared_db) / 2;
    }
    free(finalists.items);
    return done;
}

// ---- All of it ----

static bool find_worst(Search *search, Candidate *worst, Error *error) {
    const AttackSpec *spec = &search->attack->spec;
    if (isnan(spec->budget_db))
        return find_least_budget(search, worst, error);
    Candidates finalists = {0};
    search->budget_db = spec->budget_db;
    bool done =
        search_budget(search, spec->runs - search->runs, search->baseline / 100, &finalists, error);
    *worst = done ? *finalists.items : *worst;
    free(finalists.items);
    return done;
}

static json_t *conclude(Search *search, Candidate *worst, Error *error) {
    const char *metric = search->attack->spec.metric;
    Round round = {0};
    json_t *findings = NULL;
    int64_t runs = search->runs;
    if (round_play(search, (Candidates){worst, 1}, true, 1 + CHOOSING_SEEDS, FRESH_SEEDS, &round,
                   error)) {
        search->runs = runs;
        findings = findings_write(
            search, worst, (Mean[]){mean_in(&round, 0, metric), mean_in(&round, 1, metric)}, error);
    }
    round_release(&round);
    return findings;
}

// Drawn places move with the seed, and the jammer keeps clear of them all.
static bool mark_out(Search *search, Error *error) {
    Scenario *scenario = search->scenario;
    Seed first = scenario->seed;
    const AttackSpec *spec = &search->attack->spec;
    if (spec->runs < ATTACK_LEAST_RUNS || spec->runs > ATTACK_RUN_LIMIT || !(spec->standoff_m >= 1))
        return FAIL(error, STATUS_BAD_INPUT,
                    "it takes from %d to %d runs, and a stand-off of 1 m or more",
                    ATTACK_LEAST_RUNS, ATTACK_RUN_LIMIT);
    if (scenario->endless)
        return FAIL(error, STATUS_BAD_INPUT,
                    "a budget is spent over the run, so give that a `duration`");
    for (int i = ALL_SEEDS; i-- > 0;) {
        if (!scenario_reseed(scenario, seed_plus(first, i), error))
            return false;
        standoff_add(&search->standoff, scenario);
    }
    search->standoff.sea = &scenario->sea;
    search->random = random_from_seed(first, "attack", 0);
    return true;
}

json_t *attack_run(const Attack *attack, Error *error) {
    Search search = {attack,
                     catalogue_load(attack->scenario, attack->settings, error),
                     {.range_m = attack->spec.standoff_m}};
    Candidate worst = {0};
    json_t *findings =
        search.scenario && mark_out(&search, error) &&
                output_prepare_folder(attack->folder, error) &&
                output_is_clear(attack->folder,
                                (const char *[]){"summary.json", "results.csv", NULL}, error) &&
                survey(&search, error) && find_worst(&search, &worst, error)
            ? conclude(&search, &worst, error)
            : NULL;
    scenario_destroy(search.scenario);
    free(search.standoff.stretches.items);
    free(search.victims.items);
    free(search.tried.items);
    arena_release(&search.memory);
    return findings;
}
