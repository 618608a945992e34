#include "softgpu/engine/settle.h"

#include "softgpu/engine/thread.h"

/* An engine may answer just before another gives it what it waits for. The next survey shows it. */
#define CALM_SURVEYS 2

static pthread_mutex_t engines_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, hrr_engine) engines;

static pthread_mutex_t surveyor_lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_bell surveyor_bell;
static _Atomic uint64_t current_survey;
static atomic_bool has_progressed;

void hrr_engine_add(struct hrr_engine *engine, bool (*prod)(void *context), void *context)
{
    *engine = (struct hrr_engine){.prod = prod, .context = context};
    pthread_mutex_lock(&engines_lock);
    LIST_INSERT_HEAD(&engines, engine, link);
    pthread_mutex_unlock(&engines_lock);
}

void hrr_engine_remove(struct hrr_engine *engine)
{
    pthread_mutex_lock(&engines_lock);
    LIST_REMOVE(engine, link);
    pthread_mutex_unlock(&engines_lock);
    hrr_survey_note_progress();
}

uint64_t hrr_survey_number(void)
{
    return current_survey;
}

void hrr_survey_answer(struct hrr_engine *engine, uint64_t survey, enum hrr_gpu_state state)
{
    if (survey == 0 || survey == engine->answered_survey)
        return;
    engine->answer = state;
    engine->answered_survey = survey;
    hrr_bell_ring(&surveyor_bell);
}

void hrr_survey_note_progress(void)
{
    if (current_survey == 0)
        return;
    has_progressed = true;
    hrr_bell_ring(&surveyor_bell);
}

/* Returns false if an engine that has work has yet to answer. */
static bool gather_answers(enum hrr_gpu_state *state)
{
    bool is_complete = true;

    *state = HRR_GPU_IDLE;
    pthread_mutex_lock(&engines_lock);
    for (struct hrr_engine *engine = LIST_FIRST(&engines); engine;
         engine = LIST_NEXT(engine, link)) {
        if (engine->answered_survey != current_survey)
            is_complete &= !engine->prod(engine->context);
        else if (*state == HRR_GPU_IDLE || engine->answer == HRR_GPU_POLLING)
            *state = engine->answer;
    }
    pthread_mutex_unlock(&engines_lock);
    return is_complete;
}

enum hrr_gpu_state hrr_settle(void)
{
    static uint64_t survey_count;
    enum hrr_gpu_state state = HRR_GPU_IDLE;

    pthread_mutex_lock(&surveyor_lock);
    for (unsigned calm = 0; calm < CALM_SURVEYS;) {
        current_survey = ++survey_count;
        while (!gather_answers(&state))
            hrr_bell_wait(&surveyor_bell, HRR_NEVER);
        calm = atomic_exchange(&has_progressed, false) ? 0 : calm + 1;
    }
    current_survey = 0;
    pthread_mutex_unlock(&surveyor_lock);
    return state;
}
