/* A process may be replayed several times, each by a new worker. One of them is reported. */
#pragma once

#include "playback/witness.h"

struct hrr_pass {
    unsigned number;         /* from 0 */
    bool is_plain;           /* nothing is replaced or dropped, and no tool is on */
    bool is_quiet;           /* a plain pass that only serves the one which the user asked for */
    bool is_final;           /* the history is settled, and to ask again would only give a doubt */
    bool follows_clean_pass; /* a quiet pass has reached the end with every result as recorded */
    bool is_probe;           /* a quiet pass with a variation, whose findings nobody sees */
    struct hrr_variation variation;
};
