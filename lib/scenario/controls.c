#include "lib/scenario/controls.h"

#include "lib/options/json.h"
#include "lib/scenario/reading/reading.h"
#include <string.h>

static json_t *control_of(const Field *field, const void *owner) {
    Arena arena = {0};
    json_t *alone = json_loads(options_format((Field[]){*field, {0}}, owner, &arena), 0, NULL);
    json_t *choices = field->choices ? json_array() : NULL;
    for (const char *const *choice = field->choices; choice && *choice; choice++)
        if (**choice)
            json_array_append_new(choices, json_string(*choice));
    json_t *control = json_pack("{s:s,s:O?,s:s,s:o*}", "key", field->key, "value",
                                json_object_get(alone, field->key), "unit",
                                unit_symbol(field->unit), "choices", choices);
    json_decref(alone);
    arena_release(&arena);
    return control;
}

// Rays spread as the sea makes them, and a profile or arrivals give the speed of sound.
static bool is_overruled(const Sea *sea, const char *key) {
    return strcmp(key, "spreading") == 0
               ? sea->propagation != NULL
               : strcmp(key, "sound_speed") == 0 && (sea->profile.count || sea->arrivals);
}

json_t *controls_of_sea(const Sea *sea) {
    json_t *controls = json_array();
    EACH_FIELD (field, sea_fields)
        if (field->scriptable && !is_overruled(sea, field->key))
            json_array_append_new(controls, control_of(field, sea));
    return controls;
}

static json_t *control_of_kind(const Field *field, Kinds kinds, const Kind *chosen) {
    json_t *choices = json_array();
    for (; *kinds; kinds++)
        json_array_append_new(choices, json_string((*kinds)->name));
    return json_pack("{s:s,s:s,s:o}", "key", field->key, "value", chosen->name, "choices", choices);
}

json_t *controls_of_actor(const Scenario *scenario, const ActorSpec *actor) {
    json_t *controls = json_array();
    EACH_FIELD (field, actor_fields(actor->role)) {
        if (!field->scriptable)
            continue;
        json_array_append_new(
            controls,
            field->read == read_kind
                ? control_of_kind(field, scenario->catalogue->kinds[actor->role], actor->kind)
                : control_of(field, actor));
    }
    if (actor->kind && actor->kind->options)
        EACH_FIELD (field, actor->kind->options)
            if (field->scriptable)
                json_array_append_new(controls, control_of(field, actor->options));
    return controls;
}
