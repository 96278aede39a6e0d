// A run's seed: a whole number of up to 256 bits. Every actor's random key follows from it, so an
// actor can find a small one by trying them all, and then foresee every other actor's choices.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { SEED_WORDS = 4, SEED_TEXT_BYTES = 80 };

typedef struct {
    uint64_t words[SEED_WORDS]; // the least significant first
} Seed;

typedef struct {
    char digits[SEED_TEXT_BYTES];
} SeedText;

// One that nobody can guess.
Seed seed_draw(void);

Seed seed_plus(Seed seed, uint64_t more);

// Takes decimal digits, or hexadecimal ones after 0x. False for all else, and past 256 bits.
bool seed_parse(const char *text, Seed *seed);

// In decimal.
SeedText seed_text(Seed seed);

// A number, or decimal text for one that would not survive the doubles of JSON's readers.
json_t *seed_to_json(Seed seed);
bool seed_from_json(const json_t *json, Seed *seed);
