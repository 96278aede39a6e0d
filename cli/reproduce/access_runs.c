// The sweeps behind the access paper's figures. Each is saved, and resumes, as any other does.
#include "cli/reproduce/access.h"
#include "lib/core/pool.h"
#include "lib/learning/hmm.h"
#include "sim/catalogue.h"
#include "sim/sim.h"
#include "sim/sweep/means.h"
#include "sim/sweep/sweep.h"

const char *const policy_names[POLICIES] = {"mab-aca", "random", "myopic", "myopic-ack", "dodge"};
const char *const jammer_names[JAMMERS] = {"random", "myopic", "adaptive"};
const int horizons[HORIZONS] = {300, 1000, 3000, 10000, 30000};

#define PAPERS "nodes.auv.policy=mab-aca,random,myopic"

// Each varies the jammer's strategy before these keys.
typedef struct {
    const char *name, *vary[2];
    bool memoryless;
} ShippedSweep;

static const ShippedSweep sweeps[] = {
    {"policies", {PAPERS ",myopic-ack,dodge"}},
    {"channels", {PAPERS, "band.channels=4,8,12,16"}},
    {"jammers", {"jammers.intruder.count=1,2,3,4"}},
    {"regret", {"nodes.auv.mab_aca.reward=ack", "slots=300,1000,3000,10000,30000"}},
    {"memoryless", {PAPERS}, true},
};

const Score *access_score(const AccessTrials *trials, Setting wanted) {
    EACH (score, trials->scores) {
        const Setting *known = &score->setting;
        if (known->policy == wanted.policy && known->jammer == wanted.jammer &&
            known->channels == wanted.channels && known->jammers == wanted.jammers &&
            known->horizon == wanted.horizon && known->memoryless == wanted.memoryless)
            return score;
    }
    abort();
}

const Deliveries *access_deliveries(const AccessTrials *trials, Access policy, Jamming jammer) {
    return &trials->deliveries[jammer * PAPER_POLICIES + policy];
}

// Each channel keeps its idle share, but forgets each slot. The myopic jammer senses as nodes do.
static void remove_memory(const Scenario *reference, Jamming jammer, Texts *changes,
                          Arena *memory) {
    const PrimarySpec *primary =
        &reference->actors.items[scenario_find(reference, "licensee")].primary;
    for (unsigned k = 0; k < reference->band.channels; k++) {
        double idle = idle_share(for_channel(primary->busy_to_idle, k),
                                 for_channel(primary->idle_to_busy, k));
        *APPEND(*changes) = arena_format(memory, "primaries.licensee.busy_to_idle.%u=%g", k, idle);
        *APPEND(*changes) =
            arena_format(memory, "primaries.licensee.idle_to_busy.%u=%g", k, 1 - idle);
    }
    char *sensing = tree_format(tree_get(reference->resolved, "sensing"));
    if (jammer == MYOPIC_JAMMER)
        *APPEND(*changes) = arena_format(memory, "jammers.intruder.sensing=%s", sensing);
    free(sensing);
}

static bool plan(Design *design, const ShippedSweep *shipped, const Scenario *reference,
                 Error *error) {
    bool done = design_add_axis(design, "jammers.intruder.strategy", error);
    for (Jamming jammer = 0; done && jammer < JAMMERS; jammer++) {
        Texts changes = {0};
        *APPEND(changes) =
            arena_format(&design->memory, "jammers.intruder.strategy=%s", jammer_names[jammer]);
        if (shipped->memoryless)
            remove_memory(reference, jammer, &changes, &design->memory);
        size_t size = changes.count * sizeof *changes.items;
        Names kept = {memcpy(arena_allocate(&design->memory, size), changes.items, size),
                      changes.count};
        free(changes.items);
        done = design_add_value(design, jammer_names[jammer], kept, error);
    }
    for (size_t i = 0; done && i < COUNT(shipped->vary) && shipped->vary[i]; i++)
        done = design_vary(design, shipped->vary[i], error);
    return done;
}

static Mean mean_of(const Design *design, const Mean *means, const char *path) {
    EACH (metric, design->metrics)
        if (strcmp(*metric, path) == 0)
            return means[metric - design->metrics.items];
    return (Mean){0};
}

static int number_at(const Design *design, size_t setting, const char *key) {
    EACH (axis, design->axes)
        if (strcmp(axis->key, key) == 0)
            return (int)strtol(design_value(design, setting, axis), NULL, 10);
    return 0;
}

