// report.html: one file that holds its data, the chart library, and the script that draws the page.
#pragma once

#include "lib/core/asset.h"
#include "lib/report/output.h"

#include <jansson.h>

// `scripts` names the assets that draw this kind of page, and ends with NULL. They find `data` as
// DATA.
bool page_write(const char *folder, const char *const *scripts, const json_t *data, Error *error);
// The same in a folder that it makes if need be, and that must have no report yet.
bool page_write_new(const char *folder, const char *const *scripts, const json_t *data,
                    Error *error);

// For a page that is no file: all that comes before its own scripts, and then those.
void page_begin(FILE *file, const json_t *data);
void page_write_scripts(FILE *file, const Asset *assets, const char *const *names);

// Writes a script element that holds the JSON. No text in it can end the element.
void page_write_data(FILE *file, const json_t *data);

// For data too large to hold as a tree.
typedef struct {
    const char *const *scripts;
    const json_t *data;
    FileWriter *write_more; // further members of `data`, as JSON with no `<` in it
    const void *context;
} Page;

bool page_save(const char *folder, const Page *page, Error *error);
// As a JSON list, with null for NaN.
void page_write_numbers(FILE *file, size_t count, const double *numbers);
