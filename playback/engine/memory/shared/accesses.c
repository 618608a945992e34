#include "playback/engine/memory/shared/accesses.h"

#include "common/arithmetic.h"

#include <string.h>

/* A run of bytes under one number, on its way into the history. */
struct growing_range {
    const char *topic;
    struct hrr_history_range range;
};

struct marking {
    struct hrr_replay_call *call;
    struct hrr_shared *shared;
    struct hrr_work *work;
    uint32_t flags; /* that go with each mark */
    struct growing_range writes, withheld;
    bool overwrote_signalled, misjudged_input;
    bool failed;
};

static struct marking begin(struct hrr_replay_call *call, struct hrr_work *work, uint32_t flags)
{
    return (struct marking){.call = call,
                            .shared = call->replay->memory->shared,
                            .work = work,
                            .flags = flags,
                            .withheld.topic = HRR_TOPIC_WITHHELD};
}

static void flush(struct marking *marking, struct growing_range *growing)
{
    struct hrr_history_range *range = &growing->range;

    marking->failed |=
        range->size && !hrr_range_history_add(marking->shared, growing->topic, range->number,
                                              range->start, range->size);
    range->size = 0;
}

static void remember(struct marking *marking, struct growing_range *growing, uint64_t number,
                     uint64_t address)
{
    struct hrr_history_range *range = &growing->range;

    if (range->number != number || range->start + range->size != address) {
        flush(marking, growing);
        *range = (struct hrr_history_range){number, address, 0};
    }
    range->size++;
}

static uint32_t mark_read(const struct marking *marking, uint32_t mark)
{
    if (mark & HRR_MARK_WRITTEN)
        return mark;
    if (mark & HRR_MARK_EARLY)
        return mark | HRR_MARK_READ | marking->flags;
    return hrr_mark(marking->work->number, HRR_MARK_READ | (mark & HRR_MARK_POLLED)) |
           marking->flags;
}

static uint32_t mark_write(struct marking *marking, uint32_t mark, uint64_t address)
{
    const struct hrr_work *work = marking->work;
    uint32_t number = hrr_mark_number(mark);

    if (mark & HRR_MARK_EARLY && !(mark & HRR_MARK_POLLED)) {
        remember(marking, &marking->withheld, number, address);
        marking->misjudged_input |= mark & HRR_MARK_READ || !marking->shared->softgpu;
    }
    if (marking->writes.topic)
        remember(marking, &marking->writes, work->index, address);
    if (mark & HRR_MARK_WRITTEN && number == work->number)
        return work->runs_kernels ? mark & ~(uint32_t)HRR_MARK_COPIED : mark;
    marking->overwrote_signalled |=
        mark & HRR_MARK_WRITTEN && number <= marking->shared->signalled && !work->writes_value;
    return hrr_mark(work->number, HRR_MARK_WRITTEN | (marking->flags & HRR_MARK_COPIED));
}

static void note_page(struct marking *marking, uint64_t page)
{
    struct hrr_numbers *pages = &marking->work->pages;

    if ((pages->count == 0 || pages->items[pages->count - 1] != page) &&
        !hrr_numbers_add(pages, page))
        marking->failed |= !hrr_replay_fail_memory(marking->call);
}

/* With no `accesses`, every byte was written. */
static void mark(struct marking *marking, struct hrr_watched *watched, uint64_t offset,
                 uint64_t size, const uint8_t *accesses)
{
    for (size_t done = 0, span; done < size && !marking->failed; done += span) {
        uint64_t at = offset + done;
        uint32_t *marks = hrr_marks_open(&watched->marks, at);

        if (!marks) {
            marking->failed = !hrr_replay_fail_memory(marking->call);
            return;
        }
        span = hrr_marks_span(at, size - done);
        for (size_t i = 0; i < span; i++) {
            uint8_t access = accesses ? accesses[done + i] : HRR_ACCESS_WRITE;

            if (access & HRR_ACCESS_READ)
                marks[i] = mark_read(marking, marks[i]);
            if (access & HRR_ACCESS_WRITE)
                marks[i] = mark_write(marking, marks[i], watched->start + at + i);
        }
        hrr_marks_close(&watched->marks, at);
        note_page(marking, watched->start + hrr_round_down(at, HRR_MARKS_PAGE));
    }
}

static bool has_read(const uint8_t *accesses, size_t size)
{
    uint8_t all = 0;

    for (size_t i = 0; i < size; i++)
        all |= accesses[i];
    return all & HRR_ACCESS_READ;
}

