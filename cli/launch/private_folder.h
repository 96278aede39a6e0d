// A folder for a run's keys, readable by this user alone. Should this process be killed, a janitor
// process removes it.
#pragma once

#include "lib/core/error.h"

#include <sys/types.h>

typedef struct {
    char *path;
    pid_t janitor;
    int lifeline; // the janitor waits for this to close
} PrivateFolder;

// What else the janitor must clear away first. It sees `context` as it was when the folder was
// made.
typedef void Chore(void *context, const char *path);

// `chore` may be NULL.
bool private_folder_create(PrivateFolder *folder, Chore *chore, void *context, Error *error);

// Removes it with all that it holds, and dismisses the janitor.
void private_folder_remove(PrivateFolder *folder);
