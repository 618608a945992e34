/* --kernel-filter: marks the launches that timing, tracing, hashing and repeating leave out. */
#include "archive/notes.h"
#include "common/demangle/demangle.h"
#include "playback/engine/launch/launch.h"

#include <string.h>

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->kernel_filter != NULL;
}

static bool filter(const struct hrr_event *event)
{
    const char *text = event->replay->options->kernel_filter;
    const char *name = hrr_note_text(event->launch->kernel, "name");
    atomic_bool *has_matched = event->state;

    if (strstr(name, text) || strstr(hrr_demangle(name).text, text) ||
        hrr_demangle_matches(name, text))
        *has_matched = true;
    else
        event->launch->is_filtered_out = true;
    return true;
}

static bool finish(const struct hrr_event *event)
{
    const atomic_bool *has_matched = event->state;

    if (!*has_matched && !hrr_report_stopped(event->replay->report))
        hrr_report_note(
            event->replay->report, HRR_SECTION_NOTE,
            "no launched kernel has '%s' in its name: hrr-archive info lists the kernels",
            event->replay->options->kernel_filter);
    return true;
}

const struct hrr_tool hrr_kernel_filter_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(atomic_bool),
    .on = {[HRR_ON_PLAN_LAUNCH] = filter, [HRR_ON_FINISH] = finish},
};
