/*
 * A witness is a sample of the first data that differed from the recording. A probe is a quiet pass
 * that changes something which no result may depend on, and looks whether the sample changes too.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HRR_WITNESS_BYTES 256
#define HRR_WITNESS_NAMES 600

/* Bytes that hold the first of these in one probe, and the second in another, were never written.
 */
#define HRR_FIRST_FILL 0x5b
#define HRR_SECOND_FILL 0xa6

struct hrr_witness {
    uint32_t count;   /* of its bytes, or 0 if no data differed */
    uint64_t index;   /* of the call that compared them */
    uint64_t address; /* the recorded one, from which `offsets` count */
    uint32_t part;    /* of that call's comparisons there */
    uint64_t offsets[HRR_WITNESS_BYTES];
    uint8_t bytes[HRR_WITNESS_BYTES];
    /* The latest kernels that had done so, as a phrase. Only the software GPU can tell. */
    char with_atomics[HRR_WITNESS_NAMES];
    char with_clock[HRR_WITNESS_NAMES];
    bool had_parallel_work;       /* the program had used several streams, or a graph */
    char race[HRR_WITNESS_NAMES]; /* the first that a probe found before it */
};

struct hrr_variation {
    uint8_t fill;     /* what new device memory holds, or 0 to leave it as it comes */
    uint32_t reorder; /* which other order of workgroups and waves, or 0 */
    bool speeds_clock;
    bool seeks_races; /* it changes nothing, and looks for work whose order the calls leave open */
};

/* What a pass has found of this. */
struct hrr_testimony {
    struct hrr_witness witness;
    bool is_unchanged;  /* a probe met its witness as it was */
    bool has_unwritten; /* some bytes differed only because nothing wrote them */
    bool lost_launches; /* the runtime did not start every kernel, whole */
};
