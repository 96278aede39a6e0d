// Three things lose a frame: a low SINR, which a slower rate mends; a jammer that reacts, which a
// short frame outruns; and chance, which nothing mends. The node keeps a Bayesian belief over all
// three for each neighbour, and sends the frame whose expected goodput is highest. The belief fades
// with time, which makes it try a faster frame now and then.
#include "node/stack.h"

#include "lib/phy/signalling.h"

enum {
    SINRS = 32,  // mean SINRs, from the least on
    SPREADS = 3, // of the fading round that
    CHANNELS = SINRS * SPREADS,
    WINDOWS = 28, // how long a frame is left in peace; the last is for ever
    CHANCES = 3,
    MARGINS = 256, // in steps of half a decibel
};
static const double least_sinr_db = -30, sinr_step_db = 2, spreads_db[SPREADS] = {0.7, 2, 4};
static const double least_window_s = 0.04, window_step = 1.25;
static const float spared_by_chance[CHANCES] = {0.98f, 0.7f, 0.35f}, fluke = 0.002f;
static const double memory_s = 4000, drift_s = 80;

// One way to send the packet in hand.
typedef struct {
    double bit_rate;
    size_t payload_bytes;
    int window;     // the shortest that it outruns
    double need_db; // the SINR at which half arrive
} Option;

typedef struct {
    unsigned hop;
    int64_t learnt_ns;
    float weights[WINDOWS][CHANCES][CHANNELS];
} Belief;

struct RateControl {
    LIST(Belief) beliefs;
    Option chosen;
    float decoded[SPREADS][MARGINS]; // by the SINR's margin over the need
};

RateControl *rate_control_create(void) {
    RateControl *control = NEW(RateControl);
    for (int spread = 0; spread < SPREADS; spread++)
        for (int i = 0; i < MARGINS; i++)
            control->decoded[spread][i] =
                (float)(1 / (1 + exp((MARGINS / 2.0 - i) / 2 / spreads_db[spread])));
    return control;
}

void rate_control_destroy(RateControl *control) {
    if (control)
        free(control->beliefs.items);
    free(control);
}

// ---- The belief ----

static void forget(Belief *belief, double share) {
    for (int window = 0; window < WINDOWS; window++) {
        double prior = (window == WINDOWS - 1 ? 0.5 : 0.5 / (WINDOWS - 1)) / CHANCES / CHANNELS;
        float *weights = *belief->weights[window];
        for (int i = 0; i < CHANCES * CHANNELS; i++)
            weights[i] += (float)(share * (prior - weights[i]));
    }
}

// Slow fading moves the mean SINR by a step now and then.
static void drift(Belief *belief, float share) {
    for (int row = 0; row < WINDOWS * CHANCES; row++) {
        float *weights = belief->weights[row / CHANCES][row % CHANCES], flows[CHANNELS - SPREADS];
        for (int i = 0; i < CHANNELS - SPREADS; i++)
            flows[i] = share * (weights[i] - weights[i + SPREADS]);
        for (int i = 0; i < CHANNELS - SPREADS; i++) {
            weights[i] -= flows[i];
            weights[i + SPREADS] += flows[i];
        }
    }
}

static Belief *belief_in(RateControl *control, unsigned hop) {
    EACH (belief, control->beliefs)
        if (belief->hop == hop)
            return belief;
    Belief *belief = APPEND(control->beliefs);
    *belief = (Belief){hop};
    forget(belief, 1);
    return belief;
}

static void find_decoded(const RateControl *control, double need_db, float chances[CHANNELS]) {
    long lowest = MARGINS / 2 + lround(2 * (least_sinr_db - need_db));
    for (int i = 0; i < CHANNELS; i++) {
        long margin = lowest + (long)(2 * sinr_step_db) * (i / SPREADS);
        chances[i] = control->decoded[i % SPREADS][later(0, earlier(margin, MARGINS - 1))];
    }
}

