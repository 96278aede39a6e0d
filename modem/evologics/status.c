// The queries that read what the modem has measured, or is doing.
#include "modem/evologics/evologics.h"

static void describe_state(const S2c *s2c, HostLine *reply) {
    const char *state = s2c->modem.is_deaf                   ? "INITIATION NOISE"
                        : s2c->transfer == S2C_SENDING_BURST ? "ONLINE"
                                                             : "INITIATION LISTEN";
    size_t free_bytes = (S2C_BURST_QUEUE_LIMIT - s2c->bursts.count) * S2C_BURST_LIMIT_BYTES;
    if (((const S2cOptions *)s2c->modem.actor->options)->dialect == S2C_AT)
        line_format(reply, "%s %zu", state, free_bytes);
    else
        line_format(reply,
                    "Local Address: %d\nAcoustic Link Status: %s\nPool Status: %zu bytes free\n",
                    s2c->modem.address, state, free_bytes);
}

bool s2c_query(const S2c *s2c, const char *text, HostLine *reply) {
    const S2cLink *link = &s2c->link;
    const struct {
        const char *name;
        long value;
    } numbers[] = {
        {"?T", link->travel_us},
        {"?E", link->rssi_db},
        {"?I", link->integrity},
        {"?BL", link->own_bit_rate},
        {"?BR", link->far_bit_rate},
        {"?PID", 0},
        {"?CLOCK", (long)s2c_clock_us(s2c, s2c->modem.now_ns)},
    };
    const char *const texts[][2] = {
        {"?MODE",
         ((const S2cOptions *)s2c->modem.actor->options)->dialect == S2C_AT ? "AT" : "NET"},
        {"?DI", s2c->message_state},
        {"?BV", "24.0"},
        {"I0", "2.0"},
        {"I1", "phy: S2C-emulated 0x01, mac: dmac v2.0"},
    };
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (strcmp(text, numbers[i].name) == 0)
            line_format(reply, "%ld", numbers[i].value);
    for (size_t i = 0; i < COUNT(texts); i++)
        if (strcmp(text, texts[i][0]) == 0)
            line_format(reply, "%s", texts[i][1]);
    if (strcmp(text, "?V") == 0)
        line_format(reply, "%.4f", link->velocity_mps);
    if (strcmp(text, "?S") == 0)
        describe_state(s2c, reply);
    for (size_t i = 0; i < S2C_PATHS && strcmp(text, "?P") == 0; i++)
        line_format(reply, "%ld %ld\n", link->paths[i].delay_us, link->paths[i].integrity);
    return reply->size;
}
