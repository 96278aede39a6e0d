// Makes a track of the fixes as they were logged, and refuses those that no vehicle could make.
#include "lib/navigation/logged.h"

// A depth sensor at the surface reads a little under 0. A logger that rounds its times gives one
// time to fixes that lie a little apart.
static const double highest_m = 2, same_fix_m = 10, fastest_mps = 100, day_s = 86400;

// Some loggers save the newest first.
static void put_in_order(FixLog *log) {
    LoggedFix *fixes = log->items;
    for (size_t i = 1; log->epoch == EPOCH_MIDNIGHT && i < log->count; i++)
        fixes[i].time_s += day_s * round((fixes[i - 1].time_s - fixes[i].time_s) / day_s);
    for (size_t i = 1; i < log->count; i++)
        if (fixes[i].time_s > fixes[i - 1].time_s)
            return;
    for (size_t i = 0; i < log->count / 2 && fixes[i].time_s > fixes[log->count - 1 - i].time_s;
         i++) {
        LoggedFix first = fixes[i];
        fixes[i] = fixes[log->count - 1 - i];
        fixes[log->count - 1 - i] = first;
    }
}

static void fill_depths(FixLog *log, const FixOptions *options) {
    const LoggedFix *before = NULL, *after = log->items, *end = log->items + log->count;
    EACH (fix, *log) {
        fix->depth_m = isnan(options->depth_m) ? fix->depth_m : options->depth_m;
        if (!isnan(fix->depth_m)) {
            before = fix;
            continue;
        }
        while (after < end && (after <= fix || isnan(after->depth_m)))
            after++;
        if (before && after < end && after->time_s > before->time_s)
            fix->depth_m = before->depth_m + (after->depth_m - before->depth_m) *
                                                 (fix->time_s - before->time_s) /
                                                 (after->time_s - before->time_s);
        else
            fix->depth_m = before        ? before->depth_m
                           : after < end ? after->depth_m
                                         : options->unsaid_depth_m;
    }
}

static bool place(const FixLog *log, const LoggedFix *fix, const Sea *sea, Position *at,
                  Error *error) {
    *at = (Position){fix->east, fix->north};
    if (log->is_in_degrees && !sea_place_of(sea, (LatLon){fix->north, fix->east}, at, error))
        return false;
    at->depth_m = fmax(0, fix->depth_m);
    if (fix->depth_m < -highest_m)
        return FAIL(error, STATUS_BAD_INPUT,
                    "a depth of %g m is above the surface; depths are positive downward",
                    fix->depth_m);
    if (hypot(at->x_m, at->y_m) > FARTHEST_M || at->depth_m > DEEPEST_M || fabs(fix->time_s) > 1e11)
        return FAIL(error, STATUS_BAD_INPUT, "[%g, %g, %g] at %g s is in no sea", at->x_m, at->y_m,
                    at->depth_m, fix->time_s);
    return sea_check_place(sea, *at, error);
}

static bool add(Fixes *fixes, Fix fix, Error *error) {
    const double same_time_s = 1e-3;
    if (fixes->count) {
        const Fix *last = &fixes->items[fixes->count - 1];
        double way_m = distance_m(last->at, fix.at), takes_s = fix.time_s - last->time_s;
        if (takes_s < 0)
            return FAIL(error, STATUS_BAD_INPUT, "the time goes back by %g s", -takes_s);
        if (way_m > same_fix_m + fastest_mps * takes_s)
            return FAIL(error, STATUS_BAD_INPUT,
                        "it is %.0f m from the fix before, and %g s after it, which no vehicle "
                        "could do",
                        way_m, takes_s);
        if (takes_s < same_time_s || way_m > fastest_mps * takes_s)
            return true;
    }
    fixes->items[fixes->count++] = fix;
    return true;
}

static bool make_track(FixLog *log, const FixOptions *options, Arena *arena, Fixes *fixes,
                       Error *error) {
    // A receiver with no fix gives zeros.
    KEEP_IF(fix, *log,
            !log->is_in_degrees || fix->east || fix->north ||
                hypot(options->sea->origin.lat, options->sea->origin.lon) < 1);
    if (!log->count)
        return FAIL(error, STATUS_BAD_INPUT, "it has no fixes");
    put_in_order(log);
    fill_depths(log, options);
    *fixes = (Fixes){ARENA_ARRAY(arena, Fix, log->count)};
    EACH (logged, *log) {
        Fix fix = {logged->time_s};
        if (!place(log, logged, options->sea, &fix.at, error) || !add(fixes, fix, error)) {
            error_prefix(error, "line %zu", logged->line);
            return false;
        }
    }
    // Days since 1900, as a spreadsheet has them, would pass for seconds.
    double first_s = fixes->items->time_s;
    return fixes->count > 1 || log->items[log->count - 1].time_s == first_s ||
           FAIL(error, STATUS_BAD_INPUT, "all its fixes are at one time; are its times in days?");
}

static bool read_log(char *text, size_t size, const FixOptions *options, FixLog *log,
                     Error *error) {
    char *start = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (start[strspn(start, " \t\r\n")] == '<')
        return gpx_read_fixes(text, size, log, error);
    if (strlen(text) < size)
        return FAIL(error, STATUS_BAD_INPUT, "it is not plain text; save it as CSV in UTF-8");
    return table_read_fixes(start, options, log, error);
}

bool fixes_parse(char *text, size_t size, const FixOptions *options, Arena *arena, Fixes *fixes,
                 Epoch *epoch, Error *error) {
    FixLog log = {0};
    bool is_read = read_log(text, size, options, &log, error) &&
                   make_track(&log, options, arena, fixes, error);
    *epoch = log.epoch;
    free(log.items);
    return is_read;
}
