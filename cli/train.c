// seajam train: makes a detector model from synthetic signals.
#include "cli/commands.h"
#include "lib/core/file.h"
#include "lib/core/memory.h"
#include "lib/core/option.h"
#include "lib/detection/training.h"

#include <string.h>
#include <unistd.h>

enum { KEY_MODEL = 256, KEY_OUT, KEY_SEED, KEY_EXAMPLES, KEY_EPOCHS, KEY_HIDDEN };

static const struct argp_option options[] = {
    {"model", KEY_MODEL, "NAME", 0, "The kind of model: default or paper"},
    {"out", KEY_OUT, "FILE", 0, "Where to write it (default: NAME-model.json); must be new"},
    {"seed", KEY_SEED, "N", 0, "Decides the signals and the first weights (default: 1)"},
    {"examples", KEY_EXAMPLES, "N", 0, "Sub-band windows to synthesise"},
    {"epochs", KEY_EPOCHS, "N", 0, "Passes over the examples"},
    {"hidden", KEY_HIDDEN, "N", 0, "Neurons in the first hidden layer"},
    {0},
};

typedef struct {
    const Recipe *recipe;
    const char *out;
    long long seed, examples, epochs, hidden; // the last three are 0 for the recipe's own
} Request;

static const Recipe *find_recipe(struct argp_state *state, const char *name) {
    const Recipe *recipes[] = {&default_recipe, &paper_recipe};
    for (size_t i = 0; i < COUNT(recipes); i++)
        if (strcmp(name, recipes[i]->pipeline->name) == 0)
            return recipes[i];
    argp_error(state, "--model is `default` or `paper`, not `%s`", name);
    return NULL;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    Request *request = state->input;
    if (key == KEY_MODEL)
        request->recipe = find_recipe(state, text);
    else if (key == KEY_OUT)
        request->out = text;
    else if (key == KEY_SEED)
        request->seed = option_whole_number(state, "--seed", text, 0, INT64_MAX);
    else if (key == KEY_EXAMPLES)
        request->examples = option_whole_number(state, "--examples", text, 100, 10000000);
    else if (key == KEY_EPOCHS)
        request->epochs = option_whole_number(state, "--epochs", text, 1, 100000);
    else if (key == KEY_HIDDEN)
        request->hidden = option_whole_number(state, "--hidden", text, 1, NETWORK_WIDTH_LIMIT);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static Model *train(const Request *request) {
    Recipe recipe = *request->recipe;
    recipe.examples = request->examples ? (size_t)request->examples : recipe.examples;
    recipe.epochs = request->epochs ? request->epochs : recipe.epochs;
    recipe.hidden[0] = request->hidden ? request->hidden : recipe.hidden[0];

    Progress progress = progress_start("Synthesising");
    Examples examples = training_examples(&recipe, request->seed, &progress);
    progress = progress_start("Training");
    Model *model = training_fit(&recipe, &examples, request->seed, &progress);
    progress_clear(&progress);
    training_examples_free(&examples);
    return model;
}

// Finds out before minutes of training, not after.
static bool check_writable(const char *path, Error *error) {
    FILE *file = file_create_new(path, error);
    if (!file)
        return false;
    fclose(file);
    unlink(path);
    return true;
}

static bool train_into(const Request *request, const char *path, Error *error) {
    Model *model = train(request);
    char *text = model_format(model);
    bool written = file_write(path, text, strlen(text), error);
    if (written)
        printf("Wrote %s. It classifies %.1f%% of its held-out examples correctly.\n", path,
               100 * (1 - json_real_value(json_object_get(model->training, "test_error"))));
    free(text);
    model_destroy(model);
    return written;
}

bool command_train(int argc, char **argv, Error *error) {
    static const struct argp parser = {
        options, parse_option,
        .doc = "Train a detector model on synthetic signals. With only --model, the result is the "
               "built-in model of that name."};
    Request request = {.recipe = &default_recipe, .seed = 1};
    argp_parse(&parser, argc, argv, 0, NULL, &request);
    char *path = request.out ? text_format("%s", request.out)
                             : text_format("%s-model.json", request.recipe->pipeline->name);
    bool done = check_writable(path, error) && train_into(&request, path, error);
    free(path);
    return done;
}
