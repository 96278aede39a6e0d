#include "lib/report/page.h"

#include "lib/core/memory.h"

typedef struct {
    const char *const *scripts;
    const json_t *data;
} Page;

static int write_escaped(const char *bytes, size_t size, void *file) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            fputc(bytes[i], file);
    }
    return 0;
}

void page_write_data(FILE *file, const json_t *data) {
    fputs("<script type=\"application/json\">", file);
    json_dump_callback(data, write_escaped, file, JSON_COMPACT | JSON_REAL_PRECISION(12));
    fputs("</script>\n", file);
}

void page_write_scripts(FILE *file, const Asset *assets, const char *const *names) {
    for (; *names; names++)
        fprintf(file, "<script>\n%s\n</script>\n", asset_find(assets, *names)->text);
}

void page_begin(FILE *file, const json_t *data) {
    fputs(asset_find(report_assets, "page.html")->text, file);
    page_write_data(file, data);
    page_write_scripts(file, report_assets,
                       (const char *[]){"chart.min.js", "page.js", "svg.js", "paper.js",
                                        "charts.js", "heat.js", NULL});
}

static void write_page(FILE *file, const void *context) {
    const Page *page = context;
    page_begin(file, page->data);
    page_write_scripts(file, report_assets, page->scripts);
}

bool page_write(const char *folder, const char *const *scripts, const json_t *data, Error *error) {
    return output_write(folder, "report.html", write_page, &(Page){scripts, data}, error);
}
