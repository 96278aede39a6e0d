#include "sniffer/lookout.h"

#include "lib/core/arena.h"

enum {
    LOOK_LIMIT = 32,      // in a slot; a sea that calls for more gets as many, evenly spread
    CANDIDATE_LIMIT = 64, // places that are tried for the first window
    SHORTEST_PART = 8,    // of a window; nothing can be made of a shorter sound
};
static const float step_db = 1.5f;

// A time over which a channel's level holds.
typedef struct {
    int64_t since_ns;
    float level_db, before_db;
    bool looked_at;
} Stretch;

typedef struct {
    Stretch now;
    float quietest_db;
} Channel;

// A window that starts within `starts`, both ends included, shows a stretch at its best.
typedef struct {
    unsigned channel;
    Interval starts;
} Wish;

struct Lookout {
    unsigned channel_count;
    int64_t window_ns, heard_until_ns;
    Channel *channels;
    LIST(Wish) wishes;
    LIST(int64_t) edges_ns; // of the latest levels
    LIST(Look) looks;
    Arena memory;
};

Lookout *lookout_create(unsigned channels, int64_t window_ns) {
    Lookout *lookout = NEW(Lookout);
    *lookout = (Lookout){channels, window_ns, NEVER_NS, NEW_ARRAY(Channel, channels)};
    return lookout;
}

void lookout_destroy(Lookout *lookout) {
    free(lookout->channels);
    free(lookout->wishes.items);
    free(lookout->edges_ns.items);
    free(lookout->looks.items);
    arena_release(&lookout->memory);
    free(lookout);
}

// ---- What calls for a look ----

// A window lies within a long stretch. It holds a short one whole, and none of a louder neighbour.
static Interval best_starts(const Stretch *stretch, int64_t end_ns, float after_db,
                            int64_t window_ns) {
    int64_t first_ns = stretch->since_ns, last_ns = end_ns - window_ns;
    if (first_ns <= last_ns)
        return (Interval){first_ns, last_ns};
    bool louder_before = stretch->before_db > stretch->level_db,
         louder_after = after_db > stretch->level_db;
    if (louder_before != louder_after)
        return louder_before ? (Interval){first_ns, first_ns} : (Interval){last_ns, last_ns};
    int64_t margin_ns = (first_ns - last_ns) / 4;
    return (Interval){last_ns + margin_ns, first_ns - margin_ns};
}

static void wish_for(Lookout *lookout, unsigned channel, int64_t end_ns, float after_db) {
    Stretch *stretch = &lookout->channels[channel].now;
    if (stretch->looked_at ||
        stretch->level_db < lookout->channels[channel].quietest_db + step_db ||
        end_ns - stretch->since_ns < lookout->window_ns / SHORTEST_PART)
        return;
    stretch->looked_at = true;
    *APPEND(lookout->wishes) =
        (Wish){channel, best_starts(stretch, end_ns, after_db, lookout->window_ns)};
}

static void follow(Lookout *lookout, unsigned index, const Levels *levels, Interval time) {
    Channel *channel = &lookout->channels[index];
    if (time.start_ns != lookout->heard_until_ns)
        *channel = (Channel){{time.start_ns, levels->levels_db[0]}, INFINITY};
    for (size_t i = 0; i < levels->n_levels_db; i++)
        channel->quietest_db = fminf(channel->quietest_db, levels->levels_db[i]);
    for (size_t i = 0; i < levels->n_levels_db; i++) {
        float level_db = levels->levels_db[i];
        if (i == 0 && fabsf(level_db - channel->now.level_db) < step_db)
            continue;
        wish_for(lookout, index, levels->times_ns[i], level_db);
        channel->now = (Stretch){levels->times_ns[i], level_db, channel->now.level_db};
        *APPEND(lookout->edges_ns) = levels->times_ns[i];
    }
    // One that is still short may grow, and can wait.
    if (time.end_ns - channel->now.since_ns >= lookout->window_ns)
        wish_for(lookout, index, time.end_ns, 0);
}

// ---- Where to look ----

static bool grants(const Wish *wish, int64_t start_ns) {
    return wish->starts.start_ns <= start_ns && start_ns <= wish->starts.end_ns;
}

