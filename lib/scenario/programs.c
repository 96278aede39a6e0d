#include "lib/scenario/ports.h"
#include "lib/scenario/reading.h"

#include <ctype.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static bool is_name(const char *text, size_t length) {
    return strspn(text, NAME_LETTERS) == length && length <= NAME_LIMIT &&
           isalnum((unsigned char)*text);
}

// Only a warning, since awk's {print} looks the same.
static void warn_of_unknown_port(Reader *reader, const Tree *word) {
    size_t length = strlen(word->text);
    if (*word->text != '{' || word->text[length - 1] != '}' || !is_name(word->text + 1, length - 2))
        return;
    const Scenario *scenario = scenario_of(reader);
    const char *name = arena_format(reader->memory, "%.*s", (int)length - 2, word->text + 1);
    if (scenario_find_port(scenario, name))
        return;
    Error warning;
    tree_blame(word, &warning, "`%s` is no modem, nor a node with `udp_in`, so %s stays as it is",
               name, word->text);
    *APPEND(*reader->warnings) = arena_format(reader->memory, "%s", warning.text);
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
    if (!is_name(entry->key, strlen(entry->key)))
        return BLAME(entry, reader->error,
                     "a name has up to %d ASCII letters, digits, `-` and `_`, and begins with a "
                     "letter or a digit",
                     NAME_LIMIT);
    int actor = scenario_find(scenario, entry->key);
    return actor < 0 || BLAME(entry, reader->error, "the name is taken in `%s`",
                              role_section(scenario->actors.items[actor].role));
}

bool read_programs(Reader *reader) {
    Programs *programs = &scenario_of(reader)->programs;
    Tree *section = tree_get(scenario_of(reader)->resolved, "programs");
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
