#include "playback/engine/launch/message.h"

#include "common/hash.h"
#include "playback/engine/code/source_line.h"
#include "playback/engine/memory/memory.h"
#include "playback/kernel_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *hrr_access_name(enum hrr_gpu_access_kind kind)
{
    return kind == HRR_GPU_READ ? "read" : kind == HRR_GPU_WRITE ? "write" : "atomic";
}

void hrr_message_add(struct hrr_message *message, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    hrr_buffer_vprintf(&message->text, format, arguments);
    va_end(arguments);
}

static const char *join(struct hrr_message *message, const char *prefix, const char *text)
{
    size_t size = strlen(prefix) + strlen(text) + 1;
    char *joined = hrr_arena_alloc(&message->strings, size);

    if (joined)
        snprintf(joined, size, "%s%s", prefix, text);
    return joined ? joined : "";
}

static void add_detail(struct hrr_message *message, const char *prefix, const char *key,
                       const char *text, uint64_t number)
{
    if (prefix && message->finding.detail_count < HRR_MESSAGE_DETAILS)
        message->details[message->finding.detail_count++] = (struct hrr_detail){
            join(message, prefix, key), text ? join(message, "", text) : NULL, number};
}

void hrr_message_number(struct hrr_message *message, const char *key, uint64_t number)
{
    add_detail(message, "", key, NULL, number);
}

void hrr_message_string(struct hrr_message *message, const char *key, const char *text)
{
    add_detail(message, "", key, text, 0);
}

static struct hrr_demangled name_of(const struct hrr_message *message,
                                    const struct hrr_dispatch *dispatch)
{
    return dispatch->kernel ? hrr_kernel_whole_name(message->replay->process, dispatch->kernel)
                            : hrr_demangle(dispatch->name);
}

static struct hrr_source_line source_of(const struct hrr_message *message,
                                        const struct hrr_gpu_site *site)
{
    const struct hrr_dispatch *dispatch = site->dispatch;

    if (!site->instruction || !dispatch->kernel)
        return (struct hrr_source_line){""};
    return hrr_source_line(message->replay->code, dispatch->kernel, dispatch->device,
                           site->code_offset);
}

static uint64_t mix(uint64_t hash, const char *text, uint64_t number)
{
    const uint64_t parts[] = {hash, hrr_hash_bytes(text, strlen(text)).low, number};

    return hrr_hash_bytes(parts, sizeof parts).low;
}

/* Work that is no kernel has no instruction, so all its calls are one place. */
static uint64_t mix_site(uint64_t hash, const struct hrr_gpu_site *site)
{
    const struct hrr_dispatch *dispatch = site ? site->dispatch : NULL;

    return dispatch ? mix(hash, dispatch->name, site->code_offset) : hash;
}

/* An unrolled loop has many instructions for one line. */
static uint64_t mix_line(const struct hrr_message *message, const struct hrr_gpu_site *site)
{
    if (!site || !site->dispatch)
        return 0;

    struct hrr_source_line line = source_of(message, site);
    const char *place = *line.text ? line.text : site->instruction ? site->instruction : "";
    return mix(mix(0, ((const struct hrr_dispatch *)site->dispatch)->name, 0), place, 0);
}

bool hrr_message_begin(struct hrr_message *message, struct hrr_replay *replay, const char *check,
                       const struct hrr_gpu_site *site, const struct hrr_gpu_site *other)
{
    const struct hrr_dispatch *dispatch = site->dispatch;
    struct hrr_running *running = replay->running;
    struct hrr_finding *finding = &message->finding;

    *message = (struct hrr_message){.replay = replay,
                                    .finding = {.section = HRR_SECTION_FAULT,
                                                .index = dispatch->position.index,
                                                .node = dispatch->position.node,
                                                .text = "",
                                                .is_survivable = true},
                                    .key = mix_site(mix_site(mix(0, check, 0), site), other)};
    pthread_mutex_lock(&running->lock);
    const struct hrr_map_entry *known = hrr_map_find(&running->places, message->key);
    finding->place = known ? known->number : 0;
    pthread_mutex_unlock(&running->lock);
    if (finding->place) {
        hrr_report_add(replay->report, finding);
        return false;
    }
    /* A sum, since the two sides of a race may come in either order. */
    finding->place = mix(mix_line(message, site) + mix_line(message, other), check, 0) | 1;
    hrr_message_string(message, "check", check);
    hrr_message_string(message, dispatch->is_kernel ? "kernel" : "function",
                       name_of(message, dispatch).text);
    hrr_message_add(message, "%s: ", hrr_name_shorten(name_of(message, dispatch).text).text);
    return true;
}

