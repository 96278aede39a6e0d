#include "lib/core/random.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

// Every program draws random numbers, and libsodium picks its fast routines only once started.
__attribute__((constructor)) static void start_sodium(void) {
    if (sodium_init() < 0)
        abort();
}

void random_derive_key(uint8_t key[RANDOM_KEY_BYTES], Seed seed, const char *name,
                       uint64_t purpose) {
    uint8_t named[crypto_kdf_KEYBYTES];
    crypto_generichash(named, sizeof named, (const uint8_t *)name, strlen(name),
                       (const uint8_t *)seed.words, sizeof seed.words);
    crypto_kdf_derive_from_key(key, RANDOM_KEY_BYTES, purpose, "seajam-r", named);
}

Random random_from_key(const uint8_t key[RANDOM_KEY_BYTES]) {
    Random random = {0};
    memcpy(random.key, key, sizeof random.key);
    return random;
}

Random random_from_seed(Seed seed, const char *name, uint64_t purpose) {
    Random random = {0};
    random_derive_key(random.key, seed, name, purpose);
    return random;
}

uint64_t random_bits(Random *random) {
    if (!random->words_left) {
        crypto_stream_chacha20((uint8_t *)random->words, sizeof random->words,
                               (const uint8_t *)&random->blocks_made, random->key);
        random->blocks_made++;
        random->words_left = RANDOM_BLOCK_WORDS;
    }
    return random->words[--random->words_left];
}

double random_uniform(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_between(Random *random, double low, double high) {
    return low + (high - low) * random_uniform(random);
}

unsigned random_below(Random *random, unsigned bound) {
    return (unsigned)(((unsigned __int128)random_bits(random) * bound) >> 64);
}

bool random_chance(Random *random, double probability) {
    return random_uniform(random) < probability;
}

unsigned random_weighted(Random *random, const double *weights, unsigned count) {
    double total = 0;
    for (unsigned i = 0; i < count; i++)
        total += weights[i];
    double mark = total * random_uniform(random), sum = 0;
    unsigned index = 0;
    for (unsigned i = 0; i + 1 < count; i++) {
        sum += weights[i];
        index += sum <= mark;
    }
    return index;
}

double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}
