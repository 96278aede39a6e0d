#include "cli/report/trial_logs.h"

#include "channel-emu/metrics/metrics.h"
#include "lib/core/file.h"
#include "lib/report/mean.h"
#include "lib/report/rows.h"

enum { NODES = SHORT_ADDRESS_ALL };

// Times are by the clock of the node that logged it.
typedef struct {
    unsigned node, source, destination, stamp;
    bool is_ack, has_packet;
    unsigned origin, final, number;
    double time_s, made_s, bytes;
} Row;

typedef LIST(Row) Rows;

typedef struct {
    bool has_log;
    double first_s, last_s, offset_s; // the last is its clock's, and NaN until that is known
    json_int_t made, sent, heard, lost, refused, modem_losses;
} NodeLog;

typedef struct {
    const Scenario *scenario;
    unsigned node; // whose log is being read
    NodeLog nodes[NODES];
    Rows sent, heard, decoded;
    Mean lags[NODES][NODES]; // from a frame's sending by one clock to its arrival by the other
} Logs;

// ---- Reading ----

static void take_row(void *context, char *const *fields) {
    enum {
        TIME,
        EVENT,
        KIND,
        SOURCE,
        DESTINATION,
        STAMP,
        ORIGIN,
        FINAL,
        NUMBER,
        MADE,
        COUNT,
        FIELDS
    };
    Logs *logs = context;
    NodeLog *log = &logs->nodes[logs->node];
    double values[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        values[i] =
            fmin(fmax(0, strtod(fields[i], NULL)), i == TIME || i == MADE ? 1e11 : UINT32_MAX);
    Row row = {logs->node,           values[SOURCE],  values[DESTINATION], values[STAMP],
               *fields[KIND] == 'a', *fields[ORIGIN], values[ORIGIN],      values[FINAL],
               values[NUMBER],       values[TIME],    values[MADE],        values[COUNT]};
    const char *event = fields[EVENT];
    log->first_s = log->first_s ?: row.time_s;
    log->last_s = fmax(log->last_s, row.time_s);
    log->made += strcmp(event, "made") == 0 ? (json_int_t)values[COUNT] : 0;
    log->lost += strcmp(event, "lost") == 0;
    log->refused += strcmp(event, "replayed") == 0 || strcmp(event, "foreign") == 0;
    log->modem_losses += strcmp(event, "modem_down") == 0;
    if (row.source >= NODES || row.origin >= NODES)
        return;
    if (strcmp(event, "sent") == 0) {
        *APPEND(logs->sent) = row;
        log->sent++;
    } else if (strcmp(event, "heard") == 0) {
        *APPEND(logs->heard) = row;
        log->heard++;
    } else if (strcmp(event, "decoded") == 0) {
        *APPEND(logs->decoded) = row;
    }
}

static bool read_folder(Logs *logs, const char *folder, Error *error) {
    static const char *const columns[] = {"time_s",      "event",  "kind",   "source",
                                          "destination", "stamp",  "origin", "final",
                                          "number",      "made_s", "count",  NULL};
    size_t size;
    char *path = text_format("%s/node.txt", folder),
         *name = file_read(path, NAME_LIMIT + 16, &size, error);
    int index = name ? scenario_find(logs->scenario, strtok(name, "\r\n") ?: "") : -1;
    bool read = name && ((index >= 0 && index < NODES) ||
                         FAIL(error, STATUS_BAD_INPUT,
                              "%s: its node is not in the first folder's scenario", folder));
    if (read) {
        logs->nodes[logs->node = index].has_log = true;
        read = rows_read(folder, "frames.csv", columns, take_row, logs, error);
    }
    free(name);
    free(path);
    return read;
}

// ---- Joining ----

static int by_frame(const void *left, const void *right) {
    const Row *a = left, *b = right;
    unsigned keys[][2] = {{a->source, b->source},
                          {a->stamp, b->stamp},
                          {a->is_ack, b->is_ack},
                          {a->destination, b->destination}};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static const Row *sending_of(const Logs *logs, const Row *heard) {
    return logs->sent.count
               ? bsearch(heard, logs->sent.items, logs->sent.count, sizeof(Row), by_frame)
               : NULL;
}

// Frames in both directions tell the travel time from the clocks' difference. Nodes that no such
// link joins are taken to agree.
static void align_clocks(Logs *logs, unsigned node, double offset_s) {
    logs->nodes[node].offset_s = offset_s;
    for (unsigned other = 0; other < NODES; other++) {
        double ahead_s =
            (mean_value(&logs->lags[node][other]) - mean_value(&logs->lags[other][node])) / 2;
        if (!isnan(ahead_s) && isnan(logs->nodes[other].offset_s))
            align_clocks(logs, other, offset_s + ahead_s);
    }
}

static double common_s(const Logs *logs, unsigned node, double time_s) {
    return time_s - logs->nodes[node].offset_s;
}

// A packet that has been sent. A relay knows only 16 bits of its number, so a key may come round
// again.
typedef struct {
    uint32_t key;
    double made_s;
    bool has_arrived;
} Packet;

typedef LIST(Packet) Packets;

static uint32_t key_of(const Row *row) {
    return row->origin << 16 | (row->number & UINT16_MAX);
}

static int by_key_and_time(const void *left, const void *right) {
    const Packet *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key)
               ?: (a->made_s > b->made_s) - (a->made_s < b->made_s);
}

// In order, and with a copy for each try.
static Packets list_packets(const Logs *logs) {
    Packets packets = {0};
    EACH (sent, logs->sent)
        if (sent->has_packet && sent->origin == sent->node)
            *APPEND(packets) = (Packet){key_of(sent), common_s(logs, sent->node, sent->made_s)};
    if (packets.count)
        qsort(packets.items, packets.count, sizeof(Packet), by_key_and_time);
    return packets;
}

// The last with that key and time, or else the last before it; or NULL.
static Packet *packet_until(Packets packets, Packet sought) {
    size_t low = 0;
    for (size_t high = packets.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_key_and_time(&packets.items[middle], &sought) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low && packets.items[low - 1].key == sought.key ? &packets.items[low - 1] : NULL;
}

// Only a packet's first arrival counts. By clocks that could not be aligned, it may seem to have
// arrived before it was made.
static void deliver(Packets packets, const Row *row, double arrival_s, Mean *delays) {
    Packet *packet = packet_until(packets, (Packet){key_of(row), arrival_s})
                         ?: packet_until(packets, (Packet){key_of(row), INFINITY});
    if (!packet || packet->has_arrived)
        return;
    packet->has_arrived = true;
    mean_add(delays, arrival_s - packet->made_s);
}

// Only its destination's log can tell that a packet arrived.
static bool has_witness(const Logs *logs, unsigned origin) {
    const ActorSpec *actors = logs->scenario->actors.items;
    int sink = actors[origin].node.destination;
    if (sink < 0 || (sink < NODES && logs->nodes[sink].has_log))
        return true;
    fprintf(stderr, "warning: there is no log of `%s`, so the packets of `%s` are left out\n",
            actors[sink].name, actors[origin].name);
    return false;
}

static json_t *network_json(const Logs *logs) {
    Packets made = list_packets(logs);
    Mean delays = {0};
    EACH (heard, logs->heard) {
        const Row *sent = sending_of(logs, heard);
        const ActorSpec *node = &logs->scenario->actors.items[heard->node];
        bool is_addressed = heard->destination == heard->node || heard->destination == ADDRESS_ALL;
        if (sent && sent->has_packet && is_addressed &&
            (sent->final == heard->node || sent->final == ADDRESS_ALL) &&
            !logs->scenario->network.erasure.n &&
            heard->bytes >= (double)node_overhead_bytes(node) &&
            heard->bytes <= PACKET_PAYLOAD_LIMIT_BYTES)
            deliver(made, sent,
                    common_s(logs, heard->node, heard->time_s) +
                        to_seconds(node_airtime_ns(node, (size_t)heard->bytes -
                                                             node_overhead_bytes(node))),
                    &delays);
    }
    EACH (decoded, logs->decoded)
        deliver(made, decoded, common_s(logs, decoded->node, decoded->time_s), &delays);
    free(made.items);
    json_int_t offered = 0;
    for (unsigned i = 0; i < NODES; i++)
        offered += logs->nodes[i].made && has_witness(logs, i) ? logs->nodes[i].made : 0;
    return json_pack("{sI sI so so}", "offered", offered, "delivered", (json_int_t)delays.count,
                     "delivery_ratio", number_or_null((double)delays.count / (double)offered),
                     "delay_s", number_or_null(mean_value(&delays)));
}

// Of the frames that were sent while the receiver ran.
static json_t *link_json(const Logs *logs, unsigned from, unsigned to) {
    const NodeLog *receiver = &logs->nodes[to];
    double sent = 0, heard = (double)logs->lags[from][to].count;
    EACH (frame, logs->sent) {
        double time_s = common_s(logs, from, frame->time_s) + receiver->offset_s;
        sent += frame->node == from && time_s >= receiver->first_s && time_s <= receiver->last_s;
    }
    const ActorSpec *actors = logs->scenario->actors.items;
    double delay_s = (mean_value(&logs->lags[from][to]) + mean_value(&logs->lags[to][from])) / 2;
    return !sent ? NULL
                 : json_pack("{ss ss sf sf so}", "from", actors[from].name, "to", actors[to].name,
                             "sent", sent, "frame_loss", fmax(0, 1 - heard / sent), "delay_s",
                             number_or_null(delay_s));
}

static json_t *summarise(Logs *logs) {
    if (logs->sent.count)
        qsort(logs->sent.items, logs->sent.count, sizeof(Row), by_frame);
    EACH (heard, logs->heard)
        if (sending_of(logs, heard))
            mean_add(&logs->lags[heard->source][heard->node],
                     heard->time_s - sending_of(logs, heard)->time_s);
    for (unsigned i = 0; i < NODES; i++)
        logs->nodes[i].offset_s = NAN;
    for (unsigned i = 0; i < NODES; i++)
        if (isnan(logs->nodes[i].offset_s))
            align_clocks(logs, i, 0);
    json_t *nodes = json_object(), *links = json_array();
    for (unsigned i = 0; i < NODES; i++) {
        const NodeLog *log = &logs->nodes[i];
        if (log->has_log)
            json_object_set_new(
                nodes, logs->scenario->actors.items[i].name,
                json_pack("{sI sI sI sI sI sI sf sf}", "made", log->made, "sent", log->sent,
                          "heard", log->heard, "lost", log->lost, "refused", log->refused,
                          "modem_losses", log->modem_losses, "duration_s",
                          log->last_s - log->first_s, "clock_offset_s", log->offset_s));
        for (unsigned to = 0; log->has_log && to < NODES; to++) {
            json_t *link = to != i && logs->nodes[to].has_log ? link_json(logs, i, to) : NULL;
            if (link)
                json_array_append_new(links, link);
        }
    }
    return json_pack("{ss ss so so so}", "version", SEAJAM_VERSION, "title", logs->scenario->title,
                     "network", network_json(logs), "nodes", nodes, "links", links);
}

json_t *trial_logs_join(const Scenario *scenario, Names folders, Error *error) {
    Logs *logs = NEW(Logs);
    logs->scenario = scenario;
    bool done = true;
    EACH (folder, folders)
        done = done && read_folder(logs, *folder, error);
    json_t *summary = done ? summarise(logs) : NULL;
    free(logs->sent.items);
    free(logs->heard.items);
    free(logs->decoded.items);
    free(logs);
    return summary;
}
