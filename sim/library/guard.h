// Running out of memory ends a program, but must not end the library's host.
#pragma once

#include "lib/core/error.h"

#include <setjmp.h>

extern _Thread_local jmp_buf library_landing;

// Each exported function that allocates begins `if (RAN_OUT_OF_MEMORY) return ...`, and calls no
// other. What it was working on is then in no state to be used or freed.
#define RAN_OUT_OF_MEMORY _setjmp(library_landing)

// Always false.
bool blame_memory(Error *error);
