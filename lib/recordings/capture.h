// Saves a sniffer's windows as a SigMF recording, annotated with the truth. It is readable
// whenever its writer is killed.
#pragma once

#include "lib/core/error.h"
#include "proto/seajam.pb-c.h"

typedef struct Capture Capture;

// Writes STEM.sigmf-data and STEM.sigmf-meta. The samples are of `band`, shifted down to 0 Hz.
Capture *capture_create(const char *stem, const Band *band, Error *error);

// Appends one window as a capture segment, with what truly was in each channel.
void capture_add(Capture *capture, int64_t slot, const float *samples, size_t length,
                 const Verdict *truth);

// Fails if any write has.
bool capture_check(const Capture *capture, Error *error);

// Finishes both files and frees the capture. Fails if any write did.
bool capture_close(Capture *capture, Error *error);