static void take_piece(uint64_t address, size_t size, const uint8_t *accesses, void *context)
{
    struct marking *marking = context;
    struct hrr_shared *shared = marking->shared;
    const struct hrr_range *range = hrr_range_map_find(&shared->on_gpu, address);
    struct hrr_watched *watched = range ? range->pointer : NULL;
    const struct hrr_work *work = marking->work;

    if (!watched)
        return;
    /* On hardware, what work writes is all that shows of what it reads. */
    bool reads = !shared->softgpu || has_read(accesses, size);
    shared->is_polled |= reads && marking->flags & HRR_MARK_POLLED;
    if (reads && work->runs_kernels && !watched->is_exposed &&
        watched->observed_for != work->number && shared->all_observed_for != work->number)
        hrr_work_note(shared, work, HRR_SECTION_SUSPECT,
                      "a kernel used host memory through a pointer that it had kept from an "
                      "earlier launch, so what the CPU had written there is not known: pass that "
                      "pointer as an argument, and record again");
    mark(marking, watched, address - watched->on_gpu, size, accesses);
}

static void find_changes(struct marking *marking, struct hrr_watched *watched)
{
    uint8_t accesses[HRR_MARKS_PAGE];

    for (uint64_t offset = 0, span; offset < watched->size; offset += span) {
        span = hrr_marks_span(offset, watched->size - offset);
        if (memcmp(watched->seen + offset, watched->live + offset, span) == 0)
            continue;
        for (size_t i = 0; i < span; i++) {
            uint8_t byte = watched->live[offset + i];

            accesses[i] = byte == watched->seen[offset + i] ? 0 : HRR_ACCESS_WRITE;
            watched->seen[offset + i] = byte;
        }
        take_piece(watched->on_gpu + offset, span, accesses, marking);
    }
}

static bool conclude(struct marking *marking)
{
    struct hrr_report *report = marking->call->replay->report;

    flush(marking, &marking->writes);
    flush(marking, &marking->withheld);
    if (marking->misjudged_input && hrr_report_pass(report)->is_plain)
        hrr_report_ask_again(report);
    if (marking->overwrote_signalled)
        hrr_work_note(marking->shared, marking->work, HRR_SECTION_DOUBT, HRR_OVERWROTE_SIGNALLED);
    return !marking->failed;
}

static bool collect(struct hrr_replay_call *call, struct hrr_work *work, uint32_t flags)
{
    struct marking marking = begin(call, work, flags);
    struct hrr_shared *shared = marking.shared;

    if (hrr_report_pass(call->replay->report)->is_quiet)
        marking.writes.topic = HRR_TOPIC_WRITES;
    if (shared->softgpu) {
        shared->softgpu->collect(take_piece, &marking);
    } else {
        for (struct hrr_range *range = NULL; (range = hrr_range_map_next(&shared->watched, range));)
            find_changes(&marking, range->pointer);
    }
    return conclude(&marking);
}

static uint32_t copied_if_no_kernel(const struct hrr_work *work)
{
    return work->runs_kernels || work->names_memory ? 0 : HRR_MARK_COPIED;
}

bool hrr_accesses_collect(struct hrr_replay_call *call, struct hrr_work *work)
{
    return collect(call, work, copied_if_no_kernel(work));
}

bool hrr_accesses_collect_polls(struct hrr_replay_call *call, struct hrr_work *work)
{
    return collect(call, work, HRR_MARK_POLLED);
}

static void mark_written(struct marking *marking, uint64_t start, uint64_t size)
{
    /* Neighbours may share a range. */
    for (const struct hrr_range *range;
         size && (range = hrr_range_map_overlap(&marking->shared->watched, start, size));) {
        uint64_t first = hrr_greater(start, range->start);
        uint64_t end = hrr_lesser(start + size, range->start + range->size);

        mark(marking, range->pointer, first - range->start, end - first, NULL);
        size -= end - start;
        start = end;
    }
}

bool hrr_accesses_recall(struct hrr_replay_call *call, struct hrr_work *work)
{
    struct marking marking = begin(call, work, copied_if_no_kernel(work));
    size_t count;
    const struct hrr_history_range *ranges =
        hrr_range_history_find(&marking.shared->writes, work->index, &count);

    for (size_t i = 0; i < count; i++)
        mark_written(&marking, ranges[i].start, ranges[i].size);
    return conclude(&marking);
}

bool hrr_accesses_write(struct hrr_replay_call *call, struct hrr_work *work,
                        const struct hrr_box *box, bool is_copied)
{
    struct marking marking = begin(call, work, is_copied ? HRR_MARK_COPIED : 0);
    const struct hrr_watched *watched = hrr_watched_at(marking.shared, box->start);

    if (!watched || hrr_box_extent(box) > watched->size - (box->start - watched->start))
        return true;
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        mark_written(&marking, hrr_box_address(box, offset), box->width);
    return conclude(&marking);
}
