#include "jammer/budget.h"

#include <math.h>

void budget_begin_turn(Budget *budget, double duty_cycle) {
    // From afar, one turn's emissions may start in two slots.
    if (budget->emitted)
        budget->duty_credit -= duty_cycle < 1 ? fmax(1, budget->slots) : 1;
    *budget = (Budget){budget->spent_j, fmin(budget->duty_credit, 1) + duty_cycle,
                       .next_slot = budget->emitted ? budget->next_slot : 0};
}

bool budget_spend(Budget *budget, double cost_j, double limit_j, int64_t slot, bool if_idle) {
    bool on_duty = budget->duty_credit > 1 - 1e-9;
    if (!on_duty || (limit_j && budget->spent_j + cost_j > limit_j))
        return false;
    budget->spent_j += cost_j;
    budget->conditional_j += if_idle ? cost_j : 0;
    budget->emitted |= !if_idle;
    budget->slots += slot >= budget->next_slot;
    budget->next_slot = slot + 1;
    return true;
}

void budget_note_reading(Budget *budget, double idle_share) {
    budget->spent_j -= (1 - idle_share) * budget->conditional_j;
    budget->emitted |= idle_share > 0 && budget->conditional_j > 0;
    budget->conditional_j = 0;
}
