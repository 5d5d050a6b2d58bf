// What each client is using. The daemon keeps one rule with these figures: a client gets an equal
// share of the threads' time and a budget of unread bytes, and past either, only that client waits.
#ifndef CLIENT_ACCOUNT_H
#define CLIENT_ACCOUNT_H

#include "server/base/alloc.h"
#include "server/base/heap.h"
#include "server/store/hash_table.h"

#include <stdatomic.h>

// Each lane is a pool of threads, so that work of one kind never waits behind another.
typedef enum { LANE_TILES, LANE_DISK, LANE_SMALL_EXPORTS, LANE_LARGE_EXPORTS, LANES } lane;

// Exports have a budget of their own, so a client's tiles go on while it downloads one.
typedef enum { BUDGET_TILES, BUDGET_EXPORTS, BUDGETS } budget;

// While a client has this many bytes of answers unread, none of its work starts.
constexpr size_t MAX_UNREAD = 32 * MEGABYTE;

static inline budget lane_budget(lane which) {
    return which >= LANE_SMALL_EXPORTS ? BUDGET_EXPORTS : BUDGET_TILES;
}

// A client's queue and usage in one lane. The lock of that lane's pool guards it.
typedef struct {
    heap tasks;     // ordered by when they are due
    double seconds; // how much of the pool's time the client has had
    bool listed;    // whether the client is in the pool's queue of clients
} lane_share;

typedef struct accounts accounts;

typedef struct {
    hash_table_node node; // first, so that a node is its account
    accounts *owner;
    atomic_int references;
    lane_share shares[LANES];
    atomic_size_t unread[BUDGETS];
    atomic_size_t uploaded; // bytes in the bodies of its open requests
    atomic_int connections;
    atomic_int batch_lines; // lines of its batches that are being made
    char name[];
} account;

accounts *accounts_create(void);

// Every account must have been released.
void accounts_destroy(accounts *all);

// account_open and account_retain return a new reference. An account lasts for as long as anything
// refers to it. These three are safe from any thread.
account *account_open(accounts *all, const char *name);
account *account_retain(account *client);
void account_release(account *client);

static inline bool account_is_over(const account *client, budget which) {
    return client->unread[which] >= MAX_UNREAD;
}

#endif
