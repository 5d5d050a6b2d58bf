// Reads and prepares a planet, or reuses the one from before a reload if nothing has changed.
#include "server/config/served_planet.h"

#include "server/base/random.h"
#include "server/generator/error_boundary.h"

static served_planet *find_unchanged(served_planet *const *previous, uint64_t source_digest) {
    if (!previous)
        return nullptr;
    for (served_planet *const *served = previous; *served; served++)
        if ((*served)->source_digest == source_digest && !source_files_changed(&(*served)->files))
            return served_planet_retain(*served);
    return nullptr;
}

static bool prepare(served_planet *served, problem *why) {
    pd_error error;
    served->world = pd_planet_prepare(served->definition, &error);
    if (!served->world)
        error_to_problem(&error, why);
    return served->world;
}

served_planet *served_planet_load(const cJSON *json, source_file holder, load_options options,
                                  problem *why) {
    uint64_t source_digest = reader_digest(json, random_branch(0, holder.path));
    served_planet *served = find_unchanged(options.previous, source_digest);
    bool ready = served;
    if (!served) {
        served = served_planet_retain(ALLOCATE(served_planet, 1));
        served->source_digest = source_digest;
        served->definition = definition_read(json, holder.path, &served->files, why);
        ready = served->definition && (options.definitions_only || prepare(served, why));
    }
    source_files_copy(&served->files, holder.all);
    if (ready)
        return served;
    served_planet_release(served);
    return nullptr;
}

served_planet *served_planet_retain(served_planet *served) {
    atomic_fetch_add(&served->references, 1);
    return served;
}

void served_planet_release(served_planet *served) {
    if (!served || atomic_fetch_sub(&served->references, 1) > 1)
        return;
    pd_planet_release(served->world);
    pd_definition_release(served->definition);
    source_files_release(&served->files);
    deallocate(served);
}
