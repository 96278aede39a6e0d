#include "lib/core/arena.h"

#include "lib/core/memory.h"

#include <stdarg.h>
#include <stdio.h>

// An arena that holds much goes on in blocks that are large enough for huge pages.
enum { BLOCK_BYTES = 4000, MUCH_BYTES = 8 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    alignas(max_align_t) char bytes[];
} ArenaBlock;

void arena_grow(Arena *arena, size_t size) {
    size_t least = arena->used < MUCH_BYTES ? BLOCK_BYTES : 4 * MUCH_BYTES;
    size = size > least ? size : least;
    ArenaBlock *block = least > BLOCK_BYTES ? allocate(1, sizeof *block + size)
                                            : reallocate(NULL, 1, sizeof *block + size);
    *block = (ArenaBlock){arena->newest, size};
    *arena = (Arena){block, block->bytes, size, arena->used};
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_reset(Arena *arena) {
    ArenaBlock *kept = arena->newest;
    if (!arena->used)
        return;
    while (kept->older) {
        ArenaBlock *block = kept->older;
        kept->older = block->older;
        free(block);
    }
    *arena = (Arena){kept, kept->bytes, kept->size};
}

void arena_release(Arena *arena) {
    arena_reset(arena);
    free(arena->newest);
    *arena = (Arena){0};
}
