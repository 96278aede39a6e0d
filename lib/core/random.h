// Random streams: ChaCha20 under a key derived from a seed and a name. One stream tells nothing
// about another only if the seed cannot be guessed: see seed.h.
#pragma once

#include "lib/core/seed.h"

#include <stdbool.h>
#include <stdint.h>

enum { RANDOM_KEY_BYTES = 32, RANDOM_BLOCK_WORDS = 64 };

// A plain value: it needs no destructor, and a copy replays the stream.
typedef struct {
    uint8_t key[RANDOM_KEY_BYTES];
    uint64_t blocks_made;
    uint64_t words[RANDOM_BLOCK_WORDS];
    unsigned words_left;
} Random;

// `purpose` tells apart the streams of one name, such as an actor's choices and its modem's errors.
void random_derive_key(uint8_t key[RANDOM_KEY_BYTES], Seed seed, const char *name,
                       uint64_t purpose);
Random random_from_key(const uint8_t key[RANDOM_KEY_BYTES]);
Random random_from_seed(Seed seed, const char *name, uint64_t purpose);

// For streams that keep no secret, as in training.
static inline Random random_from_number(uint64_t seed, const char *name, uint64_t purpose) {
    return random_from_seed((Seed){{seed}}, name, purpose);
}

uint64_t random_bits(Random *random);
double random_uniform(Random *random); // in [0, 1)
double random_between(Random *random, double low, double high);
unsigned random_below(Random *random, unsigned bound); // bound > 0
bool random_chance(Random *random, double probability);
// An index, with a chance in proportion to its weight. No weight is negative, and one is positive.
unsigned random_weighted(Random *random, const double *weights, unsigned count);
double random_normal(Random *random);
