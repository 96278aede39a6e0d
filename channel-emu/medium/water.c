#include "channel-emu/medium/water.h"

#include "lib/phy/grid.h"

// Emissions are filed by frequency, so that a query meets only those that could matter. Lane 0 is
// below the band, lane k + 1 is channel k, and the last lane is above the band.
typedef struct {
    unsigned first, last;
} Lanes;

typedef struct {
    Transmission transmission;
    unsigned first_lane;
} Entry;

typedef LIST(Entry) Lane;

struct Water {
    const Band *band;
    Geometry *geometry;
    Lane *lanes;
    unsigned lane_count;
    LIST(Sound) found;
};

Water *water_create(const Band *band, Geometry *geometry) {
    Water *water = NEW(Water);
    *water = (Water){band, geometry, NEW_ARRAY(Lane, band->channels + 2), band->channels + 2};
    return water;
}

void water_destroy(Water *water) {
    if (!water)
        return;
    for (unsigned i = 0; i < water->lane_count; i++)
        free(water->lanes[i].items);
    free(water->lanes);
    free(water->found.items);
    free(water);
}

static unsigned lane_at(const Water *water, double frequency_hz) {
    double lane = 1 + (frequency_hz - water->band->low_hz) / water->band->channel_hz;
    return lane < 1 ? 0 : lane < water->lane_count ? (unsigned)lane : water->lane_count - 1;
}

// Rounding at a channel's edge must not make it touch its neighbour.
static Lanes lanes_of(const Water *water, Span span) {
    return (Lanes){lane_at(water, span.low_hz + EDGE_HZ), lane_at(water, span.high_hz - EDGE_HZ)};
}

void water_add(Water *water, const Transmission *transmission) {
    Lanes lanes = lanes_of(water, transmission->span);
    for (unsigned lane = lanes.first; lane <= lanes.last; lane++)
        *APPEND(water->lanes[lane]) = (Entry){*transmission, lanes.first};
}

void water_forget(Water *water, int64_t before_ns) {
    for (Lane *lane = water->lanes; lane < water->lanes + water->lane_count; lane++)
        KEEP_IF(entry, *lane, entry->transmission.end_ns >= before_ns);
}

void water_silence(Water *water, unsigned source, int64_t time_ns) {
    for (Lane *lane = water->lanes; lane < water->lanes + water->lane_count; lane++)
        EACH (entry, *lane)
            if (entry->transmission.source == source && entry->transmission.end_ns > time_ns)
                entry->transmission.end_ns = time_ns;
}

double transmission_share(const Transmission *transmission, Span span) {
    double centre_hz = span_centre(transmission->span);
    if (transmission->waveform == WAVEFORM__TONE)
        return span.low_hz <= centre_hz && centre_hz < span.high_hz;
    double overlap_hz = span_overlap(transmission->span, span),
           width_hz = span_width(transmission->span);
    return overlap_hz >= width_hz ? 1 : overlap_hz > 0 ? overlap_hz / width_hz : 0;
}

// Its power is 0 if it misses the span or the time.
static Sound sound_at(Water *water, const Transmission *transmission, unsigned listener, Span span,
                      int64_t from_ns, int64_t to_ns) {
    if (transmission->start_ns >= to_ns || transmission->source == listener)
        return (Sound){0};
    Coupling coupling = geometry_coupling(water->geometry, transmission->source, listener,
                                          span_centre(transmission->span));
    Sound sound = {transmission->start_ns + coupling.delay_ns,
                   transmission->end_ns + coupling.delay_ns, 0, transmission};
    // Whether it overlaps is a coin toss in a crowd, so this is arithmetic and not a branch.
    bool overlaps = (sound.start_ns < to_ns) & (sound.end_ns > from_ns);
    sound.power =
        transmission->power * coupling.gain * transmission_share(transmission, span) * overlaps;
    return sound;
}

Sounds water_sounds(Water *water, unsigned listener, Span span, int64_t from_ns, int64_t to_ns) {
    water->found.count = 0;
    Lanes lanes = lanes_of(water, span);
    for (unsigned lane = lanes.first; lane <= lanes.last; lane++) {
        EACH (entry, water->lanes[lane]) {
            bool met_already = lane > lanes.first && entry->first_lane < lane;
            if (met_already)
                continue;
            Sound *sound = APPEND(water->found);
            *sound = sound_at(water, &entry->transmission, listener, span, from_ns, to_ns);
            water->found.count -= sound->power == 0;
        }
    }
    return (Sounds){water->found.items, water->found.count};
}

bool water_is_blocked(Water *water, unsigned listener, unsigned channel, int64_t from_ns,
                      int64_t to_ns) {
    Span span = channel_span(water->band, channel);
    EACH (entry, water->lanes[channel + 1]) {
        const Transmission *transmission = &entry->transmission;
        if (transmission->role != ROLE__PRIMARY && transmission->role != ROLE__JAMMER)
            continue;
        double power = sound_at(water, transmission, listener, span, from_ns, to_ns).power;
        if (power > 0 && power > geometry_noise(water->geometry, span))
            return true;
    }
    return false;
}

bool water_has_primary(const Water *water, unsigned channel, int64_t time_ns) {
    EACH (entry, water->lanes[channel + 1])
        if (entry->transmission.role == ROLE__PRIMARY && entry->transmission.start_ns <= time_ns &&
            time_ns < entry->transmission.end_ns)
            return true;
    return false;
}
