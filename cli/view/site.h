// The HTTP server: the page at /, its stream of updates at /events, and changes at /set.
#pragma once

#include "cli/view/door.h"

typedef struct Site Site;

// It takes the door's listener over. Changes go to the run in the folder. Both must outlive it.
Site *site_start(const Door *door, const char *folder, Error *error);
// Gives the pages a moment to take what is left.
void site_stop(Site *site);

// Call site_serve() when this is readable, and several times a second.
int site_descriptor(const Site *site);
void site_serve(Site *site);
// How long that may wait at most.
int site_patience_ms(const Site *site);

void site_publish(Site *site, const json_t *update);
