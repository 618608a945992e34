/*
 * --check-uninitialized. The software GPU follows unwritten bytes through kernels, and this tool
 * tells it what the other calls do to them. Where it cannot know, it says that they are written.
 */
#include "common/arithmetic.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/memory/memory.h"

#include "playback/engine/memory/state.h"
#include <inttypes.h>

struct initialization {
    atomic_bool has_given_up; /* on device memory, since a graph may write it unseen */
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->check_uninitialized;
}

static bool mark(const struct hrr_event *event, uint64_t address, uint64_t size, bool is_written)
{
    event->replay->softgpu->shadow->mark(address, size, is_written);
    return true;
}

/* Mapped and imported memory may have been written at another address. */
static bool allocate(const struct hrr_event *event)
{
    const struct initialization *state = event->state;

    return mark(event, event->allocation->live, event->allocation->size,
                event->call->function->effect != HRR_EFFECT_ALLOCATE || event->allocation->host ||
                    state->has_given_up);
}

static bool release(const struct hrr_event *event)
{
    return mark(event, event->allocation->live, event->allocation->size, true);
}

static bool mark_all_written(const struct hrr_event *event)
{
    return mark(event, 0, UINT64_C(1) << 48, true);
}

static bool whole_graph(const struct hrr_event *event)
{
    struct initialization *state = event->state;

    state->has_given_up = true;
    hrr_replay_note(event->call, HRR_SECTION_DOUBT,
                    "from here on --check-uninitialized covers only LDS, since this graph cannot "
                    "run node by node: record the program with graphs turned off");
    return mark_all_written(event);
}

/* Another process may write what is exported. */
static bool after_call(const struct hrr_event *event)
{
    unsigned effect = event->call->function->effect;
    struct hrr_allocation_origin allocation;

    if (effect == HRR_EFFECT_BATCH_VALUES)
        return mark_all_written(event);
    if (effect != HRR_EFFECT_WRITE_VALUE && effect != HRR_EFFECT_EXPORT)
        return true;

    uint64_t address = hrr_leaf_load(hrr_memory_leaf(event->call, HRR_ROLE_ADDRESS), 0);
    if (effect == HRR_EFFECT_WRITE_VALUE)
        return mark(event, address, sizeof(uint64_t), true);
    if (hrr_replay_memory_origin(event->replay, address, &allocation))
        return mark(event, allocation.live, allocation.size, true);
    return true;
}

static void describe_load(struct hrr_message *message, const struct hrr_item_access *load,
                          const struct hrr_gpu_site *use)
{
    if (load->site.dispatch == use->dispatch && use->instruction &&
        load->site.code_offset == use->code_offset)
        return;
    hrr_message_add(message, "; first read by ");
    hrr_message_work(message, "other_", load->site.dispatch);
    hrr_message_add(message, ", ");
    hrr_message_site(message, "other_", &load->site);
}

static bool report_use(const struct hrr_event *event)
{
    static const char *const uses[] = {[HRR_FOUND_UNWRITTEN_BRANCH] = "a branch",
                                       [HRR_FOUND_UNWRITTEN_ADDRESS] = "an address",
                                       [HRR_FOUND_UNWRITTEN_ATOMIC] = "an atomic",
                                       [HRR_FOUND_UNWRITTEN_RESULT] = "a result in host memory"};
    const struct hrr_gpu_finding *found = event->finding;
    struct hrr_message message;

    if (found->kind > HRR_FOUND_UNWRITTEN_RESULT || !uses[found->kind] ||
        !hrr_message_begin(&message, event->replay, "uninitialized", &found->at.site,
                           &found->other.site))
        return true;
    hrr_message_add(&message, "%s depends on memory that nothing wrote, at ", uses[found->kind]);
    hrr_message_string(&message, "use", uses[found->kind]);
    hrr_message_memory(&message, "", &found->other);
    hrr_message_add(&message, "; ");
    hrr_message_site(&message, "", &found->at.site);
    describe_load(&message, &found->other, &found->at.site);
    hrr_message_send(&message);
    return true;
}

/* The finding belongs to the kernel that read the bytes. */
static void report_download(const struct hrr_event *event, const struct hrr_item_access *load)
{
    struct hrr_position position = hrr_replay_position(event->call);
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, "uninitialized", &load->site, NULL))
        return;
    hrr_message_add(&message,
                    "a result that %s copies to the host depends on memory that nothing wrote, at ",
                    hrr_position_format(position.index, position.node).text);
    hrr_message_string(&message, "use", "a download");
    hrr_message_number(&message, "download_index", position.index);
    hrr_message_memory(&message, "", load);
    hrr_message_add(&message, "; read by ");
    hrr_message_site(&message, "", &load->site);
    hrr_message_send(&message);
}

/* The bytes from `offset` on that follow one another in a box. */
static uint64_t rest_of_row(const struct hrr_box *box, uint64_t offset)
{
    return box->width - offset % box->width;
}

static bool copy(const struct hrr_event *event)
{
    const struct hrr_gpu_shadow *shadow = event->replay->softgpu->shadow;
    const struct hrr_box *to = &event->copy->to.box;
    const struct hrr_box *from = &event->copy->from.box;
    struct hrr_allocation_origin target;
    struct hrr_item_access load;

    if (!to->width || event->copy->to.kind != HRR_SIDE_ADDRESS)
        return true;
    bool reaches_host = !hrr_replay_memory_origin(event->replay, to->start, &target) || target.host;
    /* Behind a kernel that has not finished, the source may yet be written. */
    bool knows_source = event->copy->from.kind == HRR_SIDE_ADDRESS && from->width &&
                        hrr_running_is_empty(event->replay->running);

    for (uint64_t done = 0, size; done < hrr_box_size(to); done += size) {
        uint64_t source = knows_source ? hrr_box_address(from, done) : 0;

        size =
            hrr_lesser(rest_of_row(to, done), knows_source ? rest_of_row(from, done) : UINT64_MAX);
        if (!knows_source)
            shadow->mark(hrr_box_address(to, done), size, true);
        else if (!reaches_host)
            shadow->copy(hrr_box_address(to, done), source, size);
        else if (shadow->find_computed(source, size, &load))
            report_download(event, &load);
    }
    return true;
}

const struct hrr_tool hrr_check_uninitialized_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct initialization),
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_UNINITIALIZED,
    .on = {[HRR_ON_ALLOCATE] = allocate,
           [HRR_ON_RELEASE] = release,
           [HRR_ON_COPY] = copy,
           [HRR_ON_AFTER_CALL] = after_call,
           [HRR_ON_WHOLE_GRAPH] = whole_graph,
           [HRR_ON_FINDING] = report_use},
};
