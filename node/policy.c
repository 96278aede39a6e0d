#include "node/policy.h"

#include "node/node.h"

#define POLICIES(ROW)                                                                              \
    ROW(mab_aca_policy)                                                                            \
    ROW(dodge_policy)                                                                              \
    ROW(random_policy)                                                                             \
    ROW(myopic_policy)                                                                             \
    ROW(myopic_ack_policy)                                                                         \
    ROW(aloha_policy)

#define DECLARE(policy) extern const Policy policy;
POLICIES(DECLARE)

const Kind *const policies[] = {POLICIES(KIND_OF) NULL};
