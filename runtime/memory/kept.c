#include "runtime/memory/kept.h"

#include "common/arithmetic.h"
#include "runtime/caveat.h"

#include <string.h>

/* Few programs keep a pointer, and all of them pay for looking. */
enum {
    NEWEST = 16,      /* of these, the small ones are always compared */
    BUDGET = 1 << 20, /* for the others, and only while no kernel is running */
    VISIT = 1 << 10,  /* what it costs to consider one */
};

void hrr_kept_forget(struct hrr_kept *kept, const struct hrr_region *region)
{
    struct hrr_addresses *starts = &kept->starts;
    for (size_t next = starts->count; next > 0; next--) {
        if (starts->items[next - 1] == region->start) {
            memmove(&starts->items[next - 1], &starts->items[next],
                    (starts->count-- - next) * sizeof *starts->items);
            return;
        }
    }
}

void hrr_kept_remember(struct hrr_kept *kept, const struct hrr_region *region)
{
    hrr_kept_forget(kept, region);
    hrr_addresses_add(&kept->starts, region->start);
}

static void look(const struct hrr_kept *kept, const struct hrr_shadow_context *context,
                 bool at_settled)
{
    const struct hrr_addresses *starts = &kept->starts;
    uint64_t budget = context->lull ? BUDGET : 0;
    for (size_t age = 0; age < starts->count && (age < NEWEST || budget); age++) {
        struct hrr_region *region =
            hrr_regions_host(context->regions, starts->items[starts->count - 1 - age]);
        bool wanted = !region->users && (at_settled || !hrr_shadow_is_settled(context, region));
        bool is_free = age < NEWEST && region->size <= HRR_SHADOW_SMALL;
        if (wanted && (is_free || region->size <= budget)) {
            hrr_shadow_take_writes(context, region, region->start, region->size);
            budget -= is_free ? 0 : region->size;
        }
        budget -= hrr_lesser(budget, VISIT);
    }
}

void hrr_kept_take_writes(const struct hrr_kept *kept, const struct hrr_shadow_context *context)
{
    look(kept, context, true);
}

void hrr_kept_take_results(const struct hrr_kept *kept, const struct hrr_shadow_context *context)
{
    look(kept, context, false);
}

void hrr_kept_conclude(const struct hrr_shadow_context *context, const struct hrr_region *region)
{
    if (region->shadow && !region->users && !hrr_shadow_is_settled(context, region) &&
        hrr_shadow_is_stale(context, region))
        hrr_capture_caveat("kept_pointer",
                           "host memory changed after the last kernel that was given it; if that "
                           "one kept a pointer for later ones, what they found or left there is "
                           "not in the recording");
}
