#include "lib/acoustics/cast_table.h"

#include "lib/acoustics/seawater.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

enum { FIELD_LIMIT = 256, ABSENT = -1 };
typedef enum { DEPTH, PRESSURE, SPEED, TEMPERATURE, SALINITY, QUANTITIES } Quantity;

// The first that fits a column wins, and of two columns, that of the earlier row.
static const struct {
    const char *pattern;
    Quantity quantity;
    double scale, offset;
} headings[] = {
    // Sea-Bird's
    {"dep[sf]m:*", DEPTH, 1},
    {"dep[sf]f:*", DEPTH, 0.3048},
    {"prdm:*", PRESSURE, 1},
    {"pr[sm]*:*db]*", PRESSURE, 1},
    {"sv[cdw]m:*", SPEED, 1},
    {"t068c:*", TEMPERATURE, 1 / 1.00024},
    {"t*90c:*", TEMPERATURE, 1},
    {"sal00:*", SALINITY, 1},
    // In words
    {"depth*[ _([]f[eot]*", DEPTH, 0.3048},
    {"depth*", DEPTH, 1},
    {"z", DEPTH, 1},
    {"sea pressure*", PRESSURE, 1},
    {"pressure*d*b*", PRESSURE, 1},
    {"sound[ _][sv]*[ _([]f[eot]*", SPEED, 0.3048},
    {"sound*[sv][pe][el]*", SPEED, 1},
    {"speed*", SPEED, 1},
    {"velocity*", SPEED, 1},
    {"[cs]", SPEED, 1},
    {"sv", SPEED, 1},
    {"temp*fahrenheit*", TEMPERATURE, 5.0 / 9, -160.0 / 9},
    {"temp*", TEMPERATURE, 1},
    {"sal*", SALINITY, 1},
};

typedef struct {
    int field, heading;
} Column;

typedef struct {
    CastTable *table;
    Column columns[QUANTITIES];
    bool has_headings;
    char separator; // 0 for blanks
    double latitude, bad_flag;
} Parser;

static void forget_columns(Parser *parser) {
    for (int i = 0; i < QUANTITIES; i++)
        parser->columns[i] = (Column){ABSENT, COUNT(headings)};
}

static void name_column(Parser *parser, int field, const char *name) {
    for (int i = 0; i < (int)COUNT(headings); i++) {
        if (fnmatch(headings[i].pattern, name, FNM_CASEFOLD) != 0)
            continue;
        Column *column = &parser->columns[headings[i].quantity];
        *column = i < column->heading ? (Column){field, i} : *column;
        parser->has_headings = true;
        return;
    }
}

static void read_comment(Parser *parser, const char *line) {
    int field, start = 0;
    double degrees, minutes;
    if (sscanf(line, "# name %d = %n", &field, &start) == 1 && start && field >= 0) {
        parser->table->format = "Sea-Bird";
        name_column(parser, field, line + start);
    }
    sscanf(line, "# bad_flag = %lf", &parser->bad_flag);
    if (sscanf(line, "* NMEA Latitude = %lf %lf", &degrees, &minutes) == 2)
        parser->latitude = degrees + minutes / 60;
    if (sscanf(line, "%% Start latitude,%lf", &parser->latitude) == 1 ||
        strncmp(line, "% Device", 8) == 0)
        parser->table->format = "CastAway";
}

static char *trimmed(char *field) {
    field += strspn(field, " \t\"");
    for (char *end = field + strlen(field); end > field && strchr(" \t\"", end[-1]);)
        *--end = '\0';
    return field;
}

static char separator_of(const char *line) {
    if (strchr(line, ';') || strchr(line, '\t'))
        return strchr(line, ';') ? ';' : '\t';
    // In "0,5 1500,2" the commas are decimal.
    int blank = 0;
    sscanf(line, " %*[0-9,] %n%*1[0-9]", &blank);
    bool decimal = blank >= 2 && line[blank - 1] == ' ' &&
                   isdigit((unsigned char)line[blank - 2]) && isdigit((unsigned char)line[blank]);
    return strchr(line, ',') && !decimal ? ',' : 0;
}

// Blanks separate, but for those within a heading such as "Sound speed (m/s)".
static char *take_word(char **line) {
    char *word = *line + strspn(*line, " "), *end = word;
    if (strncasecmp(word, "sound ", 6) == 0 || strncasecmp(word, "sea ", 4) == 0)
        end = strchr(word, ' ') + 1;
    end += strcspn(end, " ");
    if (*end && (end[1] == '(' || end[1] == '['))
        end += strcspn(end, ")]");
    strsep(&end, " ");
    *line = end;
    return word;
}

static size_t split(char *line, char separator, char *fields[FIELD_LIMIT]) {
    size_t count = 0;
    while (line && count < FIELD_LIMIT)
        fields[count++] =
            trimmed(separator ? strsep(&line, (char[]){separator, 0}) : take_word(&line));
    while (count && !*fields[count - 1])
        count--;
    return count;
}

