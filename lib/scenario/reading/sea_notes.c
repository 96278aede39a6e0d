// What the reading of an ocean adds to the scenario: the keys that it fills in, and its account.
#include "lib/scenario/reading/ocean.h"

bool fill_in(Reader *reader, const char *section, const char *key, const char *text) {
    Scenario *scenario = scenario_of(reader);
    if (!tree_get(scenario->resolved, section))
        tree_put(scenario->resolved, section,
                 tree_create(TREE_MAP, NULL, scenario->resolved, reader->memory));
    Tree *map = tree_get(scenario->resolved, section), *bellhop = tree_get(map, "bellhop");
    if (tree_get(map, key))
        return true;
    Tree *value = tree_parse(text, strlen(text), bellhop ? bellhop->text : scenario->origin, false,
                             reader->memory, reader->error);
    if (!value)
        return false;
    tree_put(map, key, value);
    bool is_sea = strcmp(section, "sea") == 0;
    const Field *field = fields_get(is_sea ? sea_fields : reception_fields, key);
    return !field->read ||
           field->read(reader, field, value,
                       (is_sea ? (char *)&scenario->sea : (char *)scenario) + field->member.offset);
}

void note_of_sea(Reader *reader, const char *text) {
    Scenario *scenario = scenario_of(reader);
    scenario->sea_account =
        arena_format(reader->memory, "%s%s\n", scenario->sea_account ?: "", text);
}
