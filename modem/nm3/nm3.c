#include "modem/nm3/nm3.h"

#include "modem/nm3/packet.h"
#include "modem/nm3/survey.h"

#include <stdio.h>

enum {
    QUEUE_LIMIT = 64,
    SUPPLY_COUNTS = 21845, // 5 V
    RANGE_COUNTS_A_SECOND = 16000,
};
static const int64_t turnaround_ns = 40 * MILLISECOND_NS, timeout_ns = 4 * SECOND_NS;
// From a Wake to the sound, so that even an external modem's plan arrives in time.
static const int64_t lead_ns = 10 * MILLISECOND_NS;

// A command that needs the water. They are carried out one at a time.
typedef struct {
    Nm3Packet packet; // for a survey, only `kind` is set: to its letter
    bool abandoned;   // the host that asked has gone
} Job;

struct Nm3 {
    Actor *actor;
    uint8_t address, serial;
    Nm3Parser parser;
    HostLines output;
    HostLines news; // from the water, held back so as not to come between a command and its reply

    LIST(Job) queue;
    Job job;
    bool working;
    int64_t job_ends_ns, job_sent_ns; // the second is when its packet ended
    int64_t sending_until_ns;
};

static void *create(Actor *actor, Error *error) {
    (void)error;
    Nm3 *modem = NEW(Nm3);
    *modem = (Nm3){actor, actor->setup->modem->address};
    actor_listen(actor, nm3_mode.span, WAKE_ON__FRAME_END);
    return modem;
}

static void destroy(void *state) {
    Nm3 *modem = state;
    free(modem->output.items);
    free(modem->news.items);
    free(modem->queue.items);
    free(modem);
}

Nm3 *nm3_of(Actor *actor) {
    return actor->state;
}

static bool is_survey(const Job *job) {
    return job->packet.kind == 'N' || job->packet.kind == 'S';
}

static bool wants_ack(const Job *job) {
    return !job->abandoned &&
           (job->packet.kind == NM3_PING || job->packet.kind == NM3_UNICAST_WITH_ACK);
}

static bool awaits_ack(const Nm3 *modem) {
    return modem->working && wants_ack(&modem->job);
}

// ---- The serial line ----

static void refuse(Nm3 *modem) {
    lines_add(&modem->output, NULL, 0, "E");
}

static void enqueue(Nm3 *modem, const Nm3Command *command) {
    Job *job = APPEND(modem->queue);
    *job = (Job){{command->letter, modem->address, later(0, command->address), modem->serial++,
                  command->size}};
    memcpy(job->packet.payload, command->payload, command->size);
    // A precision of 0 prints a 0 as nothing, which leaves out the numbers that a command lacks.
    lines_add(&modem->output, NULL, 0, "$%c%.*d%.*d", command->letter,
              command->address == NM3_NO_ADDRESS ? 0 : 3, job->packet.destination,
              command->size ? 2 : 0, job->packet.size);
}

static void obey(Nm3 *modem, const Nm3Command *command) {
    if (command->letter == '?') {
        lines_add(&modem->output, NULL, 0, "#A%03dV%05d", modem->address, SUPPLY_COUNTS);
    } else if (command->letter == 'A') {
        modem->address = command->address;
        lines_add(&modem->output, NULL, 0, "#A%03d", modem->address);
    } else if (!command->letter || command->address == modem->address ||
               modem->queue.count == QUEUE_LIMIT) {
        refuse(modem);
    } else {
        enqueue(modem, command);
    }
}

void nm3_input(Nm3 *modem, const uint8_t *bytes, size_t size) {
    Nm3Command command;
    for (size_t i = 0; i < size; i++)
        if (nm3_parse(&modem->parser, bytes[i], &command))
            obey(modem, &command);
}

HostLines *nm3_output(Nm3 *modem) {
    if (!nm3_is_mid_command(modem))
        lines_take(&modem->output, &modem->news);
    return &modem->output;
}

bool nm3_is_mid_command(const Nm3 *modem) {
    return modem->parser.count > 0;
}

void nm3_give_up_command(Nm3 *modem) {
    modem->parser.count = 0;
    refuse(modem);
}

void nm3_hang_up(Nm3 *modem) {
    modem->parser.count = modem->output.count = modem->news.count = 0;
    modem->working &= !awaits_ack(modem);
    modem->job.abandoned = true;
    KEEP_IF(job, modem->queue, !is_survey(job));
    EACH (job, modem->queue)
        job->abandoned = true;
}

bool nm3_wants_waking(const Nm3 *modem) {
    return modem->queue.count && !modem->working;
}

