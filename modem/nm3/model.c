// The NM3 as the scenario, the emulator and the bridge know it.
#include "modem/modem.h"
#include "modem/nm3/nm3.h"
#include "modem/nm3/packet.h"

static const Device device = {SENSES_LEVELS, SENDS_PACKETS, HEARS_ITS_OWN_KIND, .mode = &nm3_mode};

static void input(void *modem, const uint8_t *bytes, size_t size) {
    nm3_input(modem, bytes, size);
}

static HostLines *output(void *modem) {
    return nm3_output(modem);
}

static void pause(void *modem) {
    if (nm3_is_mid_command(modem))
        nm3_give_up_command(modem);
}

static void hang_up(void *modem) {
    nm3_hang_up(modem);
}

static bool wants_waking(const void *modem) {
    return nm3_wants_waking(modem);
}

const ModemModel nm3_model = {
    {"nm3", .device = &device}, &nm3_behaviour, input, output, pause, hang_up, wants_waking};
