#include "playback/engine/call.h"

#include "common/log.h"
#include "model/api/type.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"

#include <hrr/archive.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    TEXT_SIZE = 2048
};

void hrr_replay_invoke(struct hrr_replay_call *call)
{
    hrr_hip_invoke(call->number, call->arguments, &call->result);
}

static void *allocate(struct hrr_replay_call *call, struct hrr_arena *arena, size_t size)
{
    void *memory = hrr_arena_alloc(arena, size);

    if (!memory)
        hrr_replay_fail_memory(call);
    return memory;
}

void *hrr_replay_scratch(struct hrr_replay_call *call, size_t size)
{
    return allocate(call, &call->lane->scratch, size);
}

void *hrr_replay_storage(struct hrr_replay_call *call, const struct hrr_field *field, size_t size)
{
    bool is_kept = field->flags & HRR_FIELD_KEPT;

    return allocate(call, is_kept ? &call->replay->retained : &call->lane->scratch, size);
}

bool hrr_replay_read_payload(struct hrr_replay_call *call, const struct hrr_payload *payload,
                             void *bytes)
{
    struct hrr_error error;

    return hrr_payload_read(call->replay->process, payload, bytes, &error) ||
           hrr_replay_fail(call, &error);
}

/* Returns true for the first finding of its kind. */
static bool add_finding(const struct hrr_replay_call *call, struct hrr_finding finding)
{
    const struct hrr_replay_call *outermost = call;

    while (outermost->parent)
        outermost = outermost->parent;
    finding.index = outermost->recorded->index;
    finding.node = call->node;
    finding.api = outermost->recorded->api;
    return hrr_report_add(call->replay->report, &finding);
}

void hrr_replay_add(struct hrr_replay_call *call, enum hrr_section section, const char *text,
                    const struct hrr_detail *details, size_t detail_count)
{
    add_finding(call, (struct hrr_finding){.section = section,
                                           .text = text,
                                           .details = details,
                                           .detail_count = detail_count});
}

void hrr_replay_note(struct hrr_replay_call *call, enum hrr_section section, const char *format,
                     ...)
{
    char text[TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hrr_replay_add(call, section, text, NULL, 0);
}

bool hrr_replay_refuse(struct hrr_replay_call *call, const char *format, ...)
{
    char reason[TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    call->result.status = HRR_HIP_NOT_SUPPORTED;
    if (call->recorded_status != HRR_HIP_SUCCESS && call->phase != HRR_PHASE_COMPARE) {
        call->outcome = HRR_OUTCOME_SKIPPED;
        hrr_replay_note(call, HRR_SECTION_NOTE, "it failed in the recording, and is skipped: %s",
                        reason);
        return false;
    }
    call->outcome = HRR_OUTCOME_REFUSED;
    if (add_finding(call, (struct hrr_finding){.section = HRR_SECTION_REFUSAL, .text = reason}))
        hrr_log_warning("%s cannot be replayed: %s", call->recorded->api, reason);
    return false;
}

bool hrr_replay_fail(struct hrr_replay_call *call, const struct hrr_error *error)
{
    hrr_replay_add(call, HRR_SECTION_ERROR, error->message, NULL, 0);
    return false;
}

bool hrr_replay_fail_memory(struct hrr_replay_call *call)
{
    struct hrr_error error;

    hrr_fail_memory(&error);
    return hrr_replay_fail(call, &error);
}

const struct hrr_value *hrr_replay_recorded(const struct hrr_replay_call *call, unsigned role)
{
    const struct hrr_field *field = hrr_field_by_role(call->signature->arguments, role);

    if (!field)
        return NULL;
    return hrr_value_find(field->flags & HRR_FIELD_OUT ? &call->recorded->outputs
                                                       : &call->recorded->inputs,
                          field->name);
}
