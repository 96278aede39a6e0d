#include "cli/sweep/fingerprint.h"

#include <dlfcn.h>
#include <errno.h>
#include <sodium.h>

enum { HASH_BYTES = 16 };

static const char *finish(crypto_generichash_state *hash, Arena *memory) {
    uint8_t bytes[HASH_BYTES];
    crypto_generichash_final(hash, bytes, sizeof bytes);
    size_t size = 2 * sizeof bytes + 1;
    return sodium_bin2hex(arena_allocate(memory, size), size, bytes, sizeof bytes);
}

bool fingerprint_build(Design *design, Error *error) {
    Dl_info library;
    const char *path = design->guests && dladdr((void *)fingerprint_build, &library)
                           ? library.dli_fname
                           : "/proc/self/exe";
    FILE *program = fopen(path, "rbe");
    if (!program)
        return FAIL(error, STATUS_FAILED, "cannot read %s, to tell builds apart: %s", path,
                    strerror(errno));
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, HASH_BYTES);
    uint8_t block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, program));)
        crypto_generichash_update(&hash, block, size);
    fclose(program);
    design->build = finish(&hash, &design->memory);
    return true;
}

static void hash_text(crypto_generichash_state *hash, char *owned_text) {
    crypto_generichash_update(hash, (const uint8_t *)owned_text, strlen(owned_text) + 1);
    free(owned_text);
}

static void hash_scenario(crypto_generichash_state *hash, const Scenario *scenario) {
    hash_text(hash, tree_format(scenario->resolved));
    if (scenario->sea.arrivals || scenario->sea.noise.clip)
        crypto_generichash_update(hash, (const uint8_t *)&scenario->sea.fingerprint,
                                  sizeof(uint64_t));
    EACH (actor, scenario->actors)
        if (actor_clip(actor))
            crypto_generichash_update(hash, (const uint8_t *)&actor->jammer.recording,
                                      sizeof(uint64_t));
    EACH (actor, scenario->actors)
        if (actor->role == ROLE__SNIFFER && actor->sniffer.model_file.len)
            crypto_generichash_update(hash, actor->sniffer.model_file.data,
                                      actor->sniffer.model_file.len);
}

void fingerprint_sweep(Design *design, Scenario *const *scenarios) {
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, HASH_BYTES);
    design->fingerprint = "";
    json_t *json = design_to_json(design);
    json_object_del(json, "seed_drawn"); // the seed counts, not how it was chosen
    hash_text(&hash, json_dumps(json, JSON_COMPACT));
    json_decref(json);
    if (design->guests)
        hash_text(&hash, text_format("%s", design->guests));
    for (size_t setting = 0; setting < design_settings(design); setting++)
        hash_scenario(&hash, scenarios[setting]);
    design->fingerprint = finish(&hash, &design->memory);
}
