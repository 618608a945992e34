#include "playback/engine/memory/shared/unwatched.h"

#include "archive/notes.h"

#include <inttypes.h>

/* The same range may be registered twice. */
static bool is_unwatched(const struct hrr_shared *shared, const struct hrr_counterpart *allocation)
{
    return shared->softgpu && allocation->recorded.host &&
           !hrr_range_map_overlap(&shared->on_gpu, hrr_counterpart_on_gpu(allocation),
                                  allocation->recorded.size);
}

bool hrr_unwatched_add(struct hrr_replay_call *call, const struct hrr_counterpart *allocation)
{
    const struct hrr_shared *shared = call->replay->memory->shared;

    return !is_unwatched(shared, allocation) ||
           shared->softgpu->fence(hrr_counterpart_on_gpu(allocation), allocation->recorded.size,
                                  allocation->recorded.index + 1) ||
           hrr_replay_fail_memory(call);
}

void hrr_unwatched_remove(const struct hrr_shared *shared, const struct hrr_counterpart *allocation)
{
    if (is_unwatched(shared, allocation))
        shared->softgpu->track(hrr_counterpart_on_gpu(allocation), allocation->recorded.size,
                               false);
}

static void report(const struct hrr_shared *shared, enum hrr_section section, const char *verb,
                   uint64_t tag)
{
    hrr_report_note(shared->replay->report, section,
                    "a kernel %s the host memory from call %" PRIu64 ", though the recording saw "
                    "no pointer to it, and so lacks its contents: record again with --watch-all",
                    verb, tag - 1);
}

void hrr_unwatched_report(const struct hrr_shared *shared)
{
    const struct hrr_replay *replay = shared->replay;

    /* An isolated launch has copies for its host memory instead. */
    if (!shared->softgpu || hrr_note_next(replay->process, "isolated", NULL))
        return;

    struct hrr_gpu_trespass trespass = shared->softgpu->trespass();
    /* Format 1 does not always have that note. */
    bool may_be_isolated =
        hrr_archive_info(replay->archive)->format_version == 1 && replay->progress->launches == 1;
    if (trespass.written)
        report(shared, may_be_isolated ? HRR_SECTION_CAVEAT : HRR_SECTION_DOUBT, "wrote",
               trespass.written);
    if (trespass.read)
        report(shared, HRR_SECTION_SUSPECT, "read", trespass.read);
}
