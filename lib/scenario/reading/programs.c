#include "lib/core/clock.h"
#include "lib/scenario/ports.h"
#include "lib/scenario/reading/reading.h"

#include <ctype.h>

#define DEFAULT_DATE_S INT64_C(1767225600) // 2026-01-01
#define LAST_DATE_S INT64_C(4102444800)    // 2100-01-01

// Only a warning, since awk's {print} looks the same.
static void warn_of_unknown_port(Reader *reader, const Tree *word) {
    size_t length = strlen(word->text);
    if (*word->text != '{' || word->text[length - 1] != '}' || !is_name(word->text + 1, length - 2))
        return;
    const Scenario *scenario = scenario_of(reader);
    const char *name = arena_format(reader->memory, "%.*s", (int)length - 2, word->text + 1);
    if (!scenario_find_port(scenario, name))
        reader_warn(reader, word,
                    "`%s` is no modem, nor a node with `udp_in`, so %s stays as it is", name,
                    word->text);
}

static bool read_command(Reader *reader, const Field *field, Tree *value, void *target) {
    if (value->kind != TREE_LIST || !value->count)
        return BLAME(value, reader->error,
                     "a command is a list of words, such as [python3, ping.py]; it meets no shell");
    EACH_CHILD (word, value) {
        if (word->kind != TREE_TEXT)
            return BLAME(word, reader->error, "put this word in quotes, as in \"{auv}\"");
        warn_of_unknown_port(reader, word);
    }
    return (*value->first->text || BLAME(value, reader->error, "the first word is empty")) &&
           read_names(reader, field, value, target);
}

static bool read_folder(Reader *reader, const Field *field, Tree *value, void *target) {
    if (!read_text(reader, field, value, target))
        return false;
    *(const char **)target = value->text = absolute_path(reader, value);
    json_t *as_text = json_string(value->text);
    json_decref(as_text);
    return as_text || BLAME(value, reader->error,
                            "the folder's name is not UTF-8, so no saved scenario could hold it");
}

static bool read_image(Reader *reader, const Field *field, Tree *value, void *target) {
    return read_text(reader, field, value, target) &&
           ((isalnum((unsigned char)*value->text) &&
             !value->text[strspn(value->text, NAME_LETTERS "./:@")]) ||
            BLAME(value, reader->error, "`%.60s` is not an image's name", value->text));
}

static bool read_played(Reader *reader, const Field *field, Tree *value, void *target) {
    Scenario *scenario = scenario_of(reader);
    unsigned index;
    if (!read_text(reader, field, value, target) ||
        !find_entry(reader, value->text, NULL, value, &index))
        return false;
    ActorSpec *actor = &scenario->actors.items[index];
    const ProgramSpec *other = program_playing(scenario->programs, actor->name);
    if (other)
        return BLAME(value, reader->error, "`%s` plays it already", other->name);
    actor->external = true;
    return strcmp(actor->name, actor->entry) == 0 ||
           BLAME(value, reader->error, "`%s` is several actors, and a program plays one",
                 actor->entry);
}

// In UTC, unless it gives its offset.
bool read_date(Reader *reader, const Field *field, Tree *value, void *target) {
    (void)field;
    static const char *const formats[] = {"%Y-%m-%dT%T%z", "%Y-%m-%d %T %z", "%Y-%m-%dT%T",
                                          "%Y-%m-%d %T",   "%Y-%m-%dT%R%z",  "%Y-%m-%dT%R",
                                          "%Y-%m-%d %R",   "%Y-%m-%d"};
    for (size_t i = 0; value->text && i < COUNT(formats); i++) {
        struct tm date = {0};
        const char *rest = strptime(value->text, formats[i], &date);
        long day = date.tm_mday, offset_s = date.tm_gmtoff;
        time_t since_s = timegm(&date) - offset_s;
        if (!rest || *rest || date.tm_mday != day || since_s <= 0 || since_s >= LAST_DATE_S)
            continue;
        *(int64_t *)target = since_s * SECOND_NS;
        return true;
    }
    return BLAME(value, reader->error,
                 "needs a date from 1971 to 2099, such as 2026-06-01 or 2026-06-01T12:00:00Z");
}

#define AT(member) MEMBER(ProgramSpec, member)

const Field program_fields[] = {
    {"command", read_command, AT(command), .required = true},
    {"folder", read_folder, AT(folder), "."},
    {"image", read_image, AT(image)},
    {"user", read_text, AT(user)},
    {"background", read_flag, AT(background)},
    {"plays", read_played, AT(plays)},
    {"timeout", read_number, AT(timeout_s), NULL, UNIT_SECOND, 0.1, 1e7},
    {0},
};

// It names a key, a log and a service.
static bool check_name(Reader *reader, const Tree *entry) {
    const Scenario *scenario = scenario_of(reader);
    if (!check_entry_name(reader, entry))
        return false;
    int actor = scenario_find(scenario, entry->key);
    return actor < 0 || BLAME(entry, reader->error, "the name is taken in `%s`",
                              role_section(scenario->actors.items[actor].role));
}

bool read_programs(Reader *reader) {
    Programs *programs = &scenario_of(reader)->programs;
    Tree *section = tree_get(scenario_of(reader)->resolved, "programs");
    scenario_of(reader)->date_ns = scenario_of(reader)->date_ns ?: DEFAULT_DATE_S * SECOND_NS;
    if (!section)
        return true;
    if (!expect_collection(reader, section, TREE_MAP))
        return false;
    if (section->count > PROGRAM_LIMIT)
        return BLAME(section, reader->error, "more than the limit of %d programs", PROGRAM_LIMIT);
    programs->items = ARENA_ARRAY(reader->memory, ProgramSpec, section->count);
    EACH_CHILD (entry, section) {
        // The paths in a command start from where it was written: a file's folder, or this one.
        const Tree *command = tree_get(entry, "command");
        if (command && !tree_get(entry, "folder"))
            tree_append(entry, "folder", tree_create(TREE_TEXT, ".", command, reader->memory));
        ProgramSpec program = {entry->key, entry};
        if (!check_name(reader, entry) || !fields_read(reader, program_fields, entry, &program))
            return false;
        programs->items[programs->count++] = program;
    }
    return true;
}

json_t *program_blank_outcome(const Scenario *scenario, const ProgramSpec *program) {
    json_t *metrics = json_object(), *outcome = json_pack("{s:n}", "status");
    char *prefix = text_format("programs.%s.metrics.", program->name);
    EACH (expectation, scenario->expectations)
        if (strncmp(expectation->metric, prefix, strlen(prefix)) == 0)
            json_object_set_new(metrics, expectation->metric + strlen(prefix), json_null());
    if (json_object_size(metrics))
        json_object_set(outcome, "metrics", metrics);
    json_decref(metrics);
    free(prefix);
    return outcome;
}
