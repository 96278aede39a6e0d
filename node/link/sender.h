// The sending half of the link. At each of the MAC's chances it does as the policy decides, and
// tells it how that went. A packet is repeated until it is acknowledged, or has had all its tries.
#pragma once

#include "node/link/dial.h"
#include "node/net/queue.h"

typedef struct Sender Sender;

// Both must outlive it.
Sender *sender_create(Queue *queue, const Dial *dial);
void sender_destroy(Sender *sender);

void sender_note_reading(Sender *sender, bool busy);

// Whether an authentic Ack is the one that it is waiting for.
bool sender_take_ack(Sender *sender, const FrameHeader *ack);

// Call it last at each wake. It concludes a try that is over, and plans the next if it is time.
// Gives when it next needs to be woken.
int64_t sender_keep_time(Sender *sender, const Wake *wake);
