#include "lib/core/memory.h"
#include "lib/learning/optimiser.h"

#include <criterion/criterion.h>
#include <math.h>

enum { EXAMPLES = 403 };

// Points in a square, labelled by whether their coordinates' signs differ: no line separates them.
static Examples draw_xor(float *features, uint8_t *labels, Random *random) {
    for (size_t i = 0; i < EXAMPLES; i++) {
        float x = random_between(random, -1, 1), y = random_between(random, -1, 1);
        features[2 * i] = 100 + 20 * x;
        features[2 * i + 1] = y;
        labels[i] = x * y < 0;
    }
    return (Examples){2, EXAMPLES, features, labels};
}

Test(network, predicts_as_worked_on_paper) {
    Network *network = network_create((unsigned[]){1, 1, 2}, 2);
    network->mean[0] = 1;
    network->scale[0] = 0.5f;
    network_row(network, 0, 0)[0] = 2;
    network_row(network, 0, 1)[0] = -1.5f;
    network_row(network, 1, 0)[0] = 3;
    network_row(network, 1, 1)[1] = 1;
    float probabilities[2];
    network_predict(network, (float[]){3}, 1, probabilities);
    // The hidden value is tanh((3 - 1) × 0.5 × 2 - 1.5), and the outputs are 3 times that, and 1.
    cr_expect_float_eq(probabilities[0], 1 / (1 + exp(1 - 3 * tanh(0.5))), 1e-5);
    cr_expect_float_eq(probabilities[0] + probabilities[1], 1, 1e-6);
    network_destroy(network);
}

Test(network, the_gradient_matches_finite_differences) {
    Random random = random_from_number(1, "gradient", 0);
    float features[2 * EXAMPLES];
    uint8_t labels[EXAMPLES];
    Examples examples = draw_xor(features, labels, &random);
    Network *network = network_create((unsigned[]){2, 9, 5, 2}, 3);
    network_initialise(network, &examples, &random);
    float *gradient = NEW_ARRAY(float, network->weight_count);
    network_loss(network, &examples, gradient);
    for (size_t i = 0; i < network->weight_count; i++) {
        float weight = network->weights[i];
        network->weights[i] = weight + 0.01f;
        double above = network_loss(network, &examples, NULL);
        network->weights[i] = weight - 0.01f;
        double below = network_loss(network, &examples, NULL);
        network->weights[i] = weight;
        cr_assert_float_eq(gradient[i], (above - below) / 0.02, 1e-4, "weight %zu", i);
    }
    free(gradient);
    network_destroy(network);
}

Test(network, both_optimisers_learn_xor) {
    Optimiser *optimisers[] = {optimise_scg, optimise_adam};
    const unsigned epochs[] = {150, 700};
    for (size_t i = 0; i < COUNT(optimisers); i++) {
        Random random = random_from_number(1, "xor", 0);
        float features[2 * EXAMPLES];
        uint8_t labels[EXAMPLES];
        Examples all = draw_xor(features, labels, &random), test = examples_slice(&all, 0.75, 1);
        Lesson lesson = {examples_slice(&all, 0, 0.6), examples_slice(&all, 0.6, 0.75), epochs[i]};
        Network *network = network_create((unsigned[]){2, 8, 2}, 2);
        network_initialise(network, &lesson.training, &random);
        optimisers[i](network, &lesson, &random);
        cr_expect_lt(network_error_rate(network, &test), 0.1, "optimiser %zu", i);
        network_destroy(network);
    }
}
