// For the tests of modems' dialogues.
#pragma once

#include "tests/support/modem_bench.h"

#include <criterion/criterion.h>
#include <fnmatch.h>

#define MS MILLISECOND_NS

// The pattern is a shell's.
#define EXPECT_OUTPUT(bench, pattern)                                                              \
    do {                                                                                           \
        HostLines got = bench_read(bench);                                                         \
        cr_expect_eq(fnmatch(pattern, (char *)got.items, 0), 0, "%s\nis not\n%s", got.items,       \
                     pattern);                                                                     \
        free(got.items);                                                                           \
    } while (0)

// Each command is typed at a new modem.
static inline void expect_first_replies(const char *model, const char *options,
                                        const char *const (*exchanges)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        ModemBench *bench = bench_create(model, 7, options);
        bench_type(bench, exchanges[i][0]);
        EXPECT_OUTPUT(bench, exchanges[i][1]);
        bench_destroy(bench);
    }
}
