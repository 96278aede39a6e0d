// Two named pipes: the host writes to STEM.tx and reads STEM.rx. Hosts may come and go on each, and
// nothing here blocks.
#pragma once

#include "lib/core/error.h"

#include <sys/types.h>

typedef struct Pipes Pipes;

// It never replaces a file, and removes the pipes that it made.
Pipes *pipes_open(const char *stem, Error *error);
void pipes_close(Pipes *pipes);

// As read(): 0 while no host has the pipe open.
ssize_t pipes_read(Pipes *pipes, void *bytes, size_t most);
// As write(): it fails, but not with EAGAIN, while no host has the pipe open.
ssize_t pipes_write(Pipes *pipes, const void *bytes, size_t size);
