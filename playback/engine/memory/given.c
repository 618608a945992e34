#include "playback/engine/memory/given.h"

#include "common/arithmetic.h"
#include "model/api/copy.h"
#include "playback/engine/hip.h"

/* Memory that is in no range has whatever the CPU or the program's code put there. */
enum given_content {
    BLANK, /* new device memory, or a copy of some. Kernels may have written it since */
    GIVEN,
};

struct given_walk {
    struct hrr_given *given;
    bool has_failed;
};

static bool insert(struct hrr_given *given, uint64_t start, uint64_t end, uint64_t content)
{
    struct hrr_range *range = hrr_range_map_insert(&given->ranges, start, end - start, NULL, NULL);

    if (range)
        range->number = content;
    return range != NULL;
}

static bool set(struct hrr_given *given, uint64_t start, uint64_t size, enum given_content content)
{
    uint64_t end = start + size;
    struct hrr_range *range;

    while ((range = hrr_range_map_overlap(&given->ranges, start, size))) {
        struct hrr_range old = *range;

        if (old.start < start)
            range->size = start - old.start;
        else
            hrr_range_map_remove(&given->ranges, old.start);
        if (old.start + old.size > end && !insert(given, end, old.start + old.size, old.number))
            return false;
    }
    return insert(given, start, end, content);
}

bool hrr_given_forget(struct hrr_given *given, struct hrr_replay_call *call, uint64_t live,
                      uint64_t size)
{
    return set(given, live, size, BLANK) || hrr_replay_fail_memory(call);
}

/* Lowers `size` to the bytes from `live` on that have the same content. */
static enum given_content content_at(const struct hrr_given *given, uint64_t live, uint64_t *size)
{
    const struct hrr_range *range = hrr_range_map_overlap(&given->ranges, live, *size);

    if (!range)
        return GIVEN;
    if (range->start > live) {
        *size = range->start - live;
        return GIVEN;
    }
    *size = hrr_lesser(*size, range->start + range->size - live);
    return (enum given_content)range->number;
}

static void follow_copy(const struct hrr_copy *copy, void *context)
{
    struct given_walk *walk = context;
    const struct hrr_box *to = &copy->to.box;
    const struct hrr_box *from = &copy->from.box;
    bool has_source = copy->from.kind == HRR_SIDE_ADDRESS && from->width;

    if (copy->to.kind != HRR_SIDE_ADDRESS || !to->width)
        return;
    for (uint64_t done = 0, size; done < hrr_box_size(to); done += size) {
        enum given_content content = GIVEN;

        size = to->width - done % to->width;
        if (has_source) {
            size = hrr_lesser(size, from->width - done % from->width);
            content = content_at(walk->given, hrr_box_address(from, done), &size);
        }
        walk->has_failed |= !set(walk->given, hrr_box_address(to, done), size, content);
    }
}

static void describe_array(void *array, struct hrr_channel_format *format)
{
    HRR_HIP(hipGetChannelDesc, format, array);
}

/* A graph's node counts when it is added, which at worst leaves padding in doubt. */
bool hrr_given_follow(struct hrr_given *given, struct hrr_replay_call *call)
{
    struct given_walk walk = {.given = given};
    struct hrr_copy_reader reader = {NULL, describe_array, follow_copy, &walk};

    hrr_copies_visit(call->signature->arguments, call->arguments, &reader);
    return !walk.has_failed || hrr_replay_fail_memory(call);
}

bool hrr_given_holds(const struct hrr_given *given, uint64_t live)
{
    const struct hrr_range *range = hrr_range_map_find(&given->ranges, live);

    return range && range->number == GIVEN;
}
