// What the files that read an ocean share. `keys` is the scenario's `sea`.
#pragma once

#include "lib/acoustics/cast.h"
#include "lib/scenario/reading/reading.h"

// sea_notes.c: gives a key that the file leaves out a value, in YAML, which the saved scenario then
// shows.
bool fill_in(Reader *reader, const char *section, const char *key, const char *text);
// Adds a line to what `seajam check` says of the sea.
void note_of_sea(Reader *reader, const char *text);

bool read_bellhop(Reader *reader, Tree *keys, Tree *name);              // bellhop.c
bool read_bathymetry(Reader *reader, Tree *keys, Tree *value);          // bottom.c
bool read_profile(Reader *reader, Tree *keys, Tree *value, Cast *cast); // water.c
bool read_water(Reader *reader, const Tree *keys, const Cast *cast);    // water.c
