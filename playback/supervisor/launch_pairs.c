#include "playback/supervisor/launch_pairs.h"

#include "common/array.h"
#include "common/buffer.h"
#include "common/hash.h"
#include "common/map.h"
#include "common/tolerance.h"
#include "playback/kernel_name.h"
#include "playback/launch_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* How many launches in a row may be extra in one recording. */
#define LOOKAHEAD 4096

struct listed_launch {
    const struct hrr_logged_launch *logged;
    uint64_t family; /* a hash of its name without template arguments, which builds often vary */
};

struct launch_list {
    const struct hrr_run *run;
    void *file;
    size_t file_size;
    struct listed_launch *items;
    size_t count;
    size_t capacity;
    size_t next;
    struct hrr_map remaining; /* by family: how many there are from `next` on */
    uint64_t unpaired;
};

/* How the outputs of two launches differ. */
struct output_difference {
    struct hrr_comparison values;
    uint64_t compared;           /* elements */
    uint64_t unmatched;          /* bytes that only one wrote */
    struct hrr_block_name first; /* of a value that differs, or else of such a byte */
};

static const struct hrr_logged_input *inputs_of(const struct hrr_logged_launch *launch)
{
    return (const struct hrr_logged_input *)(launch + 1);
}

static const struct hrr_logged_output *outputs_of(const struct hrr_logged_launch *launch)
{
    return (const struct hrr_logged_output *)(inputs_of(launch) + launch->input_count);
}

static bool list_launch(struct launch_list *list, const struct hrr_logged_launch *logged)
{
    struct hrr_demangled name = hrr_kernel_whole_name(list->run->process, logged->kernel);
    uint64_t family = hrr_hash_bytes(name.text, strcspn(name.text, "<")).low;
    struct hrr_map_entry *remaining = hrr_map_insert(&list->remaining, family);

    if (!remaining || !HRR_ARRAY_RESERVE(list->items, list->capacity, list->count + 1))
        return false;
    remaining->number++;
    list->items[list->count++] = (struct listed_launch){logged, family};
    return true;
}

/* A worker that died may have left its last launch unfinished. */
static bool read_list(struct launch_list *list, const struct hrr_job *job, struct hrr_error *error)
{
    struct stat status;

    list->run = &job->runs[0];
    if (fstat(job->log_descriptor, &status) != 0 ||
        (status.st_size > 0 &&
         (list->file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED,
                            job->log_descriptor, 0)) == MAP_FAILED))
        return hrr_fail_errno(error, "--compare cannot read what the launches wrote");
    list->file_size = (size_t)status.st_size;
    for (size_t offset = 0;
         list->file && offset + sizeof(struct hrr_logged_launch) <= list->file_size;) {
        const struct hrr_logged_launch *logged = (const void *)((const char *)list->file + offset);

        offset += sizeof *logged + logged->input_count * sizeof(struct hrr_logged_input) +
                  logged->output_count * sizeof(struct hrr_logged_output);
        if (offset <= list->file_size && !list_launch(list, logged))
            return hrr_fail_memory(error);
    }
    return true;
}

static void free_list(struct launch_list *list)
{
    if (list->file_size > 0)
        munmap(list->file, list->file_size);
    free(list->items);
    hrr_map_free(&list->remaining);
}

static uint64_t remaining_of(const struct launch_list *list, uint64_t family)
{
    const struct hrr_map_entry *entry = hrr_map_find(&list->remaining, family);

    return entry ? entry->number : 0;
}

static const struct hrr_logged_launch *take(struct launch_list *list)
{
    hrr_map_find(&list->remaining, list->items[list->next].family)->number--;
    return list->items[list->next++].logged;
}

static unsigned count_masked(const struct hrr_logged_output *block, size_t offset, size_t size)
{
    return block ? (unsigned)__builtin_popcount(block->mask[offset / 8] >> offset % 8 &
                                                ((1U << size) - 1))
                 : 0;
}

/* Either block may be NULL. */
static void compare_blocks(const struct hrr_tolerance *tolerance, bool is_exact,
                           const struct hrr_logged_output *own,
                           const struct hrr_logged_output *other,
                           struct output_difference *difference)
{
    struct hrr_comparison *values = &difference->values;
    struct hrr_block_name name = (own ? own : other)->name;
    size_t size = hrr_element_size(tolerance->type);
    struct hrr_comparison one;

