#include "playback/engine/memory/mismatch.h"

#include "archive/notes.h"
#include "common/buffer.h"
#include "playback/kernel_name.h"

#include <inttypes.h>
#include <stdio.h>

struct message {
    struct hrr_buffer text;
    struct hrr_buffer launches;
    char expected[32];
    char actual[32];
    char largest_error[32];
    struct hrr_detail details[16];
    size_t detail_count;
};

static void add_number(struct message *message, const char *key, uint64_t number)
{
    message->details[message->detail_count++] = (struct hrr_detail){.key = key, .number = number};
}

static void add_text(struct message *message, const char *key, const char *text)
{
    message->details[message->detail_count++] = (struct hrr_detail){.key = key, .text = text};
}

static void describe_values(struct message *message, const struct hrr_mismatch *mismatch,
                            enum hrr_element_type type)
{
    const struct hrr_comparison *comparison = &mismatch->comparison;
    if (type == HRR_ELEMENT_BYTE) {
        snprintf(message->expected, sizeof message->expected, "0x%02x",
                 (unsigned)comparison->expected);
        snprintf(message->actual, sizeof message->actual, "0x%02x", (unsigned)comparison->actual);
    } else {
        int digits = type == HRR_ELEMENT_F64 ? 17 : 9;
        snprintf(message->expected, sizeof message->expected, "%.*g", digits, comparison->expected);
        snprintf(message->actual, sizeof message->actual, "%.*g", digits, comparison->actual);
    }
    hrr_buffer_printf(
        &message->text,
        "%s differs in %zu of %" PRIu64 " %s%s, first at byte %zu: expected %s, got %s",
        mismatch->subject, comparison->mismatches, mismatch->size / hrr_element_size(type),
        type == HRR_ELEMENT_BYTE ? "bytes" : hrr_element_name(type),
        type == HRR_ELEMENT_BYTE ? "" : " values", comparison->first_offset, message->expected,
        message->actual);
    add_number(message, "first_byte", comparison->first_offset);
    add_number(message, "differing", comparison->mismatches);
    add_number(message, "bytes", mismatch->size);
    add_text(message, "expected", message->expected);
    add_text(message, "actual", message->actual);
    if (type == HRR_ELEMENT_BYTE)
        return;
    snprintf(message->largest_error, sizeof message->largest_error, "%g",
             comparison->largest_error);
    hrr_buffer_printf(&message->text, "; the largest error is %s", message->largest_error);
    add_text(message, "largest_error", message->largest_error);
}

static void describe_launches(struct message *message, const struct hrr_replay_call *call,
                              const struct hrr_counterpart *allocation)
{
    for (uint64_t back = 1; back <= allocation->launch_count && back <= HRR_RECENT_LAUNCHES;
         back++) {
        struct hrr_launch_mark mark =
            allocation->launches[(allocation->launch_count - back) % HRR_RECENT_LAUNCHES];
        hrr_buffer_printf(&message->launches, "%scall %" PRIu64, back > 1 ? ", " : "", mark.index);
        if (mark.kernel)
            hrr_buffer_printf(&message->launches, " (%.100s)",
                              hrr_kernel_name_of(call->replay->process, mark.kernel).text);
    }
    add_text(message, "launches", hrr_buffer_text(&message->launches));
    if (allocation->launch_count)
        hrr_buffer_printf(&message->text, "; the last launches that were given it: %s",
                          hrr_buffer_text(&message->launches));
    else
        hrr_buffer_append_text(&message->text, "; no launch had it as an argument");
}

static void describe_place(struct message *message, const struct hrr_replay_call *call,
                           const struct hrr_mismatch *mismatch)
{
    if (mismatch->variable) {
        const char *name = hrr_note_text(
            hrr_process_note(call->replay->process, "variable", mismatch->variable), "name");
        hrr_buffer_printf(&message->text, "; that is offset %" PRIu64 " of the variable %.200s",
                          mismatch->address, name);
        add_text(message, "variable", name);
        add_number(message, "offset", mismatch->address);
        return;
    }
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    const struct hrr_counterpart *allocation = hrr_counterparts_find(table, mismatch->address);
    if (!allocation)
        allocation = hrr_counterparts_resolve_freed(table, mismatch->address);
    if (!allocation)
        return;
    const struct hrr_allocation *origin = &allocation->recorded;
    uint64_t offset = mismatch->address - origin->start;
    hrr_buffer_printf(&message->text,
                      "; that is offset %" PRIu64 " of the %" PRIu64
                      "-byte allocation at 0x%" PRIx64,
                      offset, origin->size, origin->start);
    add_number(message, "allocation", origin->start);
    add_number(message, "offset", offset);
    if (origin->api) {
        hrr_buffer_printf(&message->text, " from call %" PRIu64 " (%s)", origin->index,
                          origin->api);
        add_number(message, "allocation_index", origin->index);
    }
    describe_launches(message, call, allocation);
}

void hrr_mismatch_report(struct hrr_replay_call *call, const struct hrr_mismatch *mismatch)
{
    struct message message = {0};
    describe_values(&message, mismatch, call->replay->memory->tolerance.type);
    describe_place(&message, call, mismatch);
    if (!call->replay->same_devices)
        hrr_buffer_append_text(&message.text,
                               "; this is another kind of device than the recorded one, so "
                               "rounding may be the cause: see --tolerance");
    hrr_replay_add(call, HRR_SECTION_MISMATCH,
                   message.text.failed ? "the data differs" : hrr_buffer_text(&message.text),
                   message.details, message.detail_count);
    hrr_buffer_free(&message.text);
    hrr_buffer_free(&message.launches);
}
