#include "jammer/pin.h"

const Field pin_fields[] = {
    {"channel", read_channel_or_null, MEMBER(Pin, channel), "null", .scriptable = true},
    {0},
};

int64_t pin_channel(const void *pin) {
    return ((const Pin *)pin)->channel;
}

void pin_publish(const void *pin, Setup *setup, Arena *arena) {
    (void)arena;
    if (pin_channel(pin) == UNSET)
        return;
    setup->jammer->pinned_case = JAMMER_SETUP__PINNED_CHANNEL;
    setup->jammer->channel = pin_channel(pin);
}