// A sound that starts or ends within a window is hard to judge.
static int merit(const Lookout *lookout, int64_t start_ns) {
    int merit = 0;
    EACH (wish, lookout->wishes)
        merit += 2 * grants(wish, start_ns);
    EACH (edge_ns, lookout->edges_ns)
        merit -= start_ns < *edge_ns && *edge_ns < start_ns + lookout->window_ns;
    return merit;
}

static int64_t best_first_start(const Lookout *lookout, Interval allowed) {
    int64_t best_ns = allowed.end_ns;
    int best = merit(lookout, best_ns);
    for (size_t i = 0; i < lookout->wishes.count;
         i += 1 + lookout->wishes.count / CANDIDATE_LIMIT) {
        Interval starts = lookout->wishes.items[i].starts;
        for (int end = 0; end < 2; end++) {
            int64_t start_ns = earlier(
                later(end ? starts.end_ns : starts.start_ns, allowed.start_ns), allowed.end_ns);
            int its = merit(lookout, start_ns);
            best_ns = its > best ? start_ns : best_ns;
            best = its > best ? its : best;
        }
    }
    return best_ns;
}

static int compare_wishes(const void *left, const void *right) {
    const Wish *a = left, *b = right;
    return a->starts.end_ns != b->starts.end_ns ? (a->starts.end_ns < b->starts.end_ns ? -1 : 1)
                                                : (int)a->channel - (int)b->channel;
}

static void add_channel(Look *look, unsigned channel) {
    EACH (known, look->channels)
        if (*known == channel)
            return;
    look->channels.items[look->channels.count++] = channel;
}

static Look *add_look(Lookout *lookout, int64_t start_ns) {
    Look *look = APPEND(lookout->looks);
    *look = (Look){start_ns, {ARENA_ARRAY(&lookout->memory, uint32_t, lookout->channel_count)}};
    return look;
}

// The fewest windows that grant every wish that can be granted by now.
static void add_looks(Lookout *lookout, int64_t latest_ns) {
    if (lookout->wishes.count)
        qsort(lookout->wishes.items, lookout->wishes.count, sizeof(Wish), compare_wishes);
    Look *look = NULL;
    EACH (wish, lookout->wishes) {
        if (wish->starts.start_ns > latest_ns || lookout->looks.count > LOOK_LIMIT)
            continue;
        if (!look || !grants(wish, look->start_ns))
            look = add_look(lookout, earlier(wish->starts.end_ns, latest_ns));
        add_channel(look, wish->channel);
    }
}

static void spread_looks(Lookout *lookout, Interval starts) {
    lookout->looks.count = 1;
    for (int i = 1; i < LOOK_LIMIT; i++) {
        Look *look = add_look(lookout, starts.start_ns + (starts.end_ns - starts.start_ns) * i /
                                                             (LOOK_LIMIT - 1));
        for (unsigned k = 0; k < lookout->channel_count; k++)
            look->channels.items[look->channels.count++] = k;
    }
}

Looks lookout_plan(Lookout *lookout, Levels *const *levels, Interval time, int64_t earliest_ns) {
    if (time.start_ns != lookout->heard_until_ns)
        lookout->wishes.count = 0;
    lookout->edges_ns.count = lookout->looks.count = 0;
    arena_reset(&lookout->memory);
    for (unsigned k = 0; k < lookout->channel_count; k++)
        follow(lookout, k, levels[k], time);
    lookout->heard_until_ns = time.end_ns;

    int64_t latest_ns = time.end_ns - lookout->window_ns;
    int64_t first_ns = best_first_start(lookout, (Interval){earliest_ns, latest_ns});
    add_look(lookout, first_ns);
    KEEP_IF(wish, lookout->wishes, !grants(wish, first_ns));
    add_looks(lookout, latest_ns);
    if (lookout->looks.count > LOOK_LIMIT)
        spread_looks(lookout, (Interval){time.start_ns - lookout->window_ns, latest_ns});
    KEEP_IF(wish, lookout->wishes, wish->starts.start_ns > latest_ns);
    return (Looks){lookout->looks.items, lookout->looks.count};
}
