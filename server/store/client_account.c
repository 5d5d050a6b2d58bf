// The table of clients' accounts. `lock` guards the table. An account's last reference is given up
// under it, so that account_open never finds one that is about to be freed.
#include "server/store/client_account.h"

#include <pthread.h>
#include <string.h>

struct accounts {
    pthread_mutex_t lock;
    hash_table by_name;
};

accounts *accounts_create(void) {
    accounts *all = ALLOCATE(accounts, 1);
    pthread_mutex_init(&all->lock, nullptr);
    all->by_name = hash_table_create();
    return all;
}

void accounts_destroy(accounts *all) {
    hash_table_destroy(&all->by_name);
    deallocate(all);
}

account *account_open(accounts *all, const char *name) {
    pthread_mutex_lock(&all->lock);
    account *client = (account *)hash_table_find(&all->by_name, name);
    if (!client) {
        size_t size = strlen(name) + 1;
        client = allocate(sizeof *client + size);
        client->owner = all;
        hash_table_insert(&all->by_name, &client->node, memcpy(client->name, name, size));
    }
    account_retain(client);
    pthread_mutex_unlock(&all->lock);
    return client;
}

account *account_retain(account *client) {
    atomic_fetch_add(&client->references, 1);
    return client;
}

void account_release(account *client) {
    for (int count = client->references; count > 1;)
        if (atomic_compare_exchange_weak(&client->references, &count, count - 1))
            return;

    accounts *all = client->owner;
    pthread_mutex_lock(&all->lock);
    bool last = atomic_fetch_sub(&client->references, 1) == 1;
    if (last)
        hash_table_remove(&all->by_name, &client->node);
    pthread_mutex_unlock(&all->lock);
    if (!last)
        return;
    for (lane k = 0; k < LANES; k++)
        deallocate(client->shares[k].tasks.entries);
    deallocate(client);
}
