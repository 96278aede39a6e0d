// A run's folder of results. From the moment that it is opened it holds a summary, which says
// `complete: false` until every other file has been written whole.
#pragma once

#include "channel-emu/engine/emulator.h"

typedef struct Results Results;

// Makes a folder under `parent` that is named after the scenario and the time, and is new. The
// caller frees the path.
char *results_new_folder(const char *parent, const Scenario *scenario, Error *error);

// Makes the folder if need be. It fails, as bad input, if results there would replace any file.
bool results_prepare_folder(const char *folder, const Scenario *scenario, Error *error);

Results *results_open(const char *folder, const Scenario *scenario, bool pcap, Error *error);
void results_destroy(Results *results);

Observer results_observer(Results *results);

// What does not come from the engine: a program's output, and a modem's dialogue with its host.
void results_add_output(Results *results, unsigned program, const void *bytes, size_t size);
void results_add_serial(Results *results, unsigned modem, int64_t time_ns, const SerialBytes *part);

// Pushes the rows so far to the disk, and fails if any was lost.
bool results_flush(Results *results, Error *error);

// Ends the files of rows; the observer must not be called again.
bool results_close_rows(Results *results, Error *error);

// Once the rows are closed, this succeeds even if they filled the disk.
bool results_write_summary(Results *results, const json_t *summary, Error *error);

// Writes report.html and the summary. The rows must be closed.
bool results_conclude(Results *results, const json_t *summary, Error *error);
