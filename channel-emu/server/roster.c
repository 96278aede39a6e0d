#include "channel-emu/server/roster.h"

#include "lib/core/clock.h"
#include "lib/core/utf8.h"

enum {
    BURST_LIMIT = 1000, // messages in a second that answer no Wake
    LOSS_LIMIT = 100,   // after which an actor may not rejoin
};

// Actors repeat themselves once a second. So one that is cut off for the whole deadline may have
// last spoken a second before, and may speak again only a second after.
static const int64_t repeat_ns = SECOND_NS, reconnection_ns = SECOND_NS / 2;

// How long an answer may be awaited.
static int64_t answer_limit_ns(const Scenario *scenario) {
    return to_ns(scenario->deadline_s) + repeat_ns + reconnection_ns;
}

static int64_t silence_limit_ns(const Scenario *scenario) {
    return repeat_ns + answer_limit_ns(scenario);
}

static const ActorSpec *spec_of(const Roster *roster, unsigned actor) {
    return &roster->run->scenario->actors.items[actor];
}

Roster roster_create(Run *run, Gate *gate) {
    size_t count = run->scenario->actors.count;
    return (Roster){run, gate, NEW_ARRAY(Peer, count), .expected = count};
}

void roster_release(Roster *roster) {
    for (size_t i = 0; i < roster->run->scenario->actors.count; i++)
        free(roster->peers[i].wake.bytes);
    free(roster->peers);
}

static void send_once(Roster *roster, const Route *route, ToActor message) {
    Packet packet = {0};
    packet_encode(&packet, &message.base);
    gate_send(roster->gate, route, &packet);
    free(packet.bytes);
}

static void send_stop(Roster *roster, const Route *route, const char *refusal) {
    Stop stop = {PROTOBUF_C_MESSAGE_INIT(&stop__descriptor), utf8_repair(refusal ?: "")};
    send_once(roster, route,
              (ToActor){PROTOBUF_C_MESSAGE_INIT(&to_actor__descriptor), TO_ACTOR__BODY_STOP,
                        .stop = &stop});
    free(stop.refusal);
}

static void send_waiting(Roster *roster, const Route *route) {
    // The emulator's patience runs out first, so that it is the one to name the fault.
    Waiting waiting = {PROTOBUF_C_MESSAGE_INIT(&waiting__descriptor),
                       silence_limit_ns(roster->run->scenario) + reconnection_ns};
    send_once(roster, route,
              (ToActor){PROTOBUF_C_MESSAGE_INIT(&to_actor__descriptor), TO_ACTOR__BODY_WAITING,
                        .waiting = &waiting});
}

void roster_wake(Roster *roster, unsigned actor) {
    Peer *peer = &roster->peers[actor];
    Run *run = roster->run;
    const Wake *wake = emulator_wake(run->emulator, actor);
    ToActor message = {PROTOBUF_C_MESSAGE_INIT(&to_actor__descriptor), TO_ACTOR__BODY_WAKE,
                       .wake = (Wake *)wake};
    packet_encode(&peer->wake, &message.base);
    gate_send(roster->gate, &peer->route, &peer->wake);
    pacer_note_wakeup(&run->pacer, wake->now_ns);

    peer->turn = wake->turn;
    peer->woken_wall_ns = wall_clock_ns();
    // Its first answer may take a while, as it sets itself up; at the start, that can be waited
    // for.
    peer->holds_clock = !spec_of(roster, actor)->external || !run->pacer.origin_wall_ns ||
                        (wake->turn == 1 && wake->now_ns == 0);
    roster->holding += peer->holds_clock;
    roster->awaited++;
}

static void stop_awaiting(Roster *roster, Peer *peer) {
    roster->holding -= peer->holds_clock;
    roster->awaited -= peer->woken_wall_ns != 0;
    peer->holds_clock = false;
    peer->woken_wall_ns = 0;
}

