#include "playback/position.h"

#include <inttypes.h>
#include <stdio.h>

struct hrr_position_text hrr_position_format(uint64_t index, uint64_t node)
{
    struct hrr_position_text out;

    if (node == HRR_NO_NODE)
        snprintf(out.text, sizeof out.text, "call %" PRIu64, index);
    else
        snprintf(out.text, sizeof out.text, "call %" PRIu64 ", node %" PRIu64, index, node);
    return out;
}
