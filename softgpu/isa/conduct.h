/* What waves and workgroups keep in order to tell waiting from work. See isa.h. */
#pragma once

#include "softgpu/isa/instruction.h"

#define HRR_ISA_POLLS 8

/*
 * A place in the code where a wave may wait: a coherent read, or a barrier. A read may go round an
 * array, so one of its addresses is the anchor, and a lap lasts until it comes back there.
 */
struct hrr_isa_poll {
    uint64_t pc;
    uint64_t anchor; /* these four are hashes */
    uint64_t value;  /* at the anchor */
    uint64_t lap;    /* of all that it has read since */
    uint64_t last_lap;
    uint64_t lap_length;
    uint64_t lap_limit; /* beyond which the anchor is given up. It doubles, as in Brent's method */
    uint64_t unlike_laps;
    uint64_t repeats; /* laps that found the same value */
    uint64_t recent;  /* repeats since the watch began, and its head start */
    uint64_t state;   /* a hash of all that the wave owns, at one repeat */
    bool is_repeated; /* the next repeat had the same state */
    enum hrr_isa_poll_kind {
        HRR_ISA_POLL_READ,
        HRR_ISA_POLL_BARRIER,
        HRR_ISA_POLL_GLOBAL_BARRIER,
    } kind;
};

struct hrr_isa_polls {
    struct hrr_isa_poll places[HRR_ISA_POLLS];
    uint32_t count;
    uint32_t misses; /* polls for which there was no room */
    uint64_t turns;  /* since the watch began */
};

struct hrr_isa_conduct {
    struct hrr_isa_contacts contacts;
    bool is_apart;
    bool is_watched;
    bool has_changed; /* since the watch began, it wrote global memory or read a clock */
    bool has_news;    /* since then, a poll found something other than last time */
};

/* The handler of each instruction that has a scope. It calls the instruction's own. */
hrr_isa_handler hrr_isa_run_contact;

/* For the waves of a watched workgroup. */
void hrr_isa_poll_read(struct hrr_isa_wave *wave, uint64_t address, uint64_t value);
void hrr_isa_poll_after_turn(struct hrr_isa_wave *wave);
