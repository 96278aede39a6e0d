#include "lib/phy/frame.h"

#include <criterion/criterion.h>
#include <string.h>

static const uint8_t secret[FRAME_KEY_BYTES] = {1}, other_secret[FRAME_KEY_BYTES] = {2};
static const FrameHeader header = {FRAME_DATA, 0x0102, 0x0304, 0x05060708, 0x090a0b0c};

Test(frame, has_the_documented_layout) {
    uint8_t frame[FRAME_OVERHEAD_BYTES + 2];
    const uint8_t expected[sizeof frame] = {2, 2, 1, 4, 3, 8, 7, 6, 5, 12, 11, 10, 9, 'h', 'i'};
    frame_seal(frame, &header, (const uint8_t *)"hi", 2, (FrameKey){0});
    cr_expect_arr_eq(frame, expected, sizeof frame);
}

static void expect_to_open_only_whole(size_t key_bytes, bool is_encrypted) {
    FrameKey key = {secret, key_bytes}, other_key = {other_secret, key_bytes};
    uint8_t frame[FRAME_OVERHEAD_BYTES + 5], payload[5];
    frame_seal(frame, &header, (const uint8_t *)"hello", 5, key);
    cr_expect_eq(memcmp(frame + FRAME_HEADER_BYTES, "hello", 5) != 0, is_encrypted);
    cr_assert(frame_open(frame, sizeof frame, key, payload));
    cr_expect_arr_eq(payload, "hello", 5);
    cr_expect(frame_open(frame, sizeof frame, key, NULL));
    cr_expect_not(frame_open(frame, sizeof frame, other_key, payload));
    for (size_t size = 0; size < sizeof frame; size++)
        cr_expect_not(frame_open(frame, size, key, payload));
    for (size_t bit = 0; bit < 8 * sizeof frame; bit++) {
        frame[bit / 8] ^= 1 << bit % 8;
        cr_expect_not(frame_open(frame, sizeof frame, key, payload));
        cr_expect_not(frame_open(frame, sizeof frame, key, NULL));
        frame[bit / 8] ^= 1 << bit % 8;
    }
}

Test(frame, opens_only_whole_and_under_its_key) {
    expect_to_open_only_whole(FRAME_KEY_BYTES, true);
    expect_to_open_only_whole(FRAME_TAG_KEY_BYTES, false);
}

Test(frame, airtime_counts_bits_not_bytes) {
    cr_expect_eq(frame_airtime_ns(96, 1000), 1000000000); // 96 + 29 bytes are 1,000 bits
}
