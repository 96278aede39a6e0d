// The scenario reader. A scenario that it accepts must be accepted again in its resolved form,
// which is what the emulator is given, and an emulator must be able to start from it.
#include "channel-emu/engine/emulator.h"
#include "sim/catalogue.h"
#include "tests/fuzz/target.h"

enum { MOST_ACTORS_EMULATED = 64 };

// A sniffer may name a model file, and a fuzzer must not open whatever path it happens to spell.
static bool names_a_file(const Tree *tree) {
    if (tree->text && tree->key && strcmp(tree->key, "model") == 0 && strpbrk(tree->text, "./"))
        return true;
    EACH_CHILD (child, tree)
        if (names_a_file(child))
            return true;
    return false;
}

static Scenario *parse(const char *text, size_t size, Error *error) {
    return scenario_parse(text, size, "fuzz.yaml", &(ScenarioOptions){.catalogue = &catalogue},
                          error);
}

static void reread(const Scenario *scenario) {
    Error error;
    char *resolved = tree_format(scenario->resolved);
    Scenario *again = parse(resolved, strlen(resolved), &error);
    if (!again) {
        error_report(&error);
        abort();
    }
    scenario_destroy(again);
    free(resolved);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error;
    Arena arena = {0};
    const Tree *tree = tree_parse((const char *)bytes, size, "fuzz.yaml", true, &arena, &error);
    Scenario *scenario =
        tree && !names_a_file(tree) ? parse((const char *)bytes, size, &error) : NULL;
    if (scenario)
        reread(scenario);
    if (scenario && scenario->actors.count <= MOST_ACTORS_EMULATED) {
        expectations_check(scenario, &error);
        emulator_destroy(emulator_create(scenario, 0));
    }
    scenario_destroy(scenario);
    arena_release(&arena);
    return 0;
}
