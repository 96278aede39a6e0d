#include "channel-emu/metrics/ledger.h"

// Of one origin. Past this many, the oldest half are taken to be lost.
enum { UNDER_WAY_LIMIT = 1 << 16 };

typedef struct {
    uint32_t number;
    int64_t made_ns;
} Entry;

typedef struct {
    int64_t next_number;
    LIST(Entry) under_way; // by number
} Account;

struct Ledger {
    size_t count;
    Account accounts[];
};

Ledger *ledger_create(size_t actors) {
    Ledger *ledger = allocate(1, sizeof *ledger + actors * sizeof(Account));
    ledger->count = actors;
    return ledger;
}

void ledger_destroy(Ledger *ledger) {
    for (size_t i = 0; i < ledger->count; i++)
        free(ledger->accounts[i].under_way.items);
    free(ledger);
}

static int compare_numbers(const void *left, const void *right) {
    uint32_t a = ((const Entry *)left)->number, b = ((const Entry *)right)->number;
    return (a > b) - (a < b);
}

void ledger_settle(Ledger *ledger, Flight *flight) {
    Cargo *packet = &flight->packet;
    Account *account = &ledger->accounts[packet->origin];
    if (packet->origin == flight->transmission.source && packet->number >= account->next_number) {
        if (account->under_way.count == UNDER_WAY_LIMIT)
            DROP_FIRST(account->under_way, UNDER_WAY_LIMIT / 2);
        *APPEND(account->under_way) = (Entry){packet->number, packet->made_ns};
        account->next_number = (int64_t)packet->number + 1;
    }
    Entry *entry = packet->arrived_ns && account->under_way.count
                       ? bsearch(&(Entry){packet->number}, account->under_way.items,
                                 account->under_way.count, sizeof *entry, compare_numbers)
                       : NULL;
    if (!entry) {
        packet->arrived_ns = 0;
        return;
    }
    packet->made_ns = entry->made_ns;
    memmove(entry, entry + 1,
            (account->under_way.items + --account->under_way.count - entry) * sizeof *entry);
}
