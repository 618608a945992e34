/* A place in a recording: a call, or one node of the graph that it launched. */
#pragma once

#include <stdint.h>

#define HRR_NO_CALL UINT64_MAX

/* Nodes count from 1, so a zeroed position or finding names none. */
#define HRR_NO_NODE 0

struct hrr_position {
    uint64_t index;
    uint64_t node;
};

struct hrr_position_text {
    char text[64];
};

/* "call 12", or "call 12, node 40". */
struct hrr_position_text hrr_position_format(uint64_t index, uint64_t node);
