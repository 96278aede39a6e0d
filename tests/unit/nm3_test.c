#include "modem/nm3/nm3.h"
#include "modem/nm3/packet.h"

#include <criterion/criterion.h>

#define MS MILLISECOND_NS

typedef struct {
    Actor *actor;
    Nm3 *modem;
    uint64_t turn;
} Bench;

static Bench bench_create(unsigned address) {
    uint8_t key[RANDOM_KEY_BYTES] = {0};
    Timing timing = {PROTOBUF_C_MESSAGE_INIT(&timing__descriptor), .slot_ns = SECOND_NS};
    ModemSetup modem = {PROTOBUF_C_MESSAGE_INIT(&modem_setup__descriptor), address, ""};
    Setup setup = {PROTOBUF_C_MESSAGE_INIT(&setup__descriptor), .random_key = {sizeof key, key},
                   .timing = &timing, .role_case = SETUP__ROLE_MODEM, .modem = &modem};
    Actor *actor = actor_create(&nm3_behaviour);
    actor_answer(actor, &(Wake){.turn = 1, .setup = &setup}, NULL);
    return (Bench){actor, nm3_of(actor), 1};
}

static const Plan *wake_at(Bench *bench, int64_t now_ns, Heard *heard) {
    Wake wake = {.turn = ++bench->turn, .now_ns = now_ns, .n_heard = !!heard, .heard = &heard};
    return actor_answer(bench->actor, &wake, NULL);
}

static const Plan *hear(Bench *bench, int64_t start_ns, Nm3Packet packet) {
    uint8_t bytes[128];
    nm3_pack(&packet, bytes);
    Heard heard = {.start_ns = start_ns,
                   .duration_ns = nm3_airtime_ns(&packet),
                   .data = {nm3_packed_size(&packet), bytes}};
    return wake_at(bench, start_ns + heard.duration_ns, &heard);
}

static void type(Bench *bench, const char *text) {
    nm3_input(bench->modem, (const uint8_t *)text, strlen(text));
}

static void expect_output(Bench *bench, const char *expected) {
    HostLines *output = nm3_output(bench->modem);
    char *text =
        text_format("%.*s", (int)output->count, output->count ? (char *)output->items : "");
    cr_expect_str_eq(text, expected);
    free(text);
    output->count = 0;
}

Test(nm3, first_replies) {
    static const char *const exchanges[][2] = {
        {"$?", "#A007V21845\r\n"},
        {"$A255", "#A255\r\n"},
        {"$P000", "$P000\r\n"},
        {"$V012$N$S", "$V012\r\n$N\r\n$S\r\n"},
        {"\r\n#x$B02$?\r\n", "$B02\r\n"},
        {"$U00102ab$M00102ab$E00102ab", "$U00102\r\n$M00102\r\n$E00102\r\n"},
        {"$A256", "E\r\n"},
        {"$P007", "E\r\n"},
        {"$p001", "E\r\n"},
        {"$P-01", "E\r\n"},
        {"$B00", "E\r\n"},
        {"$B01$", "E\r\n"},
        {"$U99902$?", "E\r\n"},
        {"$CM002", "E\r\n"},
        {"$P0$?", "E\r\n#A007V21845\r\n"},
        {"$$?", "E\r\n#A007V21845\r\n"},
    };
    for (size_t i = 0; i < COUNT(exchanges); i++) {
        Bench bench = bench_create(7);
        type(&bench, exchanges[i][0]);
        expect_output(&bench, exchanges[i][1]);
        cr_expect_not(nm3_is_mid_command(bench.modem), "%s", exchanges[i][0]);
        actor_destroy(bench.actor);
    }
}

Test(nm3, random_bytes_parse_only_to_commands_in_range) {
    static const char alphabet[] = "$$?ABEMNPSUV000112699\0\xff";
    Random random = random_from_number(1, "serial", 0);
    Nm3Parser parser = {0};
    Nm3Command command;
    unsigned with_payload = 0;
    for (int i = 0; i < 1000000; i++) {
        if (!nm3_parse(&parser, alphabet[random_below(&random, sizeof alphabet)], &command))
            continue;
        bool has_payload = command.letter && strchr("BUME", command.letter);
        if (command.address > 255 || command.size > 64 || (command.size >= 2) != has_payload)
            cr_assert_fail("at byte %d", i);
        with_payload += has_payload;
    }
    cr_expect_gt(with_payload, 100);
}