void rate_control_learn(Stack *stack, bool acked) {
    RateControl *control = stack->rate_control;
    Belief *belief = belief_in(control, stack->arq.next_hop);
    float decoded[CHANNELS], total = 0;
    find_decoded(control, control->chosen.need_db, decoded);
    for (int window = 0; window < WINDOWS; window++) {
        for (int chance = 0; chance < CHANCES; chance++) {
            float spared = window >= control->chosen.window ? spared_by_chance[chance] : 0;
            float *weights = belief->weights[window][chance];
            for (int i = 0; i < CHANNELS; i++) {
                float arrives = fluke + spared * decoded[i];
                total += weights[i] *= acked ? arrives : 1 - arrives;
            }
        }
    }
    float *weights = **belief->weights;
    for (int i = 0; i < WINDOWS * CHANCES * CHANNELS; i++)
        weights[i] /= total;
    double since_s = to_seconds(stack->now_ns - belief->learnt_ns);
    drift(belief, (float)fmin(0.25, since_s / drift_s));
    forget(belief, -expm1(-since_s / memory_s));
    belief->learnt_ns = stack->now_ns;
}

// ---- The choice ----

typedef struct {
    Stack *stack;
    size_t header_bytes;             // of the layers, in the frame's body
    int64_t room_ns;                 // for a frame and its Ack, in one exchange
    bool may_stretch;                // past the time of the scenario's own frames
    float spared[WINDOWS][CHANNELS]; // the belief that a frame which needs that window is spared
    Option best;
    double best_bps;
} Search;

static void sum_up(const Belief *belief, Search *search) {
    for (int window = WINDOWS; window-- > 0;) {
        for (int i = 0; i < CHANNELS; i++) {
            float sum = window + 1 < WINDOWS ? search->spared[window + 1][i] : 0;
            for (int chance = 0; chance < CHANCES; chance++)
                sum += spared_by_chance[chance] * belief->weights[window][chance][i];
            search->spared[window][i] = sum;
        }
    }
}

// A code mends the jammed end of a frame, as far as its redundancy goes.
static Option option_of(const Search *search, double bit_rate, size_t payload_bytes) {
    const Stack *stack = search->stack;
    const NodeSetup *node = stack_node(stack);
    double width_hz = stack->actor->setup->band->channel_hz;
    double frame_s =
        to_seconds(link_airtime_ns(stack, bit_rate, search->header_bytes + payload_bytes));
    bool is_coded = code_fits(node->code_rate, WAVEFORM__QPSK, bit_rate, width_hz);
    double eb_n0 = fmax(1, log(frame_s * bit_rate) - 1.8); // at which half have no wrong bit
    double sinr = eb_n0 * bit_rate / width_hz / from_db(is_coded * node->coding_gain_db);
    double exposed_s = frame_s * (is_coded ? node->code_rate : 1);
    int window = (int)ceil(log(exposed_s / least_window_s) / log(window_step));
    return (Option){bit_rate, payload_bytes, (int)later(0, earlier(window, WINDOWS - 1)),
                    to_db(fmax(sinr, shannon_sinr(bit_rate, width_hz)))};
}

static void consider(Search *search, double bit_rate, size_t payload_bytes) {
    Stack *stack = search->stack;
    int64_t frame_ns = link_airtime_ns(stack, bit_rate, search->header_bytes + payload_bytes);
    int64_t extra_ns = link_extra_ns(stack, bit_rate, frame_ns);
    const NetworkSetup *network = stack_network(stack);
    // Other MACs reserve the time of the usual frame, and wait for the usual Ack.
    bool is_waited_for =
        stack->mac->kind.adapts ||
        (bit_rate >= network->least_bit_rate &&
         frame_ns <= link_airtime_ns(stack, network->least_bit_rate, network->longest_body_bytes));
    bool fits =
        frame_ns + link_airtime_ns(stack, bit_rate, 0) <= search->room_ns + extra_ns + ROUNDING_NS;
    if ((frame_ns > LONGEST_FRAME_NS && extra_ns > 0) || (extra_ns > 0 && !search->may_stretch) ||
        !is_waited_for || !fits)
        return;
    // With no slots, a backoff follows each try.
    int64_t try_ns = (stack_is_slotted(stack) ? 1 : 2) * link_exchange_ns(stack) + extra_ns;
    double most_bps = 8 * (double)payload_bytes / to_seconds(try_ns);
    if (most_bps <= search->best_bps)
        return;
    Option option = option_of(search, bit_rate, payload_bytes);
    float decoded[CHANNELS], arrives = 0;
    find_decoded(stack->rate_control, option.need_db, decoded);
    for (int i = 0; i < CHANNELS; i++)
        arrives += search->spared[option.window][i] * decoded[i];
    double bps = arrives * most_bps;
    if (bps > search->best_bps) {
        search->best = option;
        search->best_bps = bps;
    }
}

