// From a belief to a verdict.
#include "lib/detection/detector.h"

float belief_in_jammer(const Belief *belief) {
    float sum = 0;
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        sum += verdict_is_illicit(verdict) ? belief->of[verdict] : 0;
    return sum;
}

Verdict belief_likeliest(const Belief *belief, bool jammed) {
    Verdict best = jammed ? VERDICT__JAMMED : VERDICT__EMPTY;
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict_is_illicit(verdict) == jammed && belief->of[verdict] > belief->of[best])
            best = verdict;
    return best;
}

Verdict belief_verdict(const Belief *belief) {
    return belief_likeliest(belief, belief_in_jammer(belief) > 0.5f);
}
