/*
 * Finds out whether the GPU can get any further by itself. A survey asks each engine, such as a
 * queue, and waits until it has no work, or says that it has looked again and is still waiting.
 */
#pragma once

#include "common/memory_check.h"

#include <stdatomic.h>
#include <sys/queue.h>

struct hrr_engine {
    /* Wakes its thread, and returns whether it has work, begun or not. */
    bool (*prod)(void *context);
    void *context;
    _Atomic uint64_t answered_survey;
    _Atomic enum hrr_gpu_state answer;
    LIST_ENTRY(hrr_engine) link;
};

void hrr_engine_add(struct hrr_engine *engine, bool (*prod)(void *context), void *context);
void hrr_engine_remove(struct hrr_engine *engine);

/* The number of the survey that is under way, or 0. Read it before what the answer rests on. */
uint64_t hrr_survey_number(void);
void hrr_survey_answer(struct hrr_engine *engine, uint64_t survey, enum hrr_gpu_state state);

/* Something has ended, which may have set other work going. Call it once that can be seen. */
void hrr_survey_note_progress(void);

/* As in the bridge. */
enum hrr_gpu_state hrr_settle(void);
