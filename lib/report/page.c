#include "lib/report/page.h"

#include "lib/core/memory.h"

#include <math.h>

static int write_escaped(const char *bytes, size_t size, void *file) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            fputc(bytes[i], file);
    }
    return 0;
}

static void write_json(FILE *file, const Page *page) {
    fputs("<script type=\"application/json\">", file);
    fputs(page->write_more ? "{" : "", file);
    json_dump_callback(page->data, write_escaped, file,
                       JSON_COMPACT | JSON_REAL_PRECISION(12) |
                           (page->write_more ? JSON_EMBED : 0));
    if (page->write_more) {
        fputc(',', file);
        page->write_more(file, page->context);
        fputc('}', file);
    }
    fputs("</script>\n", file);
}

void page_write_data(FILE *file, const json_t *data) {
    write_json(file, &(Page){.data = data});
}

void page_write_numbers(FILE *file, size_t count, const double *numbers) {
    for (size_t i = 0; i < count; i++)
        fprintf(file, isfinite(numbers[i]) ? "%c%.12g" : "%cnull", i ? ',' : '[', numbers[i]);
    fputc(']', file);
}

void page_write_scripts(FILE *file, const Asset *assets, const char *const *names) {
    for (; *names; names++)
        fprintf(file, "<script>\n%s\n</script>\n", asset_find(assets, *names)->text);
}

static void write_page(FILE *file, const void *context) {
    const Page *page = context;
    fputs(asset_find(report_assets, "page.html")->text, file);
    write_json(file, page);
    page_write_scripts(file, report_assets,
                       (const char *[]){"chart.min.js", "page.js", "svg.js", "paper.js",
                                        "charts.js", "heat.js", NULL});
    page_write_scripts(file, report_assets, page->scripts);
}

void page_begin(FILE *file, const json_t *data) {
    write_page(file, &(Page){(const char *[]){NULL}, data});
}

bool page_save(const char *folder, const Page *page, Error *error) {
    return output_write(folder, "report.html", write_page, page, error);
}

bool page_write(const char *folder, const char *const *scripts, const json_t *data, Error *error) {
    return page_save(folder, &(Page){scripts, data}, error);
}

bool page_write_new(const char *folder, const char *const *scripts, const json_t *data,
                    Error *error) {
    return output_is_clear(folder, (const char *[]){"report.html", NULL}, error) &&
           output_prepare_folder(folder, error) && page_write(folder, scripts, data, error);
}
