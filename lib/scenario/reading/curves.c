// A modem's measured `errors`: a table of SINR in dB and the share of frames that arrive.
#include "lib/scenario/reading/reading.h"

#include <ctype.h>

enum { CURVE_LIMIT_BYTES = 1 << 20 };

static int by_sinr(const void *left, const void *right) {
    const CurvePoint *a = left, *b = right;
    return (a->sinr_db > b->sinr_db) - (a->sinr_db < b->sinr_db);
}

// Where semicolons or tabs part the columns, a comma is a decimal point.
static bool parse_row(char *line, CurvePoint *point) {
    bool has_decimal_commas = strpbrk(line, ";\t");
    for (char *c = line; *c; c++)
        *c = *c == ',' && has_decimal_commas ? '.' : strchr(",;\"", *c) ? ' ' : *c;
    char *second, *end;
    point->sinr_db = strtod(line, &second);
    point->delivery = strtod(second, &end);
    if (end == second || !isspace((unsigned char)*second))
        return false;
    end += strspn(end, " ");
    point->delivery /= *end == '%' ? 100 : 1;
    return !end[strspn(end, "% \t\r")];
}

bool curve_parse(char *text, DeliveryCurve *curve, Arena *memory, Error *error) {
    CurvePoint *points = ARENA_ARRAY(memory, CurvePoint, strlen(text) / 3 + 1);
    size_t count = 0, number = 0;
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        number++;
        line[strcspn(line, "#")] = '\0';
        char first = line[strspn(line, " \t\r,;\"")];
        if (!first || (!count && isalpha((unsigned char)first)))
            continue;
        CurvePoint *point = &points[count++];
        if (!parse_row(line, point) || !(fabs(point->sinr_db) <= 200) ||
            !(point->delivery >= 0 && point->delivery <= 1))
            return FAIL(error, STATUS_BAD_INPUT,
                        "line %zu needs an SINR in dB, and then a delivery from 0 to 1", number);
    }
    qsort(points, count, sizeof *points, by_sinr);
    *curve = (DeliveryCurve){points, count};
    if (count < 2)
        return FAIL(error, STATUS_BAD_INPUT, "it needs two rows or more, as UTF-8 text");
    return points[count - 1].delivery >= points->delivery ||
           FAIL(error, STATUS_BAD_INPUT,
                "its second column falls as the SINR rises; it must be the share of frames that "
                "arrive, not of those lost");
}

bool read_errors(Reader *reader, const Field *field, Tree *value, void *target) {
    ActorSpec *actor = (ActorSpec *)((char *)target - field->member.offset);
    size_t size;
    char *text = read_named_file(reader, value, CURVE_LIMIT_BYTES, &size);
    if (!text)
        return false;
    *(uint64_t *)target = fingerprint_of(text, size);
    Error cause;
    bool parsed = curve_parse(text, &actor->errors, reader->memory, &cause);
    free(text);
    return parsed || BLAME(value, reader->error, "%s: %s", value->text, cause.text);
}
