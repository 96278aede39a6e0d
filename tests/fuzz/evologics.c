// EvoLogics' parser and dialect.
#include "tests/fuzz/dialect.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_dialect("evologics", (const char *[]){"{}", "{\"dialect\": \"at\"}"}, bytes, size,
                 "\n+++ATC\nATI1\n", "phy: ");
    return 0;
}
