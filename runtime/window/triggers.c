#include "runtime/window/triggers.h"

#include "common/clock.h"
#include "generated/hrr_api.h"
#include "runtime/settings.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* A system call at every launch would cost more than recording it. */
#define NS_BETWEEN_LOOKS 100000

static uint64_t start_ns;

static struct {
    atomic_bool has_fired;
    _Atomic uint64_t next_look_ns;
} triggers[2];

static const struct hrr_moment *moment_of(enum hrr_trigger trigger)
{
    return trigger == HRR_TRIGGER_FROM ? &hrr_settings()->from : &hrr_settings()->until;
}

void hrr_triggers_start(void)
{
    start_ns = hrr_now();
}

/* An end that comes before the start is not the window's. */
static void fire(enum hrr_trigger trigger)
{
    if (trigger == HRR_TRIGGER_FROM || !moment_of(HRR_TRIGGER_FROM)->kind ||
        triggers[HRR_TRIGGER_FROM].has_fired)
        triggers[trigger].has_fired = true;
}

void hrr_triggers_follow(const struct hrr_capture_call *call)
{
    enum hrr_trigger trigger =
        call->api == HRR_API_hipProfilerStart ? HRR_TRIGGER_FROM : HRR_TRIGGER_UNTIL;

    if ((call->api == HRR_API_hipProfilerStart || call->api == HRR_API_hipProfilerStop) &&
        moment_of(trigger)->kind == HRR_MOMENT_PROFILER)
        fire(trigger);
}

void hrr_triggers_follow_range(const char *name, bool has_begun)
{
    enum hrr_trigger trigger = has_begun ? HRR_TRIGGER_FROM : HRR_TRIGGER_UNTIL;
    const struct hrr_moment *moment = moment_of(trigger);

    if (moment->kind == HRR_MOMENT_RANGE && strcmp(moment->text, name) == 0)
        fire(trigger);
}

static bool has_appeared(enum hrr_trigger trigger, const char *path)
{
    uint64_t now = hrr_now();

    if (now < triggers[trigger].next_look_ns)
        return false;
    triggers[trigger].next_look_ns = now + NS_BETWEEN_LOOKS;
    return access(path, F_OK) == 0;
}

bool hrr_trigger_has_fired(enum hrr_trigger trigger, uint64_t launches, bool is_launch)
{
    const struct hrr_moment *moment = moment_of(trigger);

    if (triggers[trigger].has_fired)
        return true;
    /* A clock is read only at launches, which are the calls that can afford it. */
    if (!is_launch ||
        !((moment->kind == HRR_MOMENT_LAUNCH && launches >= moment->number) ||
          (moment->kind == HRR_MOMENT_SECONDS && hrr_now() - start_ns >= moment->number) ||
          (moment->kind == HRR_MOMENT_FILE && has_appeared(trigger, moment->text))))
        return false;
    triggers[trigger].has_fired = true;
    return true;
}
