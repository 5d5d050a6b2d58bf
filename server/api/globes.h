// The globes that can be made of a planet.
#ifndef GLOBES_H
#define GLOBES_H

#include "server/base/buffer.h"
#include "server/terrain/terrain.h"

// Writes the manifest's `globes`: the range of `detail` for each base that works on this ground.
void globes_describe(const terrain *ground, buffer *out);

#endif
