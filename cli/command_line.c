#include "cli/command_line.h"

#include <ctype.h>

enum { IMAGE = 0x400 };

static void print_quoted(FILE *yaml, const char *text) {
    fputc('"', yaml);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        fprintf(yaml, iscntrl(*letter) || strchr("\"\\", *letter) ? "\\x%02x" : "%c", *letter);
    fputc('"', yaml);
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    if (key != IMAGE)
        return ARGP_ERR_UNKNOWN;
    *APPEND(*(Settings *)state->input) = text_format("programs.command.image=%s", value);
    return 0;
}

const struct argp image_parser = {
    (const struct argp_option[]){
        {"image", IMAGE, "IMAGE", 0, "In containers, run the COMMAND in this image"}, {0}},
    parse_option,
};

bool take_command(struct argp_state *state, Settings *settings) {
    int first = state->next - 1;
    if (!state->arg_num || first != state->quoted)
        return false;
    char *setting;
    size_t size;
    FILE *yaml = open_memstream(&setting, &size);
    for (int i = first; i < state->argc; i++) {
        fputs(i == first ? "programs.command.command=[" : ", ", yaml);
        print_quoted(yaml, state->argv[i]);
    }
    fputc(']', yaml);
    fclose(yaml);
    *APPEND(*settings) = setting;
    state->next = state->argc;
    return true;
}
