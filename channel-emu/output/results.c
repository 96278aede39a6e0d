#include "channel-emu/output/results.h"

#include "channel-emu/output/printout.h"
#include "channel-emu/output/trace.h"
#include "lib/core/file.h"
#include "lib/recordings/capture.h"
#include "lib/report/output.h"
#include "lib/report/run_page.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

enum { TRACE, EMISSIONS, VERDICTS, TABLES };

static const struct {
    const char *name, *header;
} tables[TABLES] = {{"trace.csv", trace_header},
                    {"emissions.csv", emissions_header},
                    {"verdicts.csv", verdicts_header}};

struct Results {
    const Scenario *scenario;
    const char *folder;
    FILE *files[TABLES];
    const char *paths[TABLES];
    Capture **captures; // for each actor
    Arena memory;
};

static bool saves_windows(const ActorSpec *actor) {
    return actor->role == ROLE__SNIFFER && actor->sniffer.save;
}

char *results_new_folder(const char *parent, const Scenario *scenario, Error *error) {
    if (!folder_create(parent, error))
        return NULL;
    const char *name = basename(scenario->origin);
    char when[32];
    strftime(when, sizeof when, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    for (int attempt = 1;; attempt++) {
        char *folder = text_format(attempt == 1 ? "%s/%.*s-%s" : "%s/%.*s-%s-%d", parent,
                                   (int)strcspn(name, "."), name, when, attempt);
        if (mkdir(folder, 0777) == 0)
            return folder;
        bool taken = errno == EEXIST;
        error_set(error, STATUS_BAD_INPUT, "cannot make %s: %s", folder, strerror(errno));
        free(folder);
        if (!taken)
            return NULL;
    }
}

static bool is_clear_for_windows(const char *folder, const ActorSpec *sniffer, Error *error) {
    char *data = text_format("%s.sigmf-data", sniffer->name);
    char *meta = text_format("%s.sigmf-meta", sniffer->name);
    bool clear = output_is_clear(folder, (const char *[]){data, meta, NULL}, error);
    free(data);
    free(meta);
    return clear;
}

bool results_prepare_folder(const char *folder, const Scenario *scenario, Error *error) {
    const char *const names[] = {
        "summary.json",         "scenario.yaml",       "report.html", tables[TRACE].name,
        tables[EMISSIONS].name, tables[VERDICTS].name, NULL};
    bool clear =
        (*folder || FAIL(error, STATUS_BAD_INPUT, "the results folder has an empty name")) &&
        output_is_clear(folder, names, error);
    EACH (actor, scenario->actors)
        clear = clear && (!saves_windows(actor) || is_clear_for_windows(folder, actor, error));
    return clear && output_prepare_folder(folder, error);
}

static const char *path_of(Results *results, const char *name) {
    return arena_format(&results->memory, "%s/%s", results->folder, name);
}

static bool open_files(Results *results, Error *error) {
    const Scenario *scenario = results->scenario;
    for (size_t i = 0; i < TABLES; i++) {
        results->paths[i] = path_of(results, tables[i].name);
        // Exclusive, so that of two runs that start together only one gets the folder.
        results->files[i] = fopen(results->paths[i], "wxe");
        if (!results->files[i])
            return FAIL(error, STATUS_FAILED, "cannot write %s: %s", results->paths[i],
                        strerror(errno));
        fputs(tables[i].header, results->files[i]);
    }
    for (size_t i = 0; i < scenario->actors.count; i++) {
        const ActorSpec *actor = &scenario->actors.items[i];
        if (!saves_windows(actor))
            continue;
        results->captures[i] =
            capture_create(path_of(results, actor->name), &scenario->band, error);
        if (!results->captures[i])
            return false;
    }
    char *resolved = tree_format(scenario->resolved);
    bool written = file_write(path_of(results, "scenario.yaml"), resolved, strlen(resolved), error);
    free(resolved);
    return written;
}

Results *results_open(const char *folder, const Scenario *scenario, Error *error) {
    if (!results_prepare_folder(folder, scenario, error))
        return NULL;
    Results *results = NEW(Results);
    *results = (Results){scenario, folder};
    results->captures = ARENA_ARRAY(&results->memory, Capture *, scenario->actors.count);
    if (open_files(results, error))
        return results;
    results_destroy(results);
    return NULL;
}

void results_destroy(Results *results) {
    if (!results)
        return;
    results_close_rows(results, &(Error){0});
    arena_release(&results->memory);
    free(results);
}

static void on_emission(void *context, const Transmission *transmission) {
    Results *results = context;
    trace_emission(results->files[EMISSIONS], results->scenario, transmission);
}

static void on_flight(void *context, const Flight *flight) {
    Results *results = context;
    trace_flight(results->files[TRACE], results->scenario, flight);
}

static void on_window(void *context, const SnifferWindow *window) {
    Capture *capture = ((Results *)context)->captures[window->sniffer];
    if (capture)
        capture_add(capture, window->slot, window->samples, window->length, window->truth);
}

static void on_verdicts(void *context, const Verdicts *verdicts, const Verdict *truth) {
    Results *results = context;
    trace_verdicts(results->files[VERDICTS], results->scenario, verdicts, truth);
}

Observer results_observer(Results *results) {
    return (Observer){results, on_emission, on_flight, on_window, on_verdicts};
}

bool results_flush(Results *results, Error *error) {
    for (size_t i = 0; i < TABLES; i++)
        if (fflush(results->files[i]) != 0 || ferror(results->files[i]))
            return FAIL(error, STATUS_FAILED, "cannot write %s: %s", results->paths[i],
                        strerror(errno));
    return true;
}

bool results_close_rows(Results *results, Error *error) {
    bool whole = true;
    for (size_t i = 0; i < TABLES; i++) {
        whole &= !results->files[i] || file_close(results->files[i], results->paths[i], error);
        results->files[i] = NULL;
    }
    for (size_t i = 0; i < results->scenario->actors.count; i++) {
        whole &= !results->captures[i] || capture_close(results->captures[i], error);
        results->captures[i] = NULL;
    }
    return whole;
}

static bool save_summary(Results *results, const json_t *summary, Error *error) {
    char *text = summary_text(summary);
    bool written = file_write(path_of(results, "summary.json"), text, strlen(text), error);
    free(text);
    return written;
}

bool results_write_summary(Results *results, const json_t *summary, Error *error) {
    bool under_way = results->files[TRACE];
    if (under_way)
        return save_summary(results, summary, error);

    // A long run's report takes seconds, and a kill or a failure then must not lose its metrics.
    json_t *unfinished = json_copy((json_t *)summary);
    json_object_set_new(unfinished, "complete", json_false());
    bool written = save_summary(results, unfinished, error) &&
                   run_page_write(results->folder, summary, error) &&
                   save_summary(results, summary, error);
    json_decref(unfinished);
    if (!written)
        error->status = STATUS_FAILED;
    return written;
}
