// Allocation that cannot fail (running out ends the program), and growable arrays.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Ends the program, unless the handler jumps elsewhere: a library must not end its host.
_Noreturn void memory_ran_out(void);
void memory_on_running_out(void (*handler)(void));

// Zeroed. Release with free().
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *block, size_t size) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#define NEW(Type) ((Type *)allocate(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)allocate(count, sizeof(Type)))

// A growable array. It starts zeroed; release it with free(list.items).
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

// Appends an item, left for the caller to fill in, and gives its address. Items may move.
#define APPEND(list)                                                                               \
    ({                                                                                             \
        __auto_type grown = &(list);                                                               \
        if (grown->count == grown->capacity) {                                                     \
            grown->capacity = 2 * grown->capacity + 4;                                             \
            grown->items = reallocate(grown->items, grown->capacity, sizeof *grown->items);        \
        }                                                                                          \
        &grown->items[grown->count++];                                                             \
    })

// Makes room for so many items in all.
#define RESERVE(list, least)                                                                       \
    do {                                                                                           \
        if ((least) > (list).capacity) {                                                           \
            (list).capacity = (least) + (list).capacity / 2;                                       \
            (list).items = reallocate((list).items, (list).capacity, sizeof *(list).items);        \
        }                                                                                          \
    } while (0)

// Sets its count. New items are left for the caller to fill in.
#define RESIZE(list, new_count)                                                                    \
    do {                                                                                           \
        (list).count = (new_count);                                                                \
        RESERVE(list, (list).count);                                                               \
    } while (0)

// Loops over anything with `items` and `count`, with `item` pointing at each in turn.
#define EACH(item, list)                                                                           \
    for (__auto_type(item) = (list).items; (size_t)((item) - (list).items) < (list).count; (item)++)

// A view of items that something else owns.
#define SLICE(Type)                                                                                \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count;                                                                              \
    }

// Drops from a list the items for which the condition is false, keeping the order of the rest.
#define KEEP_IF(item, list, condition)                                                             \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        EACH (item, list)                                                                          \
            if ((condition) && kept++ != (size_t)((item) - (list).items))                          \
                (list).items[kept - 1] = *(item);                                                  \
        (list).count = kept;                                                                       \
    } while (0)

// Drops a list's first `dropped` items.
#define DROP_FIRST(list, dropped)                                                                  \
    do {                                                                                           \
        (list).count -= (dropped);                                                                 \
        if ((list).count && (dropped))                                                             \
            memmove((list).items, (list).items + (dropped), (list).count * sizeof *(list).items);  \
    } while (0)
