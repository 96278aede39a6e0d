// Prints every key of a scenario as JSON, from the field tables, for the tests to hold the docs to.
#include "lib/scenario/reading/reading.h"
#include "sim/catalogue.h"

typedef struct {
    json_t *rows;
    const char *section, *owner;
} Listing;

static json_t *choices_of(const Field *field, Kinds kinds) {
    json_t *choices = json_array();
    for (const char *const *choice = field->choices; choice && *choice; choice++)
        if (**choice)
            json_array_append_new(choices, json_string(*choice));
    kinds = field->read == read_kind                         ? kinds
            : field == fields_get(network_fields, "mac")     ? catalogue.macs
            : field == fields_get(network_fields, "routing") ? catalogue.routers
                                                             : NULL;
    for (; kinds && *kinds; kinds++)
        json_array_append_new(choices, json_string((*kinds)->name));
    return choices;
}

static void list(Listing listing, const Field *fields, const char *prefix, Kinds kinds) {
    EACH_FIELD (field, fields) {
        char *key = text_format("%s%s%s", prefix, *prefix ? "." : "", field->key);
        const Field *inner = strcmp(key, "band") == 0 ? band_fields : field->fields;
        if (inner)
            list(listing, inner, key, kinds);
        if (!inner || field->choices)
            json_array_append_new(listing.rows,
                                  json_pack("{ss ss ss? ss? sb sb so}", "section", listing.section,
                                            "key", key, "owner", listing.owner, "default",
                                            field->fallback, "scriptable", field->scriptable,
                                            "flag", field->read == read_flag, "choices",
                                            choices_of(field, kinds)));
        free(key);
    }
}

int main(void) {
    json_t *rows = json_array();
    list((Listing){rows, ""}, scenario_fields, "", NULL);
    Kinds layers[] = {catalogue.macs, catalogue.routers};
    for (size_t i = 0; i < COUNT(layers); i++)
        for (Kinds kind = layers[i]; *kind; kind++)
            if ((*kind)->options)
                list((Listing){rows, "", (*kind)->name}, (*kind)->options, "network", NULL);
    list((Listing){rows, "links"}, link_fields, "", NULL);
    for (Role role = ROLE__PRIMARY; role <= ROLE__MODEM; role++) {
        Kinds kinds = catalogue.kinds[role];
        list((Listing){rows, role_section(role)}, actor_fields(role), "", kinds);
        for (; kinds && *kinds; kinds++)
            if ((*kinds)->options)
                list((Listing){rows, role_section(role), (*kinds)->name}, (*kinds)->options, "",
                     NULL);
    }
    json_dumpf(rows, stdout, 0);
    json_decref(rows);
}
