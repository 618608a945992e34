#include "model/obstacle.h"

#include "archive/notes.h"

#include <stdio.h>

const struct hrr_obstacle hrr_lone_import = {
    HRR_OUTLOOK_REFUSED, "the process that exported its handle is not in the archive, or is not "
                         "being replayed with this one: record and replay all ranks together"};

struct hrr_obstacle hrr_function_obstacle(const struct hrr_function *function)
{
    if (!function)
        return (struct hrr_obstacle){HRR_OUTLOOK_REFUSED,
                                     "this hrr does not know it: use the release that recorded it"};
    if (function->replay_class == HRR_CLASS_UNCLASSIFIED)
        return (struct hrr_obstacle){
            HRR_OUTLOOK_INCONCLUSIVE,
            "hrr has no rule for replaying it: please report this function"};
    if (function->replay_class == HRR_CLASS_UNREPLAYABLE)
        return (struct hrr_obstacle){HRR_OUTLOOK_REFUSED, function->reason};
    if (function->pending)
        return (struct hrr_obstacle){HRR_OUTLOOK_REFUSED, "this hrr cannot replay it yet"};
    return (struct hrr_obstacle){HRR_OUTLOOK_REPLAYS, NULL};
}

void hrr_gaps_visit(const struct hrr_process *process,
                    void (*visit)(struct hrr_obstacle gap, void *context), void *context)
{
    const struct hrr_process_info *info = hrr_process_info(process);
    const struct hrr_value *note = NULL;
    char text[1024];

    while ((note = hrr_note_next(process, "caveat", note))) {
        snprintf(text, sizeof text, "while recording: %s", hrr_note_text(note, "text"));
        if (hrr_note_number(note, "blind"))
            visit((struct hrr_obstacle){HRR_OUTLOOK_INCONCLUSIVE, text}, context);
    }
    if (info->stop_reason) {
        snprintf(text, sizeof text, "the recording was cut off while the program went on: %s",
                 info->stop_reason);
        visit((struct hrr_obstacle){HRR_OUTLOOK_INCONCLUSIVE, text}, context);
    } else if (!info->complete) {
        const char *reason = info->live
                                 ? "the recording is cut off, since the program is still running"
                                 : "the recording was cut off before the program could exit, so "
                                   "only the calls up to there are replayed";

        visit((struct hrr_obstacle){HRR_OUTLOOK_PARTLY, reason}, context);
    }
}
