/* One value of --print or --save: what a pointer argument of one launch points to. */
#pragma once

#include "common/error.h"
#include "common/tolerance.h"
#include "playback/position.h"

struct hrr_view_request {
    struct hrr_position position;
    uint64_t argument; /* from 0 */
    char kind;         /* 'i', 'u' or 'f', as in NumPy */
    size_t size;       /* of one element */
    enum hrr_element_type float_type;
    uint64_t count; /* 0 if it was not given */
};

/* INDEX[:NODE]:ARGUMENT:TYPE[:COUNT] */
bool hrr_view_request_parse(const char *text, struct hrr_view_request *request,
                            struct hrr_error *error);
