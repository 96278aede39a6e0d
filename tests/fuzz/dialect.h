// Two modems of one model, driven by the input: a byte of 0xfe or more and the next are an event,
// and all else is what the host writes. Afterwards a modem must still answer.
#pragma once

#include "tests/fuzz/target.h"
#include "tests/support/modem_bench.h"

enum { EVENT = 0xfe, INPUT_LIMIT_BYTES = 8192 };

static void check_sound(const ModemBench *bench) {
    const Transmit *sound = bench_latest(bench);
    const Mode *mode = device_mode(bench->actor->kind->device, sound->waveform);
    if (sound->duration_ns <= 0 || sound->duration_ns > LONGEST_COMMAND_NS ||
        !packet_unpack(mode, sound->data, sound->duration_ns, &(ModemPacket){0}))
        abort();
}

// With `change`, a byte of it is forged.
static void pass_on(const ModemBench *from, ModemBench *to, unsigned broken_parts,
                    unsigned change) {
    if (!from->sent_count)
        return;
    check_sound(from);
    Transmit sound = *bench_latest(from);
    const Mode *mode = device_mode(from->actor->kind->device, sound.waveform);
    ModemPacket packet;
    BenchPacket forged;
    packet_unpack(mode, sound.data, sound.duration_ns, &packet);
    packet.payload[change % 12] ^= change / 12;
    packet_pack(&packet, sound.data.data = forged.bytes);
    sound.duration_ns = packet_airtime_ns(mode, &packet) ?: sound.duration_ns;
    bench_hear(to, &sound, later(MILLISECOND_NS, to->modem->woken_ns - sound.start_ns),
               broken_parts);
}

static void happen(ModemBench *pair[2], uint8_t event, uint8_t detail) {
    ModemBench *first = pair[0];
    bench_run_until(first, first->modem->woken_ns);
    if (event == EVENT) {
        pass_on(first, pair[1], 0, detail);
        return;
    }
    unsigned amount = detail >> 3;
    switch (detail & 7) {
    case 0:
        pair[0] = pair[1];
        pair[1] = first;
        break;
    case 1:
        bench_pause(first, MILLISECOND_NS << amount % 12);
        break;
    case 2:
        bench_run_until(first, first->modem->woken_ns + (MILLISECOND_NS << amount % 15));
        break;
    case 3:
        packet_modem_hang_up(first->modem);
        break;
    case 4:
        pass_on(first, pair[1], amount, 0);
        break;
    case 5:
        free(bench_read(first).items);
        break;
    default:
        packet_modem_input(first->modem, &(uint8_t){EVENT + (detail & 1)}, 1);
    }
}

// `options` are the two modems' own.
static void fuzz_dialect(const char *model, const char *const options[2], const uint8_t *bytes,
                         size_t size, const char *question, const char *answer) {
    ModemBench *pair[] = {bench_create(model, 1, options[0]), bench_create(model, 2, options[1])};
    for (size_t i = 0; i < size && i < INPUT_LIMIT_BYTES; i++) {
        if (bytes[i] < EVENT || i + 1 == size) {
            packet_modem_input(pair[0]->modem, &bytes[i], 1);
        } else {
            happen(pair, bytes[i], bytes[i + 1]);
            i++;
        }
    }
    for (int i = 0; i < 2; i++) {
        bench_pause(pair[i], 2 * SECOND_NS);
        bench_run_until(pair[i], pair[i]->modem->woken_ns);
        if (pair[i]->sent_count)
            check_sound(pair[i]);
        free(bench_read(pair[i]).items);
        bench_type(pair[i], question);
        HostLines output = bench_read(pair[i]);
        if (!memmem(output.items, output.count, answer, strlen(answer)))
            abort();
        free(output.items);
        bench_destroy(pair[i]);
    }
}
