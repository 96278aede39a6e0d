#include "channel-emu/server/roster.h"

#include "channel-emu/server/replies.h"
#include "lib/core/clock.h"
#include "lib/scenario/ports.h"

enum {
    BURST_LIMIT = 1000, // messages in a second that answer no Wake
    LOSS_LIMIT = 100,   // after which an actor may not rejoin
};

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

// Only their greetings tell which nodes these are, so the engine cannot put it in a Setup.
static void list_unlabelled(const Roster *roster, Wake *wake, Arena *arena) {
    size_t count = roster->run->scenario->actors.count;
    wake->unlabelled = ARENA_ARRAY(arena, uint32_t, count);
    for (unsigned i = 0; i < count; i++)
        if (spec_of(roster, i)->role == ROLE__NODE && roster->peers[i].unlabelled)
            wake->unlabelled[wake->n_unlabelled++] = i;
}

void roster_wake(Roster *roster, unsigned actor) {
    Peer *peer = &roster->peers[actor];
    Run *run = roster->run;
    Wake wake = *emulator_wake(run->emulator, actor);
    Arena arena = {0};
    if (wake.turn == 1 && !peer->unlabelled && actor_has_datagrams(spec_of(roster, actor)))
        list_unlabelled(roster, &wake, &arena);
    ToActor message = {PROTOBUF_C_MESSAGE_INIT(&to_actor__descriptor), TO_ACTOR__BODY_WAKE,
                       .wake = &wake};
    packet_encode(&peer->wake, &message.base);
    arena_release(&arena);
    gate_send(roster->gate, &peer->route, &peer->wake);
    pacer_note_wakeup(&run->pacer, wake.now_ns);

    peer->turn = wake.turn;
    peer->woken_wall_ns = wall_clock_ns();
    // Its first answer may take a while, as it sets itself up; at the start, that can be waited
    // for.
    peer->holds_clock = !spec_of(roster, actor)->external || !run->pacer.origin_wall_ns ||
                        (wake.turn == 1 && wake.now_ns == 0);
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
        reply_stop(roster->gate, &peer->route, error->text);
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
        reply_stop(roster->gate, &letter->route, refusal);
        free(refusal);
        return;
    }
    reply_waiting(roster->gate, &letter->route, roster->run->scenario);
    if (peer->state == PEER_JOINED) {
        if (peer->rival_session != session || !peer->rival_wall_ns)
            peer->rival_wall_ns = wall_clock_ns();
        peer->rival_session = session;
        return;
    }
    const Hello *hello = letter->message->hello;
    emulator_introduce(roster->run->emulator, letter->actor, hello->behaviour, hello->wants_sinr);
    if (peer->state == PEER_LOST)
        emulator_rejoin(roster->run->emulator, letter->actor);
    roster->expected -= peer->state == PEER_EXPECTED;
    *peer = (Peer){PEER_JOINED,
                   session,
                   letter->route,
                   wall_clock_ns(),
                   peer->wake,
                   .losses = peer->losses,
                   .unlabelled = !hello->labels};
}

void roster_catch_up(Roster *roster, int64_t wall_ns) {
    Run *run = roster->run;
    if (run->pacer.origin_wall_ns && !roster->holding)
        emulator_advance(run->emulator, earlier(pacer_virtual_ns(&run->pacer, wall_ns),
                                                emulator_next_ns(run->emulator) - 1));
}

static bool take_answer(Roster *roster, unsigned actor, const Plan *plan, Error *error) {
    Peer *peer = &roster->peers[actor];
    if (!peer->holds_clock)
        roster_catch_up(roster, peer->heard_wall_ns - PATIENCE_NS);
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

static void note_dialogue(const Roster *roster, unsigned actor, const Dialogue *dialogue) {
    Run *run = roster->run;
    if (!run->results || !run->pacer.origin_wall_ns || spec_of(roster, actor)->role != ROLE__MODEM)
        return;
    for (size_t i = 0; i < dialogue->n_parts; i++) {
        const SerialBytes *part = dialogue->parts[i];
        int64_t wall_ns =
            later(wall_clock_ns() - later(0, part->age_ns), run->pacer.origin_wall_ns);
        run_add_serial(run, actor, pacer_virtual_ns(&run->pacer, wall_ns), part);
    }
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
            roster_catch_up(roster, peer->heard_wall_ns);
        emulator_knock(roster->run->emulator, letter->actor);
    } else if (message->body_case == TO_CHANNEL__BODY_DIALOGUE) {
        note_dialogue(roster, letter->actor, message->dialogue);
    } else if ((is_plan ? message->plan->turn : 0) == answered_turn) {
        // A repeat. An older one is a straggler from a connection that has been replaced.
        peer->route = letter->route;
        if (peer->woken_wall_ns)
            gate_send(roster->gate, &peer->route, &peer->wake);
        else
            reply_waiting(roster->gate, &peer->route, roster->run->scenario);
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
        reply_stop(roster->gate, &letter->route,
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

void roster_hold(Roster *roster, const Letter *letter) {
    const Peer *peer = &roster->peers[letter->actor];
    if (peer->state != PEER_JOINED)
        reply_stop(roster->gate, &letter->route, "refused: the run is over");
    else if (letter->message && letter->message->body_case == TO_CHANNEL__BODY_DIALOGUE)
        note_dialogue(roster, letter->actor, letter->message->dialogue);
    else
        reply_waiting(roster->gate, &letter->route, roster->run->scenario);
}

void roster_dismiss(Roster *roster, unsigned actor, const char *failure) {
    Peer *peer = &roster->peers[actor];
    if (peer->state != PEER_JOINED)
        return;
    char *refusal = failure ? text_format("the run ended early: %s", failure) : NULL;
    reply_stop(roster->gate, &peer->route, refusal);
    peer->state = PEER_DISMISSED;
    free(refusal);
}
