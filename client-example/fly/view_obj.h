// Writes all that a client shows as one closed mesh.
#ifndef VIEW_OBJ_H
#define VIEW_OBJ_H

#include "client-example/planet_client.h"

// Writes an OBJ file that is Y-up and relative to `origin`, in which tiles share their border
// vertices. Returns false, with errno set, on failure.
bool write_view_obj(const char *path, const pd_client *client, const pd_frame *frame, int cells,
                    pd_vec3 origin);

#endif
