/* This process's part of the archive, and whether anything is still being written to it. */
#pragma once

#include "common/api.h"
#include "common/error.h"

#include <hrr/value.h>

struct hrr_writer;

enum hrr_session_state {
    HRR_SESSION_UNOPENED,
    HRR_SESSION_OPEN, /* but the runtime has not been asked what it is */
    HRR_SESSION_RECORDING,
    HRR_SESSION_OFF,
};

/* Every call reads these. Only session.c writes them. */
extern _Atomic enum hrr_session_state hrr_session_state;
extern const struct hrr_release *_Atomic hrr_session_release;

/* Whether this process records, or a child that it forks may. Opens nothing. */
bool hrr_session_is_wanted(void);

/* Opens the part if need be, with no call to the runtime. False if nothing is being recorded. */
bool hrr_session_open(void);

/* For the one thread that asks the runtime what it is. The second ends HRR_SESSION_OPEN. */
void hrr_session_set_release(const struct hrr_release *release);
void hrr_session_mark_identified(void);

/* Records no more calls, and marks the part as whole. Those under way still get their returns. */
void hrr_session_end(void);

/* Leaves the parent's part alone. The child opens its own when it needs one. */
void hrr_session_after_fork(void);

/* The layouts of the loaded runtime. */
const struct hrr_release *hrr_capture_release(void);

/* Stores readable bytes for a note. On false, recording has stopped and said why. */
bool hrr_capture_store(const void *data, size_t size, struct hrr_payload *payload);

/* This process's writer, for other ways to store. Pass any failure to hrr_capture_stop(). */
struct hrr_writer *hrr_capture_writer(void);

/* Ends the recording with one line and marks the archive incomplete. The program carries on. */
void hrr_capture_stop(const struct hrr_error *error);

/* hrr_capture_stop() for an allocation that failed. */
void hrr_capture_out_of_memory(void);
