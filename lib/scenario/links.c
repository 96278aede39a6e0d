// `links`: measured figures that replace the model's.
#include "lib/scenario/reading.h"

#include "lib/core/clock.h"

static int compare_links(const void *left, const void *right) {
    const Link *a = left, *b = right;
    return a->lower != b->lower ? (int)a->lower - (int)b->lower : (int)a->higher - (int)b->higher;
}

static Link link_between(unsigned a, unsigned b) {
    return (Link){a < b ? a : b, a < b ? b : a, NAN, NAN};
}

static bool read_between(Reader *reader, const Field *field, Tree *value, void *target) {
    Names names;
    unsigned a, b;
    if (!read_names(reader, field, value, &names))
        return false;
    if (names.count != 2)
        return BLAME(value, reader->error, "needs two names, as in [auv, buoy]");
    if (!find_entry(reader, names.items[0], NULL, value, &a) ||
        !find_entry(reader, names.items[1], NULL, value, &b))
        return false;
    *(Link *)target = link_between(a, b);
    return a != b || BLAME(value, reader->error, "needs two different names");
}

const Field link_fields[] = {
    {"between", read_between, .required = true},
    {"loss", read_number, MEMBER(Link, loss_db), NULL, UNIT_DB, 0, 1000},
    {"delay", read_number, MEMBER(Link, delay_s), NULL, UNIT_SECOND, 1e-6, 1e4},
    {0},
};

bool read_links(Reader *reader) {
    Scenario *scenario = scenario_of(reader);
    Tree *list = tree_get(scenario->resolved, "links");
    if (!list)
        return true;
    if (!expect_collection(reader, list, TREE_LIST))
        return false;
    Link *links = scenario->links.items = ARENA_ARRAY(&scenario->memory, Link, list->count);
    EACH_CHILD (item, list) {
        Link *link = &links[scenario->links.count++];
        if (!fields_read(reader, link_fields, item, link))
            return false;
        if (isnan(link->loss_db) && isnan(link->delay_s))
            return BLAME(item, reader->error, "needs `loss`, `delay` or both");
        link->source = item;
    }
    qsort(links, list->count, sizeof *links, compare_links);
    for (size_t i = 1; i < list->count; i++)
        if (compare_links(&links[i - 1], &links[i]) == 0)
            return BLAME(links[i].source, reader->error, "this pair has a link on line %zu too",
                         links[i - 1].source->line);
    return true;
}

Path scenario_path(const Scenario *scenario, const Sea *sea, unsigned from, unsigned to,
                   double range_m) {
    Path path = sea_path(sea, range_m);
    if (!scenario->links.count)
        return path;
    const ActorSpec *actors = scenario->actors.items;
    Link pair = link_between(actors[from].first_of_entry, actors[to].first_of_entry);
    const Link *link =
        bsearch(&pair, scenario->links.items, scenario->links.count, sizeof pair, compare_links);
    if (link) {
        path.measured_loss_db = link->loss_db;
        path.delay_ns = isnan(link->delay_s) ? path.delay_ns : to_ns(link->delay_s);
    }
    return path;
}
