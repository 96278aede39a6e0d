// Gathers what a modem has heard into its actor's next Wake.
#pragma once

#include "channel-emu/engine/station.h"

void inbox_reading(Station *station, bool busy, double level_db);
void inbox_frame(Emulator *emulator, Station *station, const Arrival *arrival, bool only_begun);
void inbox_report(Station *station, const Verdicts *verdicts);
void inbox_levels(Station *station, const int64_t *times_ns, const float *levels_db, size_t count);
float *inbox_samples(Station *station, size_t count);
const Wake *inbox_send(Emulator *emulator, Station *station);
void inbox_note_accepted(Emulator *emulator, Station *station, const Plan *plan);
void inbox_release(Inbox *inbox);