    for (size_t offset = 0; offset < HRR_LOG_BLOCK; offset += size, name.offset += (int64_t)size) {
        unsigned own_count = count_masked(own, offset, size);
        unsigned other_count = count_masked(other, offset, size);

        if (is_exact && own_count != other_count) {
            if (values->mismatches + difference->unmatched == 0)
                difference->first = name;
            difference->unmatched += (unsigned)abs((int)own_count - (int)other_count);
            continue;
        }
        if (own_count + other_count == 0 || !own || !other)
            continue;
        difference->compared++;
        if (!hrr_tolerance_compare(tolerance, other->bytes + offset, own->bytes + offset, size,
                                   &one) &&
            values->mismatches++ == 0) {
            difference->first = name;
            values->expected = one.expected;
            values->actual = one.actual;
        }
        if (one.largest_error > values->largest_error)
            values->largest_error = one.largest_error;
        values->tolerated += one.tolerated;
    }
}

/* Returns whether they agree. */
static bool compare_outputs(const struct hrr_tolerance *tolerance,
                            const struct hrr_logged_launch *own,
                            const struct hrr_logged_launch *other,
                            struct output_difference *difference)
{
    const struct hrr_logged_output *left = outputs_of(own);
    const struct hrr_logged_output *right = outputs_of(other);

    *difference = (struct output_difference){.compared = 0};
    if (own->output_hash == other->output_hash)
        return true;
    for (size_t i = 0, j = 0; i < own->output_count || j < other->output_count;) {
        int order = i == own->output_count     ? 1
                    : j == other->output_count ? -1
                                               : hrr_block_order(&left[i], &right[j]);

        compare_blocks(tolerance, own->is_exact && other->is_exact, order <= 0 ? &left[i] : NULL,
                       order >= 0 ? &right[j] : NULL, difference);
        i += order <= 0;
        j += order >= 0;
    }
    return difference->values.mismatches + difference->unmatched == 0;
}

/* "equal", "different" or "unknown". Sets `*where` to a block that differs, if there is one. */
static const char *compare_inputs(const struct hrr_logged_launch *own,
                                  const struct hrr_logged_launch *other,
                                  const struct hrr_block_name **where)
{
    bool is_known = own->is_exact && other->is_exact && own->input_count == other->input_count;

    for (size_t i = 0; i < own->input_count; i++) {
        const struct hrr_logged_input *input = &inputs_of(own)[i];
        const struct hrr_logged_input *match =
            bsearch(input, inputs_of(other), other->input_count, sizeof *input, hrr_block_order);

        is_known &= match && match->mask_hash == input->mask_hash;
        if (match && match->mask_hash == input->mask_hash && match->hash != input->hash) {
            *where = &input->name;
            return "different";
        }
    }
    return own->argument_hash != other->argument_hash ? "different"
           : is_known                                 ? "equal"
                                                      : "unknown";
}

static void describe_base(struct hrr_buffer *text, uint64_t base)
{
    if (base >= HRR_LOG_OTHER_BASE)
        hrr_buffer_append_text(text, "memory that no argument points to");
    else
        hrr_buffer_printf(text, "argument %" PRIu64, base >> 16);
}

static void describe_outputs(struct hrr_buffer *text, enum hrr_element_type type,
                             const struct output_difference *difference)
{
    const struct hrr_comparison *values = &difference->values;

    if (values->mismatches > 0)
        hrr_buffer_printf(text, "%zu of %" PRIu64 " %s%s differ", values->mismatches,
                          difference->compared, hrr_element_name(type),
                          type == HRR_ELEMENT_BYTE ? "s" : " values");
    if (difference->unmatched > 0)
        hrr_buffer_printf(text, "%s%" PRIu64 " bytes are written by only one of them",
                          values->mismatches > 0 ? " and " : "", difference->unmatched);
    hrr_buffer_printf(text, ", first at byte %" PRId64 " of ", difference->first.offset);
    describe_base(text, difference->first.base);
    if (values->mismatches > 0 && type == HRR_ELEMENT_BYTE)
        hrr_buffer_printf(text, ": 0x%02x here, 0x%02x there; --tolerance compares numbers",
                          (unsigned)values->actual, (unsigned)values->expected);
    else if (values->mismatches > 0)
        hrr_buffer_printf(text, ": %.9g here, %.9g there; the largest error is %g", values->actual,
                          values->expected, values->largest_error);
}

