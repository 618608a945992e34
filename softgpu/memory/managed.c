#include "softgpu/memory/managed.h"

#include "common/range_map.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/space.h"

#include <pthread.h>
#include <stdlib.h>

/* What holds for a run of pages. All zeros is no advice. */
struct advice {
    struct hrr_agent *preferred;
    struct hrr_agent *prefetched;
    bool is_read_mostly;
    bool is_coarse;
    uint32_t with_access; /* sets of agents */
    uint32_t in_place;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map runs;

static struct hrr_extent pages_of(uint64_t address, uint64_t size)
{
    return (struct hrr_extent){hrr_round_down(address, HRR_PAGE),
                               hrr_round_up(address + size, HRR_PAGE)};
}

static bool is_valid_range(uint64_t address, uint64_t size)
{
    return address && size && size <= HRR_LARGEST_SIZE && address < UINT64_MAX / 2;
}

static struct hrr_range *add_run(uint64_t start, uint64_t end, struct advice advice)
{
    struct advice *kept = malloc(sizeof(*kept));
    struct hrr_range *run =
        kept ? hrr_range_map_insert(&runs, start, end - start, kept, NULL) : NULL;

    if (run)
        *kept = advice;
    else
        free(kept);
    return run;
}

static bool split_at(uint64_t address)
{
    struct hrr_range *run = hrr_range_map_find(&runs, address);

    if (!run || run->start == address)
        return true;
    uint64_t whole_size = run->size;
    run->size = address - run->start;
    if (add_run(address, run->start + whole_size, *(struct advice *)run->pointer))
        return true;
    run->size = whole_size;
    return false;
}

/* The run that starts at `start`, made if there is none. Runs are already split at both ends. */
static struct hrr_range *run_at(uint64_t start, uint64_t end)
{
    struct hrr_range *next = hrr_range_map_ceiling(&runs, start);

