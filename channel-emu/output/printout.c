#include "channel-emu/output/printout.h"

#include "channel-emu/metrics/metrics.h"
#include "lib/core/json.h"

#include <ctype.h>
#include <stdbool.h>
#include <unistd.h>

enum { MOST_ROWS = 12 };

char *summary_text(const json_t *summary) {
    char *json = json_dumps(summary, JSON_INDENT(2) | JSON_REAL_PRECISION(SUMMARY_DIGITS));
    char *text = text_format("%s\n", json);
    free(json);
    return text;
}

static const char *text(const json_t *object, const char *key) {
    const char *value = text_at(object, key);
    return value ? value : "";
}

static void print_share(FILE *file, const char *label, const json_t *object, const char *key) {
    if (json_is_number(json_object_get(object, key)))
        fprintf(file, "%s %.3f", label, number_at(object, key));
    else
        fprintf(file, "%s n/a", label);
}

static void print_frames(FILE *file, const json_t *actor) {
    fprintf(file, "    %.0f sent, %.0f delivered", number_at(actor, "sent"),
            number_at(actor, "delivered"));
    const char *cause, *separator = "; lost to: ";
    json_t *count;
    json_object_foreach (json_object_get(actor, "lost"), cause, count) {
        if (json_number_value(count) > 0) {
            fprintf(file, "%s%s %.0f", separator, strcmp(cause, "ack") == 0 ? "a lost Ack" : cause,
                    json_number_value(count));
            separator = ", ";
        }
    }
    fputc('\n', file);
}

static void print_node(FILE *file, const json_t *node, const json_t *setting) {
    if (*text(setting, "send_to")) {
        fprintf(file, " -> %s (%s)\n", text(setting, "send_to"), text(setting, "behaviour"));
        print_share(file, "    throughput", node, "throughput");
        print_share(file, ", jam probability", node, "jam_probability");
        print_share(file, ", collision rate", node, "collision_rate");
        fprintf(file, ", goodput %.1f bit/s\n", number_at(node, "goodput_bps"));
        print_frames(file, node);
    } else {
        fprintf(file, ": received %.0f frames\n", number_at(node, "received"));
    }
    if (number_at(node, "forgeries_heard"))
        fprintf(file, "    accepted %.0f of %.0f forgeries\n",
                number_at(node, "forgeries_accepted"), number_at(node, "forgeries_heard"));
    const json_t *datagrams = json_object_get(node, "datagrams");
    if (datagrams)
        fprintf(file,
                "    datagrams: %.0f queued, %.0f overflowed, %.0f delivered, %.0f undeliverable\n",
                number_at(datagrams, "queued"), number_at(datagrams, "overflowed"),
                number_at(datagrams, "delivered"), number_at(datagrams, "undeliverable"));
}

static void print_jammer(FILE *file, const json_t *jammer, const json_t *setting) {
    fprintf(file, " (%s): destroyed %.0f frames with %.1f J", text(setting, "behaviour"),
            number_at(jammer, "frames_destroyed"), number_at(jammer, "energy_j"));
    if (number_at(jammer, "frames_destroyed"))
        fprintf(file, ", %.3g J each", number_at(jammer, "energy_per_frame_j"));
    fputc('\n', file);
}

static void print_sniffer(FILE *file, const json_t *sniffer, const json_t *setting) {
    (void)setting;
    print_share(file, ": detection rate", sniffer, "detection_rate");
    print_share(file, ", false-alarm rate", sniffer, "false_alarm_rate");
    fputc('\n', file);
}

static void print_primary(FILE *file, const json_t *primary, const json_t *setting) {
    (void)setting;
    print_share(file, ": occupancy", primary, "occupancy");
    fputc('\n', file);
}