static void report_pair(const struct hrr_run *run, enum hrr_element_type type,
                        const struct hrr_logged_launch *own, const struct hrr_logged_launch *other,
                        const struct output_difference *difference)
{
    struct hrr_demangled kernel = hrr_kernel_whole_name(run->process, own->kernel);
    const struct hrr_block_name *where = NULL;
    const char *inputs = compare_inputs(own, other, &where);
    struct hrr_buffer text = {0};
    char largest_error[32];

    hrr_buffer_printf(
        &text,
        "%s is the first launch whose outputs differ from the other recording's (%s there): ",
        hrr_name_shorten(kernel.text).text,
        hrr_position_format(other->position.index, other->position.node).text);
    describe_outputs(&text, type, difference);
    hrr_buffer_printf(&text, "; its inputs %s",
                      strcmp(inputs, "unknown") == 0 ? "could not all be compared"
                      : strcmp(inputs, "equal") == 0 ? "were equal"
                      : where                        ? "differed too, in "
                                                     : "differed too, in an argument's own value");
    if (where)
        describe_base(&text, where->base);
    snprintf(largest_error, sizeof largest_error, "%g", difference->values.largest_error);

    const struct hrr_detail details[] = {
        {"kernel", kernel.text, 0},
        {"other_index", NULL, other->position.index},
        {"inputs", inputs, 0},
        {"differing", NULL, difference->values.mismatches},
        {"written_by_one", NULL, difference->unmatched},
        {"largest_error", largest_error, 0},
    };
    hrr_report_add(run->report, &(struct hrr_finding){.section = HRR_SECTION_MISMATCH,
                                                      .index = own->position.index,
                                                      .node = own->position.node,
                                                      .text = hrr_buffer_text(&text),
                                                      .details = details,
                                                      .detail_count = HRR_COUNT(details) -
                                                                      (type == HRR_ELEMENT_BYTE)});
    hrr_buffer_free(&text);
}

/*
 * How far ahead in `list` the partner of the next launch of `other` lies, or 0. A launch of its own
 * family is passed over only if `list` has more of them, and only for one with the same outputs.
 */
static size_t find_partner(const struct launch_list *list, const struct launch_list *other)
{
    const struct listed_launch *wanted = &other->items[other->next];
    bool has_more = remaining_of(list, wanted->family) > remaining_of(other, wanted->family);
    size_t nearest = SIZE_MAX;

    for (size_t ahead = 0; ahead < LOOKAHEAD && list->next + ahead < list->count; ahead++) {
        const struct listed_launch *item = &list->items[list->next + ahead];

        if (item->family != wanted->family)
            continue;
        if (!has_more || item->logged->output_hash == wanted->logged->output_hash)
            return ahead;
        nearest = ahead < nearest ? ahead : nearest;
    }
    return nearest == SIZE_MAX ? 0 : nearest;
}

static void pass_over(struct launch_list *list, size_t count)
{
    for (list->unpaired += count; count > 0; count--)
        take(list);
}

/* Brings both lists to the next pair. False at the end of either. */
static bool align(struct launch_list *own, struct launch_list *other)
{
    while (own->next < own->count && other->next < other->count) {
        uint64_t own_family = own->items[own->next].family;
        uint64_t other_family = other->items[other->next].family;
        size_t own_extra = find_partner(own, other);
        size_t other_extra = find_partner(other, own);

        if (own_family == other_family && own_extra + other_extra == 0)
            return true;
        if (own_family != other_family &&
            remaining_of(own, own_family) > remaining_of(other, own_family))
            pass_over(own, 1);
        else if (own_family != other_family &&
                 remaining_of(other, other_family) > remaining_of(own, other_family))
            pass_over(other, 1);
        else if (own_extra > 0 && (other_extra == 0 || own_extra <= other_extra))
            pass_over(own, own_extra);
        else
            pass_over(other, other_extra > 0 ? other_extra : 1);
    }
    pass_over(own, own->count - own->next);
    pass_over(other, other->count - other->next);
    return false;
}

static void compare_lists(struct launch_list *own, struct launch_list *other,
                          const struct hrr_tolerance *tolerance)
{
    struct hrr_report *report = own->run->report;
    struct output_difference difference;
    uint64_t equal = 0;
    bool agrees = true;

    while (agrees && align(own, other)) {
        const struct hrr_logged_launch *left = take(own);
        const struct hrr_logged_launch *right = take(other);

        agrees = compare_outputs(tolerance, left, right, &difference);
        equal += agrees;
        if (!agrees)
            report_pair(own->run, tolerance->type, left, right, &difference);
    }
    hrr_report_note(report, agrees && equal == 0 ? HRR_SECTION_DOUBT : HRR_SECTION_NOTE,
                    "--compare: %" PRIu64 " pairs of launches agree%s; %" PRIu64
                    " launches here and %" PRIu64 " there have no partner",
                    equal, agrees ? "" : " before that one", own->unpaired, other->unpaired);
}

bool hrr_launch_pairs_compare(const struct hrr_job *job, const struct hrr_job *other,
                              struct hrr_error *error)
{
    struct launch_list lists[2] = {0};
    struct hrr_tolerance tolerance = {.type = HRR_ELEMENT_BYTE};
    bool succeeded = (!job->options->tolerance ||
                      hrr_tolerance_parse(job->options->tolerance, &tolerance, error)) &&
                     read_list(&lists[0], job, error) && read_list(&lists[1], other, error);

    if (succeeded)
        compare_lists(&lists[0], &lists[1], &tolerance);
    free_list(&lists[0]);
    free_list(&lists[1]);
    return succeeded;
}