bool roster_lose(Roster *roster, unsigned actor, const char *cause, Error *error) {
    Peer *peer = &roster->peers[actor];
    const ActorSpec *spec = spec_of(roster, actor);
    if (peer->state == PEER_LOST)
        return true;
    error_set(error, STATUS_FAILED, "%s `%s` %s", role_name(spec->role), spec->name, cause);
    if (peer->state == PEER_JOINED)
        send_stop(roster, &peer->route, error->text);
    roster->expected -= peer->state == PEER_EXPECTED;
    stop_awaiting(roster, peer);
    peer->state = PEER_LOST;
    peer->losses++;
    emulator_lose(roster->run->emulator, actor, error->text);
    if (roster->run->scenario->on_loss == ON_LOSS_FAIL)
        return false;
    fprintf(stderr, "Going on without it: %s.\n", error->text);
    return true;
}

static bool lose_for_breach(Roster *roster, unsigned actor, const char *breach, Error *error) {
    char *cause = text_format("broke the protocol: %s", breach);
    bool goes_on = roster_lose(roster, actor, cause, error);
    free(cause);
    return goes_on;
}

// The caller frees the text. NULL if there is nothing against it.
static char *objection(const Roster *roster, const Letter *letter) {
    const Hello *hello = letter->message->hello;
    const ActorSpec *spec = spec_of(roster, letter->actor);
    const Peer *peer = &roster->peers[letter->actor];
    uint64_t session = letter->message->session;
    if (hello->protocol != PROTOCOL_VERSION)
        return text_format("refused: the emulator speaks protocol %d, not %u", PROTOCOL_VERSION,
                           hello->protocol);
    if (strcmp(hello->name, spec->name) != 0)
        return text_format("refused: this key admits `%s` and nobody else", spec->name);
    if (hello->role != spec->role)
        return text_format("refused: `%s` is a %s, not a %s", spec->name, role_name(spec->role),
                           role_name(hello->role));
    if (peer->state == PEER_JOINED && peer->rival_session == session && peer->rival_wall_ns &&
        peer->heard_wall_ns > peer->rival_wall_ns)
        return text_format("refused: `%s` has joined already", spec->name);
    if (peer->state == PEER_LOST && (peer->session == session || peer->losses >= LOSS_LIMIT))
        return text_format("refused: `%s` was given up for lost", spec->name);
    return NULL;
}

// A newcomer with a joined actor's key waits until that one either speaks or is lost.
static void greet(Roster *roster, const Letter *letter) {
    Peer *peer = &roster->peers[letter->actor];
    uint64_t session = letter->message->session;
    char *refusal = objection(roster, letter);
    if (refusal) {
        send_stop(roster, &letter->route, refusal);
        free(refusal);
        return;
    }
    send_waiting(roster, &letter->route);
    if (peer->state == PEER_JOINED) {
        if (peer->rival_session != session || !peer->rival_wall_ns)
            peer->rival_wall_ns = wall_clock_ns();
        peer->rival_session = session;
        return;
    }
    if (peer->state == PEER_LOST)
        emulator_rejoin(roster->run->emulator, letter->actor);
    roster->expected -= peer->state == PEER_EXPECTED;
    *peer = (Peer){PEER_JOINED,     session,    letter->route,
                   wall_clock_ns(), peer->wake, .losses = peer->losses};
}

// Lets virtual time catch up with the wall clock, short of the next event. What an actor then asks
// for is judged by when it really came.
static void catch_up(Roster *roster, int64_t wall_ns) {
    Run *run = roster->run;
    if (run->pacer.origin_wall_ns && !roster->holding)
        emulator_advance(run->emulator, earlier(pacer_virtual_ns(&run->pacer, wall_ns),
                                                emulator_next_ns(run->emulator) - 1));
}

static bool take_answer(Roster *roster, unsigned actor, const Plan *plan, Error *error) {
    Peer *peer = &roster->peers[actor];
    if (!peer->holds_clock)
        catch_up(roster, peer->heard_wall_ns - PATIENCE_NS);
    Error breach;
    if (!emulator_answer(roster->run->emulator, actor, plan, &breach))
        return lose_for_breach(roster, actor, breach.text, error);
    stop_awaiting(roster, peer);
    return true;
}

