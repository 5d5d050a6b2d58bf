// The current and previous versions of the planets, and the keys. `lock` guards everything but
// `has_keys`. Planets are released outside it, because that is slow.
#include "server/config/catalog.h"

#include "server/base/alloc.h"

#include <pthread.h>
#include <string.h>

// Each id has a current version or a previous one, or both.
typedef struct {
    served_planet *served;
    double expires; // INFINITY while it is current
} entry;

struct catalog {
    pthread_mutex_t lock;
    entry *entries; // by id, and then the current one first
    int count;
    served_planet *listed[MAX_PLANETS]; // the current ones, in the config's order
    int listed_count;
    access_key keys[MAX_KEYS];
    int key_count;
    atomic_bool has_keys;
    bool reload_failed;
    problem reload_error;
};

static int by_id(const void *a, const void *b) {
    const entry *one = a, *other = b;
    int order = strcmp(one->served->definition->id, other->served->definition->id);
    return order ? order : (one->expires < other->expires) - (one->expires > other->expires);
}

static bool has_id(const entry *e, const char *id, size_t length) {
    return strncmp(e->served->definition->id, id, length) == 0 &&
           !e->served->definition->id[length];
}

// Keeps what is current, and the newest other version of each id whose time is not up.
static void remove_stale(catalog *c, double now, buffer *dropped) {
    qsort(c->entries, (size_t)c->count, sizeof(entry), by_id);
    int kept = 0;
    for (const entry *e = c->entries; e < c->entries + c->count; e++) {
        const entry *last = kept ? &c->entries[kept - 1] : nullptr;
        bool superseded =
            last && strcmp(last->served->definition->id, e->served->definition->id) == 0 &&
            (last->expires < INFINITY ||
             strcmp(last->served->definition->version, e->served->definition->version) == 0);
        if (superseded || e->expires <= now)
            buffer_append(dropped, e, sizeof *e);
        else
            c->entries[kept++] = *e;
    }
    c->count = kept;
}

static void remove_stale_and_unlock(catalog *c, double now) {
    buffer dropped = {};
    remove_stale(c, now, &dropped);
    pthread_mutex_unlock(&c->lock);
    for (size_t k = 0; k < dropped.size / sizeof(entry); k++)
        served_planet_release(((entry *)dropped.bytes)[k].served);
    deallocate(dropped.bytes);
}

void catalog_update(catalog *c, config *settings, double now) {
    pthread_mutex_lock(&c->lock);
    c->entries =
        reallocate(c->entries, (size_t)(c->count + settings->planet_count) * sizeof(entry));
    for (int k = 0; k < c->count; k++)
        c->entries[k].expires = fmin(c->entries[k].expires, now + PREVIOUS_VERSION_SECONDS);
    for (int k = 0; k < settings->planet_count; k++) {
        c->listed[k] = settings->planets[k];
        c->entries[c->count++] = (entry){.served = settings->planets[k], .expires = INFINITY};
    }
    c->listed_count = settings->planet_count;
    settings->planet_count = 0;
    memcpy(c->keys, settings->keys, sizeof c->keys);
    c->key_count = settings->key_count;
    c->has_keys = c->key_count > 0;
    c->reload_failed = false;
    remove_stale_and_unlock(c, now);
}

void catalog_set_reload_error(catalog *c, const problem *why) {
    pthread_mutex_lock(&c->lock);
    c->reload_failed = true;
    c->reload_error = *why;
    problem_hide_folders(&c->reload_error);
    pthread_mutex_unlock(&c->lock);
}

bool catalog_reload_error(catalog *c, problem *out) {
    pthread_mutex_lock(&c->lock);
    bool failed = c->reload_failed;
    *out = c->reload_error;
    pthread_mutex_unlock(&c->lock);
    return failed;
}

void catalog_expire(catalog *c, double now) {
    pthread_mutex_lock(&c->lock);
    remove_stale_and_unlock(c, now);
}

catalog *catalog_create(config *settings) {
    catalog *c = ALLOCATE(catalog, 1);
    pthread_mutex_init(&c->lock, nullptr);
    catalog_update(c, settings, 0);
    return c;
}

void catalog_destroy(catalog *c) {
    catalog_expire(c, INFINITY);
    deallocate(c->entries);
    deallocate(c);
}

// Returns the first entry whose id does not sort before this one, by binary search.
static const entry *lower_bound(const catalog *c, const char *id, size_t id_length) {
    const entry *first = c->entries;
    for (const entry *high = first + c->count; first < high;) {
        const entry *middle = first + (high - first) / 2;
        if (strncmp(middle->served->definition->id, id, id_length) < 0)
            first = middle + 1;
        else
            high = middle;
    }
    return first;
}

static served_planet *find_locked(const catalog *c, const char *name, size_t length, problem *why) {
    const char *at = memchr(name, '@', length);
    size_t id_length = at ? (size_t)(at - name) : length;
    const entry *first = lower_bound(c, name, id_length), *end = c->entries + c->count;
    for (const entry *e = first; e < end && has_id(e, name, id_length); e++)
        if (at ? length == id_length + 1 + VERSION_LENGTH &&
                     memcmp(at + 1, e->served->definition->version, VERSION_LENGTH) == 0
               : e->expires == INFINITY)
            return served_planet_retain(e->served);
    if (at && first < end && has_id(first, name, id_length) && first->expires == INFINITY)
        problem_set(why, STATUS_NOT_FOUND, "%s has no version \"%.*s\"; the current version is %s",
                    first->served->definition->id, (int)(length - id_length - 1), at + 1,
                    first->served->definition->version);
    else
        problem_set(why, STATUS_NOT_FOUND, "no planet is called \"%.*s\"; /v1/planets lists them",
                    (int)id_length, name);
    return nullptr;
}

served_planet *catalog_find(catalog *c, const char *name, size_t length, problem *why) {
    pthread_mutex_lock(&c->lock);
    served_planet *found = find_locked(c, name, length, why);
    pthread_mutex_unlock(&c->lock);
    return found;
}

served_planet *catalog_at(catalog *c, int index) {
    pthread_mutex_lock(&c->lock);
    served_planet *found =
        index < c->listed_count ? served_planet_retain(c->listed[index]) : nullptr;
    pthread_mutex_unlock(&c->lock);
    return found;
}

bool catalog_has_keys(catalog *c) {
    return atomic_load_explicit(&c->has_keys, memory_order_relaxed);
}

// Text that is too long fills the last byte of `given`. That byte is zero in every key, so it
// cannot match.
bool catalog_accepts(catalog *c, const char *key) {
    access_key given = {{0}};
    memcpy(given.text, key, strnlen(key, sizeof given.text));
    int matches = 0;
    pthread_mutex_lock(&c->lock);
    for (const access_key *k = c->keys; k < c->keys + c->key_count; k++) {
        unsigned char difference = 0;
        for (size_t at = 0; at < sizeof given.text; at++)
            difference |= (unsigned char)(given.text[at] ^ k->text[at]);
        matches += difference == 0;
    }
    pthread_mutex_unlock(&c->lock);
    return matches > 0;
}

void catalog_cut_at_key(catalog *c, char *text) {
    pthread_mutex_lock(&c->lock);
    for (const access_key *k = c->keys; k < c->keys + c->key_count; k++) {
        char *found = strstr(text, k->text);
        if (found)
            *found = '\0';
    }
    pthread_mutex_unlock(&c->lock);
}
