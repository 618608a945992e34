/* The geometry of any copy or fill, read from the roles of a call's arguments. */
#pragma once

#include "model/api/box.h"
#include "model/api/leaves.h"

enum hrr_side_kind {
    HRR_SIDE_NONE, /* a null pointer, or the source of a fill */
    HRR_SIDE_ADDRESS,
    HRR_SIDE_ARRAY,
    HRR_SIDE_VARIABLE,
};

struct hrr_copy_side {
    enum hrr_side_kind kind;
    void **pointer; /* where the arguments hold the address, array or symbol */
    /* Normalized, and zeroed if it is empty or malformed. A variable's starts at its offset. */
    struct hrr_box box;
};

struct hrr_copy {
    struct hrr_copy_side to;
    struct hrr_copy_side from;
    bool pitched; /* it was stated in rows, though they may have no gaps */
    /* Both sides were called device memory. From HIP 6, a pitched copy then does not block. */
    bool is_called_on_device;
};

/* A hipChannelFormatDesc. */
struct hrr_channel_format {
    int bits[4];
    int kind;
};

struct hrr_copy_reader {
    hrr_readable *readable;
    /* Asks the runtime for an array's format, and leaves it zeroed on failure. */
    void (*describe)(void *array, struct hrr_channel_format *format);
    void (*visit)(const struct hrr_copy *copy, void *context);
    void *context;
};

/* Visits each copy or fill that a call makes, or that it puts in a graph's node. */
void hrr_copies_visit(const struct hrr_type *arguments, void *memory,
                      const struct hrr_copy_reader *reader);