// ---- The water ----

static void transmit(Nm3 *modem, const Nm3Packet *packet, int64_t start_ns) {
    Transmit *sound = actor_transmit(modem->actor, nm3_mode.span, nm3_mode.waveform, start_ns,
                                     nm3_airtime_ns(packet));
    nm3_pack(packet, actor_attach_data(modem->actor, sound, nm3_packed_size(packet)));
    modem->sending_until_ns = start_ns + sound->duration_ns;
}

// Exactly one turnaround after the request or not at all, or the range would be wrong.
static void answer(Nm3 *modem, const Heard *heard, Nm3Packet request) {
    Nm3Packet reply = {NM3_ACK, modem->address, request.source, request.serial};
    if (request.kind == NM3_VOLTAGE)
        request.size =
            snprintf((char *)request.payload, sizeof request.payload, "V%05d", SUPPLY_COUNTS);
    if (request.kind == NM3_VOLTAGE || request.kind == NM3_ECHO) {
        reply = (Nm3Packet){NM3_BROADCAST, modem->address, .size = request.size};
        memcpy(reply.payload, request.payload, request.size);
    }
    int64_t start_ns = heard->start_ns + heard->duration_ns + turnaround_ns;
    if (start_ns >= modem->sending_until_ns)
        transmit(modem, &reply, start_ns);
}

static void take_ack(Nm3 *modem, const Heard *heard, const Nm3Packet *ack) {
    const Nm3Packet *sent = &modem->job.packet;
    int64_t round_trip_ns = heard->start_ns - modem->job_sent_ns - turnaround_ns;
    if (!awaits_ack(modem) || ack->source != sent->destination ||
        ack->destination != sent->source || ack->serial != sent->serial || round_trip_ns < 0 ||
        heard->start_ns > modem->job_ends_ns)
        return;
    lines_add(&modem->news, NULL, 0, "#R%03dT%05ld", ack->source,
              lround(to_seconds(round_trip_ns) * RANGE_COUNTS_A_SECOND));
    modem->working = false;
}

static void receive(Nm3 *modem, const Heard *heard) {
    Nm3Packet packet;
    if (!nm3_unpack(heard, &packet))
        return;
    if (packet.kind == NM3_ACK) {
        take_ack(modem, heard, &packet);
    } else if (packet.kind == NM3_BROADCAST) {
        lines_add(&modem->news, packet.payload, packet.size, "#B%03d%02d", packet.source,
                  packet.size);
    } else if (packet.destination == modem->address) {
        if (packet.kind == NM3_UNICAST || packet.kind == NM3_UNICAST_WITH_ACK)
            lines_add(&modem->news, packet.payload, packet.size, "#U%02d", packet.size);
        if (packet.kind != NM3_UNICAST)
            answer(modem, heard, packet);
    }
}

static void start_job(Nm3 *modem, int64_t now_ns) {
    const Job *job = &modem->job;
    modem->job = modem->queue.items[0];
    DROP_FIRST(modem->queue, 1);
    modem->working = true;
    int64_t start_ns = later(now_ns + lead_ns, modem->sending_until_ns);
    if (is_survey(job)) {
        modem->job_ends_ns = survey_begin(modem->actor, (char)job->packet.kind, start_ns);
        return;
    }
    transmit(modem, &job->packet, start_ns);
    modem->job_sent_ns = modem->sending_until_ns;
    modem->job_ends_ns = wants_ack(job) ? start_ns + timeout_ns : modem->job_sent_ns;
}

static bool wake(void *state, const Wake *wake, Error *error) {
    (void)error;
    Nm3 *modem = state;
    for (size_t i = 0; i < wake->n_heard; i++)
        receive(modem, wake->heard[i]);
    if (!modem->job.abandoned)
        survey_report(wake, &modem->news);
    if (awaits_ack(modem) && wake->now_ns >= modem->job_ends_ns)
        lines_add(&modem->news, NULL, 0, "#TO");
    modem->working &= wake->now_ns < modem->job_ends_ns;

    int64_t opens_ns = slot_start_ns(modem->actor->setup->timing, 0);
    if (nm3_wants_waking(modem) && wake->now_ns >= opens_ns)
        start_job(modem, wake->now_ns);
    // An idle modem still wakes now and then, because a knock that is lost is not repeated.
    modem->actor->plan.wake_ns =
        modem->working ? modem->job_ends_ns : later(wake->now_ns + SECOND_NS, opens_ns);
    return true;
}

const Behaviour nm3_behaviour = {ROLE__MODEM, create, wake, destroy};
