/* One thing that a replay has found. */
#pragma once

#include "playback/position.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* To add a section, add a constant here and a row to the table in supervisor/verdict.c. */
enum hrr_section {
    HRR_SECTION_ERROR,      /* replay itself could not go on. Exit status 2; replay stops */
    HRR_SECTION_FAULT,      /* `faulted`; replay stops */
    HRR_SECTION_TIMEOUT,    /* `timed_out`; only the supervisor adds these */
    HRR_SECTION_MISMATCH,   /* different data: `diverged` */
    HRR_SECTION_DIVERGENCE, /* a different result or output: `diverged` */
    HRR_SECTION_REFUSAL,    /* `refused`; replay stops unless told to continue */
    HRR_SECTION_UNRESOLVED, /* a pointer that resolved nowhere: `inconclusive` */
    HRR_SECTION_UNSEEN,     /* calls went unseen or were skipped unclassified: `inconclusive` */
    HRR_SECTION_DOUBT,      /* `inconclusive`. One sentence gives the cause and the next step */
    HRR_SECTION_CAVEAT,     /* weakens the verdict, and does not change it */
    /*
     * The inputs may have differed from this call on, or with no call, from the start. It is silent
     * unless the replay then goes wrong, and turns `diverged` into `inconclusive`. Word it as a
     * doubt.
     */
    HRR_SECTION_SUSPECT,
    HRR_SECTION_NOTE, /* worth knowing, and no weakness */
    HRR_SECTION_COUNT,
};

/* A fact for programs to read: a key of the finding's JSON object. */
struct hrr_detail {
    const char *key;
    const char *text; /* or NULL, for `number` */
    uint64_t number;
};

/* Strings are copied, and cut short if long. They may come from the archive unescaped. */
struct hrr_finding {
    enum hrr_section section;
    uint64_t index;   /* of the call, or HRR_NO_CALL */
    uint64_t node;    /* of the graph that the call launched, or HRR_NO_NODE */
    const char *api;  /* or NULL */
    const char *text; /* a sentence for people, without the index and function */
    const struct hrr_detail *details;
    size_t detail_count;
    uint64_t place;     /* if not 0, this and not the text tells whether it repeats another */
    bool is_survivable; /* a fault that does not stop the replay */
};
