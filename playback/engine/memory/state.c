#include "playback/engine/memory/state.h"

#include "playback/engine/operations.h"

#include <inttypes.h>
#include <stdio.h>

struct hrr_memory_call *hrr_memory_call_of(struct hrr_replay_call *call)
{
    if (!call->memory)
        call->memory = hrr_replay_scratch(call, sizeof(struct hrr_memory_call));
    return call->memory;
}

struct hrr_leaf hrr_memory_leaf(const struct hrr_replay_call *call, unsigned role)
{
    return hrr_leaf_by_role(call->signature->arguments, call->arguments, NULL, role);
}

bool hrr_memory_stream(const struct hrr_replay_call *call, void **stream)
{
    *stream = hrr_call_stream(call);
    return call->operation->names_stream;
}

bool hrr_memory_damaged(struct hrr_replay_call *call, const char *attachment)
{
    struct hrr_error error;
    hrr_fail(&error, HRR_ERROR_INVALID,
             "the archive is damaged: the call's %s is malformed, or lies outside its memory",
             attachment);
    return hrr_replay_fail(call, &error);
}

void hrr_memory_unresolved(struct hrr_replay_call *call, const char *what, uint64_t recorded)
{
    const struct hrr_counterpart *freed =
        hrr_counterparts_resolve_freed(&call->replay->memory->allocations, recorded);
    char cause[128] = "no replayed call allocated";
    if (freed && freed->recorded.index != HRR_NO_CALL)
        snprintf(cause, sizeof cause, "call %" PRIu64 " allocated, and that has been freed",
                 freed->recorded.index);
    char text[768];
    snprintf(text, sizeof text,
             "%s, 0x%" PRIx64 ", points to memory that %s: check that pointer in the program", what,
             recorded, cause);
    hrr_replay_add(call, HRR_SECTION_UNRESOLVED, text,
                   &(struct hrr_detail){.key = "address", .number = recorded}, 1);
}
