#include "lib/detection/model.h"

#include "lib/core/asset.h"
#include "lib/core/file.h"
#include "lib/core/json.h"
#include "lib/core/memory.h"

#include <math.h>
#include <string.h>

#define FORMAT "seajam-model"
// Raise it when the layout changes, or the meaning of a pipeline's features.
enum { VERSION = 1 };

// Far above any trained value, and low enough that no sum in the net can overflow.
static const double NUMBER_LIMIT = 1e6;

static const Pipeline *const pipelines[] = {&default_pipeline, &paper_pipeline};

Model *model_create(const Pipeline *pipeline, Network *network, json_t *training) {
    Model *model = NEW(Model);
    *model = (Model){pipeline, network, training, pipeline == &default_pipeline};
    return model;
}

void model_destroy(Model *model) {
    if (!model)
        return;
    network_destroy(model->network);
    json_decref(model->training);
    free(model);
}

static bool read_numbers(const json_t *list, const char *key, size_t count, float *numbers,
                         Error *error) {
    if (json_array_size(list) != count)
        return FAIL(error, STATUS_BAD_INPUT, "`%s` needs a list of %zu numbers", key, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_array_get(list, i);
        if (!json_is_number(number) || fabs(json_number_value(number)) > NUMBER_LIMIT)
            return FAIL(error, STATUS_BAD_INPUT, "`%s` may hold only numbers within ±%.0f", key,
                        NUMBER_LIMIT);
        numbers[i] = json_number_value(number);
    }
    return true;
}

static bool read_weights(const json_t *root, Network *network, Error *error) {
    unsigned inputs = network->widths[0];
    if (!read_numbers(json_object_get(root, "mean"), "mean", inputs, network->mean, error) ||
        !read_numbers(json_object_get(root, "scale"), "scale", inputs, network->scale, error))
        return false;
    for (unsigned layer = 0; layer < network->layer_count; layer++) {
        const json_t *rows = json_array_get(json_object_get(root, "layers"), layer);
        if (json_array_size(rows) != network->widths[layer] + 1)
            return FAIL(error, STATUS_BAD_INPUT, "layer %u needs %u rows", layer,
                        network->widths[layer] + 1);
        for (unsigned row = 0; row <= network->widths[layer]; row++)
            if (!read_numbers(json_array_get(rows, row), "layers", network->widths[layer + 1],
                              network_row(network, layer, row), error))
                return false;
    }
    return true;
}

// Each layer is as wide as its first row.
static bool read_widths(const json_t *layers, const Pipeline *pipeline, unsigned *widths,
                        Error *error) {
    size_t count = json_array_size(layers);
    if (count < 1 || count > NETWORK_LAYER_LIMIT)
        return FAIL(error, STATUS_BAD_INPUT, "a model has 1 to %d layers", NETWORK_LAYER_LIMIT);
    widths[0] = pipeline->feature_count;
    for (size_t layer = 0; layer < count; layer++) {
        size_t width = json_array_size(json_array_get(json_array_get(layers, layer), 0));
        if (width < 1 || width > NETWORK_WIDTH_LIMIT)
            return FAIL(error, STATUS_BAD_INPUT, "a layer has 1 to %d outputs",
                        NETWORK_WIDTH_LIMIT);
        widths[layer + 1] = width;
    }
    return widths[count] == pipeline->class_count ||
           FAIL(error, STATUS_BAD_INPUT, "the last layer needs %u outputs", pipeline->class_count);
}

static bool holds_text(const json_t *root, const char *key, const char *text) {
    const char *held = text_at(root, key);
    return held && strcmp(held, text) == 0;
}