// Where commas do not separate, one is a decimal point.
static double number_in(char *field) {
    char *comma = strchr(field, ','), *end;
    if (comma && !strchr(field, '.'))
        *comma = '.';
    double number = strtod(field, &end);
    return end > field && !*end && isfinite(number) ? number : NAN;
}

static void add_row(Parser *parser, char *const *fields, size_t count) {
    double values[QUANTITIES];
    for (int i = 0; i < QUANTITIES; i++) {
        Column column = parser->columns[i];
        values[i] = column.field != ABSENT && (size_t)column.field < count
                        ? number_in(fields[column.field])
                        : NAN;
        if (values[i] == parser->bad_flag)
            values[i] = NAN;
        else if (column.heading < (int)COUNT(headings))
            values[i] =
                values[i] * headings[column.heading].scale + headings[column.heading].offset;
    }
    CastTable *table = parser->table;
    table->depth_from_pressure = parser->columns[DEPTH].field == ABSENT;
    table->speed_from_temperature = parser->columns[SPEED].field == ABSENT;
    double depth_m = table->depth_from_pressure
                         ? depth_from_pressure_m(values[PRESSURE], parser->latitude)
                         : values[DEPTH];
    double speed_mps = table->speed_from_temperature
                           ? sound_speed_mps(values[TEMPERATURE], values[SALINITY], depth_m)
                           : values[SPEED];
    *APPEND(table->rows) = (CastRow){depth_m, speed_mps, values[SALINITY]};
}

static bool has(const Parser *parser, Quantity quantity) {
    return parser->columns[quantity].field != ABSENT;
}

static bool check_columns(Parser *parser, size_t fields, Error *error) {
    if (!parser->has_headings && fields == 2) {
        parser->columns[DEPTH].field = 0;
        parser->columns[SPEED].field = 1;
    } else if (!parser->has_headings) {
        return FAIL(error, STATUS_BAD_INPUT,
                    "it has %zu columns and no headings; name them, or give just depth and speed, "
                    "with decimal points",
                    fields);
    }
    if (!has(parser, DEPTH) && !has(parser, PRESSURE))
        return FAIL(error, STATUS_BAD_INPUT,
                    "no column is headed `depth`, `sea pressure` or `pressure (dbar)`");
    return has(parser, SPEED) || (has(parser, TEMPERATURE) && has(parser, SALINITY)) ||
           FAIL(error, STATUS_BAD_INPUT,
                "no column is headed `sound speed`, and there is no `temperature` and `salinity` "
                "to work it out from");
}

// Of the lines of words before the readings, the last that names a column is their headings.
static void read_headings(Parser *parser, char *const *fields, size_t count) {
    Parser tried = {parser->table};
    forget_columns(&tried);
    for (size_t i = 0; i < count; i++)
        name_column(&tried, (int)i, fields[i]);
    if (count < 2 || !tried.has_headings)
        return;
    memcpy(parser->columns, tried.columns, sizeof tried.columns);
    parser->has_headings = true;
    if (strcmp(fields[0], "Time") == 0)
        parser->table->format = "RBR";
}

static bool read_line(Parser *parser, char *line, Error *error) {
    bool is_under_way = parser->table->rows.count;
    if (!is_under_way)
        parser->separator = separator_of(line);
    char *fields[FIELD_LIMIT];
    size_t count = split(line, parser->separator, fields), numbers = 0;
    for (size_t i = 0; i < count; i++)
        numbers += !isnan(number_in(fields[i]));
    bool is_reading = numbers >= 2 && 2 * numbers > count;
    if (is_reading && !is_under_way && !check_columns(parser, count, error))
        return false;
    if (is_reading && !parser->has_headings && count != 2)
        return FAIL(error, STATUS_BAD_INPUT, "it has %zu values, not just a depth and a speed",
                    count);
    if (is_reading || (is_under_way && count))
        add_row(parser, fields, count);
    else if (!is_under_way)
        read_headings(parser, fields, count);
    return true;
}

bool cast_table_read(char *text, size_t size, CastTable *table, Error *error) {
    *table = (CastTable){"plain"};
    if (strlen(text) != size)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it is binary or UTF-16; save the cast as ASCII or UTF-8 text");
    Parser parser = {table, .latitude = 45, .bad_flag = NAN};
    forget_columns(&parser);
    text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
    for (size_t number = 1; *text; number++) {
        char *line = text, *end = line + strcspn(line, "\r\n");
        text = end + (*end == '\r' && end[1] == '\n') + (*end != '\0');
        *end = '\0';
        if (*line && strchr("#%*", *line)) {
            read_comment(&parser, line);
        } else if (!read_line(&parser, line, error)) {
            error_prefix(error, "line %zu", number);
            return false;
        }
    }
    return table->rows.count || FAIL(error, STATUS_BAD_INPUT,
                                     "no row has a depth and a speed as bare numbers, with no "
                                     "units or thousands separators");
}
