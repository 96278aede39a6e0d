#include "cli/view/page.h"

#include "lib/core/asset.h"
#include "lib/report/page.h"

extern const Asset live_assets[];

char *live_page(void) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    json_t *no_data = json_object();
    page_begin(file, no_data);
    json_decref(no_data);
    fprintf(file, "<style>\n%s</style>\n", asset_find(live_assets, "live.css")->text);
    page_write_scripts(file, report_assets,
                       (const char *[]){"words.js", "channels.js", "map.js", NULL});
    page_write_scripts(file, live_assets,
                       (const char *[]){"controls.js", "water.js", "panels.js", "live.js", NULL});
    fclose(file);
    return text;
}
