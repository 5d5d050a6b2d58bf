// Web Mercator tiles of height and colour.
#ifndef WEB_MAPS_H
#define WEB_MAPS_H

// At the equator, a pixel of zoom z is as wide as a cell of depth z + ZOOM_DEPTH.
enum { WEB_MAP_SIDE = 256, ZOOM_DEPTH = 6 };

#endif
