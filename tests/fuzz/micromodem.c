// The Micro-Modem's parser and dialect.
#include "tests/fuzz/dialect.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_dialect("micromodem", (const char *[]){"", ""}, bytes, size, "\r\n$CCCFQ,SRC\r\n",
                 "$CACFG,SRC,");
    return 0;
}