static bool read_header(const json_t *root, const Pipeline **pipeline, Error *error) {
    if (!holds_text(root, "format", FORMAT))
        return FAIL(error, STATUS_BAD_INPUT, "not a model: its `format` is not `" FORMAT "`");
    if (json_integer_value(json_object_get(root, "version")) != VERSION)
        return FAIL(error, STATUS_BAD_INPUT, "this seajam reads models of version %d only",
                    VERSION);
    for (size_t i = 0; i < COUNT(pipelines); i++) {
        *pipeline = pipelines[i];
        if (holds_text(root, "pipeline", pipelines[i]->name))
            return true;
    }
    return FAIL(error, STATUS_BAD_INPUT, "the model's `pipeline` is not `default` or `paper`");
}

static Model *read_model(const json_t *root, Error *error) {
    const json_t *layers = json_object_get(root, "layers");
    const Pipeline *pipeline;
    unsigned widths[NETWORK_LAYER_LIMIT + 1];
    if (!read_header(root, &pipeline, error) || !read_widths(layers, pipeline, widths, error))
        return NULL;
    Model *model = model_create(pipeline, network_create(widths, json_array_size(layers)),
                                json_incref(json_object_get(root, "training")));
    model->heeds_levels = json_is_true(json_object_get(root, "heeds_levels"));
    if (read_weights(root, model->network, error))
        return model;
    model_destroy(model);
    return NULL;
}

Model *model_parse(const char *text, size_t size, Error *error) {
    if (size > MODEL_FILE_LIMIT) {
        error_set(error, STATUS_BAD_INPUT, "a model has at most %d bytes", MODEL_FILE_LIMIT);
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (!root) {
        error_set(error, STATUS_BAD_INPUT, "not a model: line %d: %s", fault.line, fault.text);
        return NULL;
    }
    Model *model = read_model(root, error);
    json_decref(root);
    return model;
}

static const Asset *find_shipped(const char *name) {
    char *file_name = text_format("%s.json", name);
    const Asset *asset = asset_find(shipped_models, file_name);
    free(file_name);
    return asset;
}

Model *model_shipped(const char *name, Error *error) {
    const Asset *asset = find_shipped(name);
    if (asset)
        return model_parse(asset->text, asset->size, error);
    error_set(error, STATUS_BAD_INPUT, "no model `%s`; there are `default` and `paper`", name);
    return NULL;
}

Model *model_load(const char *name_or_path, Error *error) {
    if (find_shipped(name_or_path))
        return model_shipped(name_or_path, error);
    size_t size;
    char *text = file_read(name_or_path, MODEL_FILE_LIMIT, &size, error);
    if (!text) {
        error_prefix(error, "the model is not `default`, `paper` or a file");
        return NULL;
    }
    Model *model = model_parse(text, size, error);
    if (!model)
        error_prefix(error, "%s", name_or_path);
    free(text);
    return model;
}

static void write_numbers(FILE *file, const char *before, const float *numbers, size_t count) {
    fputs(before, file);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%c%.4g", i ? ',' : '[', numbers[i]);
    fputc(']', file);
}

// Laid out by hand, a row of weights a line: jansson would write one line, or one for each number.
char *model_format(const Model *model) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        abort();
    fprintf(file, "{\n\"format\": \"" FORMAT "\",\n\"version\": %d,\n\"pipeline\": \"%s\",\n",
            VERSION, model->pipeline->name);
    if (model->heeds_levels)
        fputs("\"heeds_levels\": true,\n", file);
    fputs("\"training\": ", file);
    json_dumpf(model->training ? model->training : json_null(), file,
               JSON_ENCODE_ANY | JSON_REAL_PRECISION(4));
    const Network *network = model->network;
    write_numbers(file, ",\n\"mean\": ", network->mean, network->widths[0]);
    write_numbers(file, ",\n\"scale\": ", network->scale, network->widths[0]);
    for (unsigned layer = 0; layer < network->layer_count; layer++) {
        fputs(layer ? "\n], [" : ",\n\"layers\": [[", file);
        for (unsigned row = 0; row <= network->widths[layer]; row++)
            write_numbers(file, row ? ",\n" : "\n", network_row(network, layer, row),
                          network->widths[layer + 1]);
    }
    fputs("\n]]\n}\n", file);
    fclose(file);
    return text;
}
