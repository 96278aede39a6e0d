// The NM3's parser and dialect.
#include "tests/fuzz/dialect.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_dialect("nm3", (const char *[]){"{}", "{}"}, bytes, size, "$?", "V21845");
    return 0;
}