Test(nm3, airtimes_are_the_user_guides) {
    cr_expect_eq(nm3_airtime_ns(&(Nm3Packet){NM3_PING}), 105 * MS);
    cr_expect_eq(nm3_airtime_ns(&(Nm3Packet){NM3_BROADCAST, .size = 2}), 330 * MS);
    cr_expect_eq(nm3_airtime_ns(&(Nm3Packet){NM3_BROADCAST, .size = 64}), 1105 * MS);
}

Test(nm3, only_a_whole_packet_is_taken_for_one) {
    uint8_t bytes[4096] = {0};
    Nm3Packet packet = {NM3_UNICAST, 1, 2, 3, 2, "hi"}, got;
    nm3_pack(&packet, bytes);
    size_t size = nm3_packed_size(&packet);
    Heard heard = {.duration_ns = 330 * MS, .data = {size, bytes}};
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        cr_assert_not(nm3_unpack(&heard, &got));
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    for (heard.data.len = 0; heard.data.len <= sizeof bytes; heard.data.len++)
        cr_assert_eq(nm3_unpack(&heard, &got), heard.data.len == size);
    heard.data.len = size;
    heard.duration_ns = MS;
    cr_expect_not(nm3_unpack(&heard, &got));

    Bench bench = bench_create(2);
    cr_expect_eq(hear(&bench, 0, (Nm3Packet){NM3_ECHO, 1, 2})->n_transmits, 0);
    cr_expect_eq(hear(&bench, SECOND_NS, (Nm3Packet){'Z', 1, 2})->n_transmits, 0);
    actor_destroy(bench.actor);
}

Test(nm3, only_the_right_ack_ends_a_ping) {
    Bench bench = bench_create(1);
    type(&bench, "$P002");
    int64_t start_ns = wake_at(&bench, 0, NULL)->transmits[0]->start_ns;
    hear(&bench, start_ns + 110 * MS, (Nm3Packet){NM3_ACK, 2, 1}); // sooner than sound allows
    hear(&bench, start_ns + 300 * MS, (Nm3Packet){NM3_ACK, 3, 1});
    hear(&bench, start_ns + 500 * MS, (Nm3Packet){NM3_ACK, 2, 3});
    hear(&bench, start_ns + 700 * MS, (Nm3Packet){NM3_ACK, 2, 1, .serial = 9});
    expect_output(&bench, "$P002\r\n");
    hear(&bench, start_ns + (105 + 40 + 1000) * MS, (Nm3Packet){NM3_ACK, 2, 1});
    hear(&bench, start_ns + 2000 * MS, (Nm3Packet){NM3_ACK, 2, 1});
    wake_at(&bench, 5 * SECOND_NS, NULL);
    expect_output(&bench, "#R002T16000\r\n");
    actor_destroy(bench.actor);
}

Test(nm3, a_ping_times_out_after_four_seconds_and_the_next_command_waits) {
    Bench bench = bench_create(1);
    type(&bench, "$P002$B02hi");
    const Plan *plan = wake_at(&bench, 0, NULL);
    int64_t timeout_ns = plan->wake_ns;
    cr_expect_eq(timeout_ns, plan->transmits[0]->start_ns + 4 * SECOND_NS);
    cr_expect_eq(wake_at(&bench, timeout_ns - 1, NULL)->n_transmits, 0);
    expect_output(&bench, "$P002\r\n$B02\r\n");
    cr_expect_eq(wake_at(&bench, timeout_ns, NULL)->n_transmits, 1);
    expect_output(&bench, "#TO\r\n");
    actor_destroy(bench.actor);
}

Test(nm3, a_packet_never_comes_between_a_command_and_its_reply) {
    Bench bench = bench_create(1);
    type(&bench, "$A0");
    hear(&bench, 0, (Nm3Packet){NM3_BROADCAST, 2, .size = 2, .payload = "hi"});
    expect_output(&bench, "");
    type(&bench, "05");
    expect_output(&bench, "#A005\r\n#B00202hi\r\n");
    actor_destroy(bench.actor);
}

Test(nm3, the_queue_and_the_output_are_bounded) {
    Bench bench = bench_create(1);
    for (int i = 0; i < 64; i++)
        type(&bench, "$N");
    nm3_output(bench.modem)->count = 0;
    type(&bench, "$N");
    expect_output(&bench, "E\r\n");
    for (int i = 0; i < 100000; i++)
        type(&bench, "$?");
    size_t size = nm3_output(bench.modem)->count;
    cr_expect(size < 70000 && size % strlen("#A001V21845\r\n") == 0);
    actor_destroy(bench.actor);
}
