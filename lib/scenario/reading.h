// The stages of reading a scenario, in the order in which they run. Private to this folder.
#pragma once

#include "lib/scenario/fields.h"

extern const Field scenario_fields[], sea_fields[], sensing_fields[], link_fields[];
const Field *actor_fields(Role role);

// A step of a path that stands for every name, or every item of a list.
static inline bool is_wildcard(const char *step) {
    return strcmp(step, "*") == 0;
}

// The index of the entry that `place` names. If `role` is not NULL, the entry must have that role.
bool find_entry(Reader *reader, const char *name, const Role *role, const Tree *place,
                unsigned *index);

bool apply_setting(Reader *reader, const char *setting);
bool read_world(Reader *reader);
bool read_actors(Reader *reader);
bool connect_actors(Reader *reader);
bool read_links(Reader *reader);
bool read_script(Reader *reader);
bool derive_timing(Reader *reader);
bool read_expectations(Reader *reader);

// Writes a derived value into the resolved scenario.
void resolve(Reader *reader, Tree *map, const char *key, const char *text);
