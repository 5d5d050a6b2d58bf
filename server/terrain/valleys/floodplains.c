#include "server/terrain/valleys/floodplains.h"

// A floor is this many metres wide to each side for the square root of each square metre that it
// drains. It is half as wide where the stream and the land around it are as steep as the second.
constexpr float WIDTH_PER_ROOT_AREA = 0.022f;
constexpr float CONFINING_SLOPE = 0.0045f;
constexpr float WIDEST_IN_EDGES = 0.25f; // of the trunks
// Even in a gorge it holds its river twice over, and this many half widths more, or one finest
// edge.
constexpr float BANKS_IN_HALF_WIDTHS = 5;

float floodplain_width(const valley_plan *plan, float area, float flow, float gradient,
                       float relief) {
    float slope = fabsf(gradient) + relief * plan->octaves[1].slope_per_relief / 2;
    float width = WIDTH_PER_ROOT_AREA * sqrtf(area) * CONFINING_SLOPE / (CONFINING_SLOPE + slope);
    float half_width = valley_half_width(plan, flow);
    float banks =
        pd_at_most(BANKS_IN_HALF_WIDTHS * half_width, plan->octaves[plan->last_octave].edge);
    return pd_at_least(width / (1 + width / (WIDEST_IN_EDGES * plan->octaves[0].edge)),
                       2 * half_width + banks);
}

float floodplain_of_trunk(const valley_plan *plan, const trunk *t) {
    if (t->receiver == DRAINS_NOWHERE || t->lake != NO_LAKE || t->bed < plan->sea_level)
        return t->plain;
    float gradient = (t->bed - plan->trunks[t->receiver].bed) / plan->octaves[0].edge;
    return pd_at_least(floodplain_width(plan, t->area, t->flow, gradient, t->relief), t->plain);
}

const node *floodplain_enter(const diamond *around, node *n) {
    const node *const *corners = around->corners, *widest = around->a;
    n->plain = -INFINITY;
    for (int k = 0; k < COUNT_OF(around->corners); k++) {
        float inside = corners[k]->plain - around->distances[k];
        widest = inside > n->plain ? corners[k] : widest;
        n->plain = inside > n->plain ? inside : n->plain;
    }
    n->plain_width = widest->plain_width;
    return widest;
}
