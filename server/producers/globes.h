// What the daemon needs to know about globes before it makes one.
#ifndef GLOBES_H
#define GLOBES_H

#include "server/producers/resource.h"

// Writes the manifest's `globes`: the range of `detail` for each base that works on this planet.
void globes_describe(const planet_definition *definition, buffer *out);

// Whether the query asks for more detail than its base has by default.
bool globe_exceeds_default(const resource *r);

#endif