void hrr_message_work(struct hrr_message *message, const char *prefix,
                      const struct hrr_dispatch *dispatch)
{
    struct hrr_demangled name = name_of(message, dispatch);
    struct hrr_position position = dispatch->position;

    hrr_message_add(message, "%s", hrr_name_shorten(name.text).text);
    add_detail(message, prefix, dispatch->is_kernel ? "kernel" : "function", name.text, 0);
    if (position.index == HRR_NO_CALL)
        return;
    hrr_message_add(message, " (%s)", hrr_position_format(position.index, position.node).text);
    add_detail(message, prefix, "index", NULL, position.index);
    if (position.node != HRR_NO_NODE)
        add_detail(message, prefix, "node", NULL, position.node);
}

static void add_triple(struct hrr_message *message, const char *prefix, const char *key,
                       const uint32_t numbers[3])
{
    char text[48];

    snprintf(text, sizeof text, "(%u, %u, %u)", numbers[0], numbers[1], numbers[2]);
    hrr_message_add(message, "%s, ", text);
    add_detail(message, prefix, key, text, 0);
}

void hrr_message_instruction(struct hrr_message *message, const char *prefix,
                             const struct hrr_gpu_site *site)
{
    struct hrr_source_line line = source_of(message, site);

    hrr_message_add(message, "instruction %s", site->instruction);
    add_detail(message, prefix, "instruction", site->instruction, 0);
    if (!*line.text)
        return;
    hrr_message_add(message, ", at %s", line.text);
    add_detail(message, prefix, "source", line.text, 0);
}

void hrr_message_site(struct hrr_message *message, const char *prefix,
                      const struct hrr_gpu_site *site)
{
    hrr_message_add(message, "workgroup ");
    add_triple(message, prefix, "workgroup", site->workgroup);
    hrr_message_add(message, "work-item ");
    add_triple(message, prefix, "work_item",
               (uint32_t[]){site->item % site->shape[0],
                            site->item / site->shape[0] % site->shape[1],
                            site->item / site->shape[0] / site->shape[1]});
    hrr_message_instruction(message, prefix, site);
}

void hrr_message_allocation(struct hrr_message *message, const char *prefix,
                            const struct hrr_allocation_origin *allocation)
{
    hrr_message_add(message, "a %" PRIu64 "-byte allocation", allocation->size);
    add_detail(message, prefix, "allocation_size", NULL, allocation->size);
    if (!allocation->api)
        return;
    hrr_message_add(message, " that call %" PRIu64 " made (%s)", allocation->index,
                    allocation->api);
    add_detail(message, prefix, "allocation_index", NULL, allocation->index);
}

void hrr_message_memory(struct hrr_message *message, const char *prefix,
                        const struct hrr_item_access *access)
{
    const struct hrr_dispatch *dispatch = access->site.dispatch;
    struct hrr_allocation_origin allocation;

    if (access->space != HRR_SPACE_GLOBAL) {
        const char *space = access->space == HRR_SPACE_LDS ? "LDS" : "scratch";

        hrr_message_add(message, "offset %" PRIu64 " of %s", access->address, space);
        add_detail(message, prefix, "space", space, 0);
        add_detail(message, prefix, "offset", NULL, access->address);
    } else if (hrr_replay_memory_origin(message->replay, access->address, &allocation) &&
               (!allocation.api || allocation.index <= dispatch->position.index)) {
        hrr_message_add(message, "offset %" PRIu64 " of ", access->address - allocation.live);
        add_detail(message, prefix, "offset", NULL, access->address - allocation.live);
        hrr_message_allocation(message, prefix, &allocation);
    } else {
        hrr_message_add(message, "address 0x%" PRIx64, access->address);
        add_detail(message, prefix, "address", NULL, access->address);
    }
}

void hrr_message_send(struct hrr_message *message)
{
    struct hrr_running *running = message->replay->running;

    message->finding.text = hrr_buffer_text(&message->text);
    message->finding.details = message->details;
    hrr_report_add(message->replay->report, &message->finding);
    hrr_buffer_free(&message->text);
    hrr_arena_free(&message->strings);
    if (!message->key)
        return;
    pthread_mutex_lock(&running->lock);
    struct hrr_map_entry *known = hrr_map_insert(&running->places, message->key);
    if (known)
        known->number = message->finding.place;
    pthread_mutex_unlock(&running->lock);
}