static bool is_flooding(Peer *peer) {
    if (peer->heard_wall_ns - peer->burst_wall_ns > SECOND_NS) {
        peer->burst_wall_ns = peer->heard_wall_ns;
        peer->burst = 0;
    }
    return ++peer->burst > BURST_LIMIT;
}

static bool converse(Roster *roster, const Letter *letter, Error *error) {
    Peer *peer = &roster->peers[letter->actor];
    const ToChannel *message = letter->message;
    bool is_plan = message->body_case == TO_CHANNEL__BODY_PLAN;
    uint64_t answered_turn = peer->turn - (peer->woken_wall_ns != 0);
    peer->heard_wall_ns = wall_clock_ns();
    if (is_plan && (message->plan->turn > answered_turn || !message->plan->turn)) {
        peer->route = letter->route;
        return take_answer(roster, letter->actor, message->plan, error);
    }
    if (is_flooding(peer))
        return lose_for_breach(roster, letter->actor, "it flooded the emulator", error);

    if (message->body_case == TO_CHANNEL__BODY_KNOCK) {
        if (!roster->run->pacer.speed)
            return lose_for_breach(roster, letter->actor, "it knocked outside real time", error);
        if (!roster->awaited)
            catch_up(roster, peer->heard_wall_ns);
        emulator_knock(roster->run->emulator, letter->actor);
    } else if ((is_plan ? message->plan->turn : 0) == answered_turn) {
        // A repeat. An older one is a straggler from a connection that has been replaced.
        peer->route = letter->route;
        if (peer->woken_wall_ns)
            gate_send(roster->gate, &peer->route, &peer->wake);
        else
            send_waiting(roster, &peer->route);
    }
    return true;
}

bool roster_read(Roster *roster, const Letter *letter, Error *error) {
    const Peer *peer = &roster->peers[letter->actor];
    const ToChannel *message = letter->message;
    bool joined = peer->state == PEER_JOINED;
    bool readable = message && message->body_case != TO_CHANNEL__BODY__NOT_SET;
    if (joined && !readable)
        return lose_for_breach(roster, letter->actor, "it sent something that is no message",
                               error);
    if (joined && message->session == peer->session)
        return converse(roster, letter, error);
    if (readable && message->body_case == TO_CHANNEL__BODY_HELLO)
        greet(roster, letter);
    else
        send_stop(roster, &letter->route,
                  peer->state == PEER_LOST ? "refused: this actor was given up for lost"
                                           : "refused: an actor begins with a Hello");
    return true;
}

bool roster_check_deadlines(Roster *roster, Error *error) {
    const Scenario *scenario = roster->run->scenario;
    int64_t now_ns = wall_clock_ns();
    int64_t heard_by_ns = now_ns - silence_limit_ns(scenario);
    int64_t woken_by_ns = now_ns - answer_limit_ns(scenario);
    for (unsigned i = 0; i < scenario->actors.count; i++) {
        const Peer *peer = &roster->peers[i];
        bool silent = peer->heard_wall_ns < heard_by_ns;
        bool unanswering = peer->woken_wall_ns && peer->woken_wall_ns < woken_by_ns;
        if (peer->state != PEER_JOINED || !(silent || unanswering))
            continue;
        char cause[100];
        snprintf(cause, sizeof cause, "did not answer within the deadline of %g s",
                 scenario->deadline_s);
        if (!roster_lose(roster, i, cause, error))
            return false;
    }
    return true;
}

void roster_forgive(Roster *roster, int64_t stall_ns) {
    for (size_t i = 0; i < roster->run->scenario->actors.count; i++) {
        Peer *peer = &roster->peers[i];
        peer->heard_wall_ns += stall_ns;
        peer->rival_wall_ns += peer->rival_wall_ns ? stall_ns : 0;
        peer->woken_wall_ns += peer->woken_wall_ns ? stall_ns : 0;
    }
}

void roster_dismiss(Roster *roster, const char *failure) {
    char *refusal = failure ? text_format("the run ended early: %s", failure) : NULL;
    for (size_t i = 0; i < roster->run->scenario->actors.count; i++)
        if (roster->peers[i].state == PEER_JOINED)
            send_stop(roster, &roster->peers[i].route, refusal);
    free(refusal);
}
