// The run's latest updates, as server-sent events, and how things stand after them all. Every page
// reads the same ring of bytes, so a slow one holds no memory of its own.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { BACKLOG_BYTES = 2 << 20 };

// Starts zeroed. Places count all the bytes that were ever added.
typedef struct {
    json_t *state;
    uint64_t end;
    char ring[BACKLOG_BYTES];
} Backlog;

void backlog_add(Backlog *backlog, const json_t *update);

// The event that a new page gets first. The caller frees it.
char *backlog_opening(const Backlog *backlog);
// The place from which it then reads: the start of an event, some way back.
uint64_t backlog_start(const Backlog *backlog);

// False if the bytes at that place have been written over.
bool backlog_holds(const Backlog *backlog, uint64_t place);
// Gives how many bytes there were.
size_t backlog_read(const Backlog *backlog, uint64_t place, char *bytes, size_t most);