// The most that fits in that time with its Ack, or 0.
static size_t payload_within(const Search *search, double bit_rate, size_t most, int64_t time_ns) {
    time_ns -= link_airtime_ns(search->stack, bit_rate, 0);
    size_t least = 0;
    while (least < most) {
        size_t middle = (least + most + 1) / 2;
        if (link_airtime_ns(search->stack, bit_rate, search->header_bytes + middle) <= time_ns)
            least = middle;
        else
            most = middle - 1;
    }
    return least;
}

// Short frames, and those that just fill some number of slots.
static void consider_lengths(Search *search, double bit_rate, size_t most) {
    static const size_t short_bytes[] = {8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768};
    static const int slots[] = {0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32};
    for (size_t i = 0; i < COUNT(short_bytes) && short_bytes[i] < most; i++)
        consider(search, bit_rate, short_bytes[i]);
    size_t bytes = 0;
    for (size_t i = 0; i < COUNT(slots) && bytes < most; i++) {
        int64_t time_ns = search->room_ns + slots[i] * link_exchange_ns(search->stack);
        if ((bytes = payload_within(search, bit_rate, most, time_ns)))
            consider(search, bit_rate, bytes);
    }
}

// A longer frame could run into a primary that wakes, or into its peer's turn.
static bool may_stretch(const Stack *stack) {
    const NodeSetup *node = stack_node(stack);
    return stack->mac->kind.adapts && stack->mac->kind.time != TIME_OWN_SLOTS &&
           !node->takes_turns && isinf(access_primary_db(stack));
}

// A slot is made for each link's own frame, so a far link may have no room for a near one's.
static int64_t room_ns(const Stack *stack) {
    if (!stack_is_slotted(stack))
        return link_usual_ns(stack);
    const NetworkSetup *network = stack_network(stack);
    double bit_rate = stack_node(stack)->bit_rate;
    int64_t own_ns =
        link_airtime_ns(stack, bit_rate, network->body_bytes) + link_airtime_ns(stack, bit_rate, 0);
    int64_t spare_ns = traffic_duration_ns(stack->actor->setup->timing) + network->overrun_ns -
                       2 * network->reach_ns - stack->modem->turnaround_ns;
    return earlier(link_usual_ns(stack), later(own_ns, spare_ns));
}

void rate_control_choose(Stack *stack, size_t header_bytes) {
    Payload *payload = &stack->arq.packet->payload;
    const NodeSetup *node = stack_node(stack);
    bool is_filling = stack->queue.is_saturated && !stack->arq.packet->hops && !stack_relays(stack);
    Search search = {stack, header_bytes, room_ns(stack), may_stretch(stack)};
    search.best =
        option_of(&search, node->bit_rate, is_filling ? node->payload_bytes : payload->size);
    sum_up(belief_in(stack->rate_control, stack->arq.next_hop), &search);
    size_t overhead = frame_overhead_bytes(link_format(stack)) + search.header_bytes;
    Modulation mode;
    for (unsigned step = 0; (mode = stack->modem->mode(stack->modem, step)).bit_rate; step++) {
        size_t most = stack->modem->most_bytes(stack->modem, mode) - overhead;
        if (mode.bit_rate <= search.best_bps)
            break;
        if (is_filling)
            consider_lengths(&search, mode.bit_rate, earlier((int64_t)most, PAYLOAD_LIMIT_BYTES));
        else if (payload->size <= most)
            consider(&search, mode.bit_rate, payload->size);
    }
    stack->rate_control->chosen = search.best;
    stack->access.decision.modulation = (Modulation){
        search.best_bps ? stack->modem->mode(stack->modem, 0).waveform : node->modulation,
        search.best.bit_rate};
    payload->size = search.best.payload_bytes;
}
