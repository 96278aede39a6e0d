// A hash of all that happened in the water. It takes no key, ciphertext or actor's index, and
// nothing of who merely listened.
#pragma once

#include "channel-emu/medium/events.h"

typedef struct Digest Digest;

enum { DIGEST_TEXT_BYTES = 33 };

Digest *digest_create(const Scenario *scenario);
void digest_destroy(Digest *digest);

Observer digest_observer(Digest *digest);

// Of all so far, in hexadecimal.
void digest_text(const Digest *digest, char text[DIGEST_TEXT_BYTES]);
