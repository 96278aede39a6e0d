#include "sim/library/guard.h"

#include "lib/core/memory.h"

_Thread_local jmp_buf library_landing;

static void land(void) {
    _longjmp(library_landing, 1);
}

__attribute__((constructor)) static void keep_host_alive(void) {
    memory_on_running_out(land);
}

bool blame_memory(Error *error) {
    return FAIL(error, STATUS_FAILED, "out of memory");
}