static void print_modem(FILE *file, const json_t *modem, const json_t *setting) {
    (void)setting;
    const json_t *audio = json_object_get(modem, "audio");
    if (audio) {
        fprintf(file, ": sent %.2f s of sound, with %.0f gaps; %.0f overruns, and %.2f s clipped\n",
                number_at(audio, "sent_s"), number_at(audio, "gaps"), number_at(audio, "overruns"),
                number_at(audio, "clipped_s"));
        return;
    }
    fprintf(file, ": received %.0f packets\n", number_at(modem, "received"));
    print_frames(file, modem);
}

static void print_actors(FILE *file, const json_t *summary) {
    static const struct {
        const char *section, *role;
        void (*print)(FILE *file, const json_t *metrics, const json_t *setting);
    } kinds[] = {{"nodes", "Node", print_node},
                 {"modems", "Modem", print_modem},
                 {"primaries", "Primary", print_primary},
                 {"jammers", "Jammer", print_jammer},
                 {"sniffers", "Sniffer", print_sniffer}};
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        size_t index, rows = 0;
        json_t *setting;
        json_array_foreach (json_object_get(json_object_get(summary, "setting"), "actors"), index,
                            setting) {
            const char *name = text(setting, "name");
            json_t *metrics = json_object_get(json_object_get(summary, kinds[kind].section), name);
            if (!metrics || ++rows > MOST_ROWS)
                continue;
            fprintf(file, "  %s %s", kinds[kind].role, name);
            kinds[kind].print(file, metrics, setting);
            if (number_at(metrics, "late"))
                fprintf(file, "    %.0f commands came too late to act on\n",
                        number_at(metrics, "late"));
        }
        if (rows > MOST_ROWS)
            fprintf(
                file,
                "  ... and %zu more %s; all nodes together sent %.0f frames and received %.0f\n",
                rows - MOST_ROWS, kinds[kind].section, number_at(summary, "transmissions"),
                number_at(summary, "receptions"));
    }
}

// A lone link's figures are its node's.
static void print_network(FILE *file, const json_t *summary) {
    const json_t *network = json_object_get(summary, "network"),
                 *dropped = json_object_get(network, "dropped");
    double drops = number_at(network, "offered") - number_at(network, "delivered") -
                   number_at(network, "queued");
    if (!json_array_size(json_object_get(summary, "field")) && !drops)
        return;
    fprintf(file, "  Network: %.0f of %.0f packets delivered", number_at(network, "delivered"),
            number_at(network, "offered"));
    if (number_at(network, "delay_s"))
        fprintf(file, ", in %.3g s on average", number_at(network, "delay_s"));
    if (number_at(network, "delivered"))
        fprintf(file, "; %.3g bit/s, %.3g J a bit", number_at(network, "throughput_bps"),
                number_at(network, "energy_per_bit_j"));
    fputc('\n', file);
    const char *cause, *separator = "    dropped: ";
    json_t *count;
    json_object_foreach ((json_t *)dropped, cause, count) {
        if (json_number_value(count) > 0) {
            fprintf(file, "%s%s %.0f", separator, cause, json_number_value(count));
            separator = ", ";
        }
    }
    if (drops)
        fprintf(file, "; %.0f still queued\n", number_at(network, "queued"));
    if (json_is_number(json_object_get(network, "lifetime_s")))
        fprintf(file, "    the first battery was flat after %.0f s\n",
                number_at(network, "lifetime_s"));
}

