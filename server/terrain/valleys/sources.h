// Places and raises the heads of new streams. Their heights are what gives the land its relief.
#ifndef SOURCES_H
#define SOURCES_H

#include "server/terrain/valleys/nodes.h"

// A node of the octave of this index, in the middle of an edge that no stream follows. It is no
// lower than both ends, so it can drain.
node source_between(const valley_plan *plan, int index, diamond *around);

#endif
