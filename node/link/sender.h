// The sending half of the link. At each of the MAC's chances it does as the policy decides, and
// tells it how that went. A payload is repeated until it is acknowledged.
#pragma once

#include "node/stack.h"

typedef struct Sender Sender;

// The stack must outlive it.
Sender *sender_create(const Stack *stack);
void sender_destroy(Sender *sender);

void sender_note_reading(Sender *sender, bool busy);

// Whether an authentic Ack is the one that it is waiting for.
bool sender_take_ack(Sender *sender, const FrameHeader *ack);

// Call it last at each wake. If a slot has begun, it concludes the last one and plans this one.
void sender_keep_time(Sender *sender, const Wake *wake);