void printout_expectation(FILE *file, const json_t *expectation) {
    const json_t *slots = json_object_get(expectation, "slots"),
                 *range = slots ?: json_object_get(expectation, "during");
    bool measured = json_is_number(json_object_get(expectation, "value"));
    const json_t *met = json_object_get(expectation, "met");
    fprintf(file, "  %-6s %s = ",
            json_is_null(met)   ? "not judged:"
            : json_is_true(met) ? "ok"
            : measured          ? "MISSED"
                                : "ERROR",
            text(expectation, "metric"));
    if (measured)
        fprintf(file, "%.6g%s", number_at(expectation, "value"),
                json_is_null(met) ? " so far" : "");
    else
        fputs("nothing to measure", file);
    fputs(" (", file);
    for (int i = 0; i < 2; i++)
        if (json_is_number(json_object_get(expectation, i ? "max" : "min")))
            fprintf(file, "%s %g, ", i ? "max" : "min", number_at(expectation, i ? "max" : "min"));
    fprintf(file, slots ? "slots [%.0f, %.0f)" : "from %g to %g s",
            json_number_value(json_array_get(range, 0)),
            json_number_value(json_array_get(range, 1)));
    if (number_at(expectation, "seeds") > 1)
        fprintf(file, ", mean of %.0f seeds", number_at(expectation, "seeds"));
    fputs(")\n", file);
}

void printout_program(FILE *file, const char *name, const json_t *outcome) {
    fprintf(file, "  %-6s program %s %s\n",
            json_is_true(json_object_get(outcome, "failed")) ? "FAILED" : "ok", name,
            text(outcome, "ending"));
}

static bool counts_slots(const json_t *summary) {
    return !json_is_false(json_object_get(json_object_get(summary, "setting"), "slotted"));
}

static void print_incidents(FILE *file, const json_t *summary) {
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(summary, "absences"), index, item) {
        bool in_slots = counts_slots(summary);
        fprintf(file, in_slots ? "  Lost %s from slot %.0f" : "  Lost %s from %.1f s",
                text(item, "actor"), number_at(item, in_slots ? "from_slot" : "from_s"));
        if (json_is_number(json_object_get(item, "to_slot")))
            fprintf(file, in_slots ? " until slot %.0f" : " until %.1f s",
                    number_at(item, in_slots ? "to_slot" : "to_s"));
        fprintf(file, ": %s\n", text(item, "cause"));
    }
    const json_t *pace = json_object_get(summary, "realtime");
    if (pace)
        fprintf(file,
                "  Real time at speed %g: %.0f of %.0f wake-ups were over 2 ms late, the worst by "
                "%.1f ms\n",
                number_at(pace, "speed"), number_at(pace, "late_wakeups"),
                number_at(pace, "wakeups"), 1000 * number_at(pace, "worst_lateness_s"));
    const char *name;
    json_object_foreach (json_object_get(summary, "programs"), name, item)
        if (*text(item, "ending"))
            printout_program(file, name, item);
    // One run cannot judge a mean over several seeds.
    json_array_foreach (json_object_get(summary, "expectations"), index, item)
        if (number_at(item, "seeds") == 1)
            printout_expectation(file, item);
}

static void print_whereabouts(FILE *file, const char *folder) {
    char *report = text_format("%s/report.html", folder);
    fprintf(file, "\nResults are in %s%s.\n", folder,
            access(report, F_OK) == 0 ? "; open report.html there" : "");
    free(report);
}

void printout_summary(FILE *file, json_t *summary, const char *folder) {
    Seed seed;
    seed_from_json(json_object_get(summary, "seed"), &seed);
    // A title must not be able to command the terminal.
    for (const char *letter = text(summary, "title"); *letter; letter++)
        fputc(iscntrl((unsigned char)*letter) ? ' ' : *letter, file);
    fprintf(file, "%s%s", *text(summary, "title") ? "\n" : "",
            json_is_true(json_object_get(summary, "complete")) ? "" : "Ended early, after ");
    if (counts_slots(summary))
        fprintf(file, "%.0f slots of %g s", number_at(summary, "slots"),
                number_at(json_object_get(summary, "setting"), "slot_s"));
    else
        fprintf(file, "%g s", number_at(summary, "duration_s"));
    fprintf(file, ", seed %s, digest %s\n\n", seed_text(seed).digits, text(summary, "digest"));
    print_network(file, summary);
    print_actors(file, summary);
    print_incidents(file, summary);
    if (folder)
        print_whereabouts(file, folder);
}