static Setting setting_at(const Design *design, size_t i, bool memoryless) {
    const Axis *jammers = design->axes.items, *next = jammers + 1;
    bool varies_policy = strcmp(next->key, "nodes.auv.policy") == 0;
    return (Setting){varies_policy ? i / design_stride(design, next) % next->values.count : MAB_ACA,
                     i / design_stride(design, jammers),
                     number_at(design, i, "band.channels"),
                     number_at(design, i, "jammers.intruder.count"),
                     number_at(design, i, "slots"),
                     memoryless};
}

static bool read_scores(AccessTrials *trials, const char *folder, bool memoryless, Error *error) {
    Journals journals = {0};
    const Design *design = &journals.design;
    bool is_read = journals_add_folder(&journals, folder, error);
    Means means = {&journals};
    for (size_t i = 0; is_read && i < design_settings(design); i++) {
        const Mean *row = means_of(&means, i);
        *APPEND(trials->scores) =
            (Score){setting_at(design, i, memoryless), mean_of(design, row, "nodes.auv.throughput"),
                    mean_of(design, row, "nodes.auv.jam_probability"),
                    mean_of(design, row, "nodes.auv.message_slots"),
                    mean_of(design, row, "nodes.auv.regret")};
    }
    means_release(&means);
    journals_release(&journals);
    return is_read;
}

static void note_ack(void *deliveries, const SentFrame *frame) {
    if (frame_is_ack(frame) && frame->reception.fate == FATE_DELIVERED)
        deliveries_add_ack(deliveries, frame->slot);
}

// Figure 4 needs each message's time, which no summary holds. The grid is the first sweep's.
static bool time_messages(void *grid, size_t task, void *all, Error *error) {
    int64_t seeds = ((Grid *)grid)->design->seeds;
    size_t setting = task / PAPER_POLICIES * POLICIES + task % PAPER_POLICIES;
    for (int64_t i = 0; i < seeds; i++) {
        const Scenario *scenario = grid_scenario(grid, setting * seeds + i, error);
        Sim *sim = scenario ? sim_create(scenario, &(RunOptions){.quiet = true}, error) : NULL;
        if (!sim)
            return false;
        Deliveries deliveries = {0};
        sim_observe(sim, (Observer){&deliveries, .frame = note_ack});
        json_t *summary;
        bool played = sim_finish(sim, sim_play(sim, error), &summary, error);
        json_decref(summary);
        if (!played)
            return false;
        deliveries_merge(all, &deliveries);
    }
    return true;
}

static bool run_sweep(AccessTrials *trials, const ShippedSweep *shipped, const Study *study,
                      Error *error) {
    Sweep sweep = {.design.seeds = trials->seeds, .shard = {0, 1}};
    sweep.folder = arena_format(&sweep.design.memory, "%s/%s", study->folder, shipped->name);
    const Asset *file = scenario_shipped("reference");
    sweep.grid =
        (Grid){&sweep.design, "reference", .text = text_format("%s", file->text), file->size};
    bool done = plan(&sweep.design, shipped, trials->reference, error);
    for (size_t i = 0; done && i < design_settings(&sweep.design); i++)
        done = grid_read_next(&sweep.grid, error);
    done = done && sweep_open(&sweep, "/proc/self/exe", NULL, error) &&
           sweep_play(&sweep, sweep_play_inline, study->jobs, error) &&
           sweep_conclude(&sweep, NULL, error) &&
           read_scores(trials, sweep.folder, shipped->memoryless, error);
    Batch timing = {"Timing messages",  (size_t)JAMMERS * PAPER_POLICIES,
                    sizeof(Deliveries), study->jobs,
                    &sweep.grid,        time_messages};
    done = done && (shipped != sweeps || (trials->deliveries = batch_run(&timing, error)));
    sweep_release(&sweep);
    return done;
}

bool access_measure(AccessTrials *trials, const Study *study, Error *error) {
    static const int seeds[] = {[SIZE_QUICK] = 2, [SIZE_USUAL] = 40, [SIZE_FULL] = 1000};
    const Asset *file = scenario_shipped("reference");
    *trials = (AccessTrials){seeds[study->size],
                             scenario_parse(file->text, file->size, "reference",
                                            &(ScenarioOptions){.catalogue = &catalogue}, error)};
    bool done = trials->reference;
    for (size_t i = 0; done && i < COUNT(sweeps); i++)
        done = run_sweep(trials, &sweeps[i], study, error);
    return done && access_measure_fits(trials, study, error);
}

void access_release(AccessTrials *trials) {
    scenario_destroy(trials->reference);
    free(trials->scores.items);
    free(trials->deliveries);
}

double access_regret_bound(const AccessTrials *trials, int horizon) {
    double channels = trials->reference->band.channels;
    return 2 * sqrt(horizon * (M_E - 1) * channels * log(channels));
}
