#include "lib/core/seed.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

__extension__ typedef unsigned __int128 Wide;

// Gives what overflows.
static uint64_t multiply_and_add(Seed *seed, uint64_t factor, uint64_t carry) {
    for (int i = 0; i < SEED_WORDS; i++) {
        Wide sum = (Wide)seed->words[i] * factor + carry;
        seed->words[i] = (uint64_t)sum;
        carry = sum >> 64;
    }
    return carry;
}

// Gives the remainder.
static unsigned divide(Seed *seed, unsigned divisor) {
    Wide rest = 0;
    for (int i = SEED_WORDS; i-- > 0; rest %= divisor) {
        rest = rest << 64 | seed->words[i];
        seed->words[i] = (uint64_t)(rest / divisor);
    }
    return (unsigned)rest;
}

static bool is_below(Seed seed, uint64_t bound) {
    return seed.words[0] < bound && !(seed.words[1] | seed.words[2] | seed.words[3]);
}

Seed seed_draw(void) {
    Seed seed;
    randombytes_buf(&seed, sizeof seed);
    return seed;
}

Seed seed_plus(Seed seed, uint64_t more) {
    multiply_and_add(&seed, 1, more);
    return seed;
}

bool seed_parse(const char *text, Seed *seed) {
    static const char digits[] = "0123456789abcdef";
    unsigned base = strncasecmp(text, "0x", 2) == 0 ? 16 : 10;
    const char *first = text + (base == 16 ? 2 : 0);
    *seed = (Seed){0};
    for (const char *letter = first; *letter; letter++) {
        const char *digit = memchr(digits, tolower((unsigned char)*letter), base);
        if (!digit || multiply_and_add(seed, base, digit - digits))
            return false;
    }
    return *first;
}

SeedText seed_text(Seed seed) {
    char backward[SEED_TEXT_BYTES];
    size_t count = 0;
    do
        backward[count++] = (char)('0' + divide(&seed, 10));
    while (!is_below(seed, 1));
    SeedText text = {0};
    for (size_t i = 0; i < count; i++)
        text.digits[i] = backward[count - 1 - i];
    return text;
}

json_t *seed_to_json(Seed seed) {
    return is_below(seed, UINT64_C(1) << 53) ? json_integer((json_int_t)seed.words[0])
                                             : json_string(seed_text(seed).digits);
}

bool seed_from_json(const json_t *json, Seed *seed) {
    if (json_is_string(json))
        return seed_parse(json_string_value(json), seed);
    *seed = (Seed){{json_integer_value(json)}};
    return json_is_integer(json) && json_integer_value(json) >= 0;
}