    if (next && next->start == start)
        return next;
    return add_run(start, next ? hrr_lesser(next->start, end) : end, (struct advice){0});
}

static void set_access(struct advice *advice, const struct hsa_advice *change)
{
    uint32_t bit = change->agent ? hrr_agent_bit(change->agent) : 0;

    advice->with_access &= ~bit;
    advice->in_place &= ~bit;
    if (change->kind == HSA_ADVICE_ACCESS)
        advice->with_access |= bit;
    if (change->kind == HSA_ADVICE_ACCESS_IN_PLACE)
        advice->in_place |= bit;
}

static void apply(struct advice *advice, const struct hsa_advice *change)
{
    switch (change->kind) {
    case HSA_ADVICE_COARSE:
        advice->is_coarse = change->value != 0;
        break;
    case HSA_ADVICE_PREFERRED_LOCATION:
        advice->preferred = change->agent;
        break;
    case HSA_ADVICE_PREFETCH_LOCATION:
        advice->prefetched = change->agent;
        break;
    case HSA_ADVICE_READ_MOSTLY:
        advice->is_read_mostly = change->value != 0;
        break;
    case HSA_ADVICE_ACCESS:
    case HSA_ADVICE_ACCESS_IN_PLACE:
    case HSA_ADVICE_NO_ACCESS:
        set_access(advice, change);
        break;
    default:
        break;
    }
}

static bool advise(struct hrr_extent pages, const struct hsa_advice *changes, size_t count)
{
    pthread_mutex_lock(&lock);
    bool succeeded = split_at(pages.start) && split_at(pages.end);
    while (succeeded && pages.start < pages.end) {
        struct hrr_range *run = run_at(pages.start, pages.end);

        succeeded = run != NULL;
        for (size_t i = 0; run && i < count; i++)
            apply(run->pointer, &changes[i]);
        pages.start += run ? run->size : 0;
    }
    pthread_mutex_unlock(&lock);
    return succeeded;
}

static bool map_pages(uint64_t start, uint64_t end, struct hrr_extent asked)
{
    uint64_t asked_start = hrr_greater(start, asked.start);
    struct hrr_mapping mapping = {
        .kind = HRR_MAPPING_MANAGED,
        .address = start,
        .size = end - start,
        .asked_address = asked_start,
        .asked_size = hrr_lesser(end, asked.end) - asked_start,
        .host = start,
        .pool = hrr_agent_cpu()->pools,
        .readers = HRR_ALL_AGENTS,
        .writers = HRR_ALL_AGENTS,
    };

    return start >= end || hrr_space_add(&mapping);
}

/* Maps the pages that are not mapped yet. */
static bool map_gaps(uint64_t address, uint64_t size)
{
    struct hrr_extent asked = {address, address + size};
    struct hrr_extent rest = pages_of(address, size);
    struct hrr_mapping next;

    while (rest.start < rest.end &&
           hrr_space_find_within(rest.start, rest.end - rest.start, &next)) {
        if (!map_pages(rest.start, next.address, asked))
            return false;
        rest.start = next.address + next.size;
    }
    return map_pages(rest.start, rest.end, asked);
}

enum hsa_status hsa_amd_svm_attributes_set(uint64_t address, size_t size,
                                           const struct hsa_advice *advice, size_t count)
{
    bool gives_access = false;

    if (!is_valid_range(address, size))
        return HSA_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        gives_access |=
            advice[i].kind == HSA_ADVICE_ACCESS || advice[i].kind == HSA_ADVICE_ACCESS_IN_PLACE;
    if (gives_access && !map_gaps(address, size))
        return HSA_OUT_OF_RESOURCES;
    return advise(pages_of(address, size), advice, count) ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

bool hrr_managed_note_prefetch(uint64_t address, uint64_t size, struct hrr_agent *agent)
{
    struct hsa_advice change = {.kind = HSA_ADVICE_PREFETCH_LOCATION, .agent = agent};

    return is_valid_range(address, size) && advise(pages_of(address, size), &change, 1);
}

void hrr_managed_forget(uint64_t address, uint64_t size)
{
    struct hrr_extent pages = pages_of(address, size);

    pthread_mutex_lock(&lock);
    for (;;) {
        struct hrr_range *run = hrr_range_map_overlap(&runs, pages.start, pages.end - pages.start);

        if (!run)
            break;
        free(run->pointer);
        hrr_range_map_remove(&runs, run->start);
    }
    pthread_mutex_unlock(&lock);
}

static struct hsa_advice answer_from(const struct advice *advice, struct hsa_advice query)
{
    switch (query.kind) {
    case HSA_ADVICE_COARSE:
        query.value = advice->is_coarse;
        break;
    case HSA_ADVICE_PREFERRED_LOCATION:
        query.agent = advice->preferred;
        break;
    case HSA_ADVICE_PREFETCH_LOCATION:
        query.agent = advice->prefetched;
        break;
    case HSA_ADVICE_READ_MOSTLY:
        query.value = advice->is_read_mostly;
        break;
    case HSA_ADVICE_ACCESS_QUERY:
        query.kind = HSA_ADVICE_NO_ACCESS;
        if (query.agent && advice->with_access & hrr_agent_bit(query.agent))
            query.kind = HSA_ADVICE_ACCESS;
        if (query.agent && advice->in_place & hrr_agent_bit(query.agent))
            query.kind = HSA_ADVICE_ACCESS_IN_PLACE;
        break;
    default:
        break;
    }
    return query;
}

/* The answer when the pages disagree. */
static struct hsa_advice mixed_answer(struct hsa_advice query)
{
    struct hsa_advice answer = answer_from(&(struct advice){0}, query);

    if (query.kind == HSA_ADVICE_COARSE)
        answer.value = HSA_ADVICE_MIXED_GRAIN;
    return answer;
}

static struct hsa_advice answer_for(struct hrr_extent pages, struct hsa_advice query)
{
    static const struct advice none;
    struct hsa_advice agreed = query;

    for (uint64_t address = pages.start; address < pages.end;) {
        const struct hrr_range *run = hrr_range_map_overlap(&runs, address, pages.end - address);
        bool is_advised = run && run->start <= address;
        struct hsa_advice answer = answer_from(is_advised ? run->pointer : &none, query);

        if (address != pages.start && (answer.kind != agreed.kind || answer.value != agreed.value))
            return mixed_answer(query);
        agreed = answer;
        if (!run)
            break;
        address = is_advised ? run->start + run->size : run->start;
    }
    return agreed;
}

enum hsa_status hsa_amd_svm_attributes_get(uint64_t address, size_t size, struct hsa_advice *advice,
                                           size_t count)
{
    if (!is_valid_range(address, size))
        return HSA_BAD_ARGUMENT;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count; i++)
        advice[i] = answer_for(pages_of(address, size), advice[i]);
    pthread_mutex_unlock(&lock);
    return HSA_OK;
}
