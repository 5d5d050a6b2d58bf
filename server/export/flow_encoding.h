// A stream's flow as one byte, on a logarithmic scale.
#ifndef FLOW_ENCODING_H
#define FLOW_ENCODING_H

#include <stdint.h>

// No flow is 0. The codes 1 to 255 stand for 0.001 to 1e6 cubic metres a second, in equal ratios,
// and any other flow gets the nearest of them.
uint8_t flow_to_byte(float flow);

#endif
