#include "archive/tool/twins.h"

#include <stdlib.h>
#include <string.h>

/* Threads are paired by the strongest likeness first. */
enum likeness {
    IDENTICAL,
    SAME_INPUTS,
    SAME_FIRST_UPLOAD,
    ANY,
    LIKENESSES,
};

struct thread {
    struct hrr_hash digests[LIKENESSES];
    bool has_uploaded;
    bool has_results;
    bool paired;
    uint32_t next_alike; /* plus one */
};

struct digester {
    struct hrr_hasher hasher;
    const struct hrr_steps *steps;
};

static bool digest_piece(const void *data, size_t size, uint64_t offset, void *context,
                         struct hrr_error *error)
{
    struct digester *digester = context;
    uint64_t words[512];

    (void)offset, (void)error;
    for (size_t done = 0; done < size; done += sizeof words) {
        size_t count = size - done < sizeof words ? size - done : sizeof words;

        memcpy(words, (const uint8_t *)data + done, count);
        for (size_t i = 0; i < count / sizeof *words; i++)
            words[i] = hrr_steps_neutral_word(digester->steps, words[i]);
        hrr_hasher_add(&digester->hasher, words, count);
    }
    return true;
}

static void mix(struct hrr_hash *digest, struct hrr_hash more)
{
    const struct hrr_hash both[] = {*digest, more};

    *digest = hrr_hash_bytes(both, sizeof both);
}

static bool digest_step(const struct hrr_steps *steps, const struct hrr_diff_step *step,
                        bool results_only, struct thread *thread, struct hrr_error *error)
{
    struct digester digester = {.steps = steps};
    struct hrr_hash hash = step->hash;

    if (step->payload) {
        hrr_hasher_start(&digester.hasher);
        if (!hrr_payload_stream(steps->places.process, step->payload, digest_piece, &digester,
                                error))
            return false;
        mix(&hash, hrr_hasher_finish(&digester.hasher));
    }
    if (step->is_result || !results_only)
        mix(&thread->digests[IDENTICAL], hash);
    if (!step->is_result)
        mix(&thread->digests[SAME_INPUTS], hash);
    if (step->payload && !step->is_result && !thread->has_uploaded) {
        thread->digests[SAME_FIRST_UPLOAD] = hash;
        thread->has_uploaded = true;
    }
    thread->has_results |= step->is_result;
    return true;
}

static bool digest_threads(const struct hrr_process *process, struct hrr_steps_options options,
                           struct thread *threads, uint32_t count, struct hrr_error *error)
{
    bool results_only = options.results_only;
    struct hrr_steps steps;
    struct hrr_diff_step step;
    bool ok;

    /* What a thread was given tells which it is, even where only results are compared. */
    options.results_only = false;
    ok = hrr_steps_open(&steps, process, options, error);
    while (ok && (ok = hrr_steps_next(&steps, &step, error)) && step.call &&
           step.call->thread < count)
        ok = digest_step(&steps, &step, results_only, &threads[step.call->thread], error);
    hrr_steps_close(&steps);
    for (uint32_t i = 0; i < count; i++)
        threads[i].paired = results_only && !threads[i].has_results;
    return ok;
}

static bool pair_alike(struct thread *const threads[2], const uint32_t counts[2],
                       enum likeness likeness, struct hrr_twin_list *twins, struct hrr_error *error)
{
    struct hrr_map waiting = {0}; /* by digest: the first thread of the second run, plus one */

    for (uint32_t i = counts[1]; i-- > 0;) {
        struct thread *thread = &threads[1][i];
        struct hrr_map_entry *entry;

        if (thread->paired)
            continue;
        entry = hrr_map_insert(&waiting, thread->digests[likeness].low);
        if (!entry) {
            hrr_map_free(&waiting);
            return hrr_fail_memory(error);
        }
        thread->next_alike = (uint32_t)entry->number;
        entry->number = i + 1;
    }
    for (uint32_t i = 0; i < counts[0]; i++) {
        struct hrr_map_entry *entry = hrr_map_find(&waiting, threads[0][i].digests[likeness].low);
        struct thread *twin;

        if (threads[0][i].paired || !entry || entry->number == 0)
            continue;
        twin = &threads[1][entry->number - 1];
        if (likeness != IDENTICAL)
            twins->items[twins->count++] = (struct hrr_twins){{i, entry->number - 1}};
        threads[0][i].paired = twin->paired = true;
        entry->number = twin->next_alike;
    }
    hrr_map_free(&waiting);
    return true;
}

static int compare_twins(const void *first, const void *second)
{
    const uint64_t *a = ((const struct hrr_twins *)first)->threads;
    const uint64_t *b = ((const struct hrr_twins *)second)->threads;
    size_t side = a[0] == b[0];

    return (a[side] > b[side]) - (a[side] < b[side]);
}

static bool pair_all(struct thread *const threads[2], const uint32_t counts[2],
                     struct hrr_twin_list *twins, struct hrr_error *error)
{
    for (enum likeness likeness = IDENTICAL; likeness < LIKENESSES; likeness++) {
        if (!pair_alike(threads, counts, likeness, twins, error))
            return false;
    }
    for (size_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < counts[side]; i++) {
            struct hrr_twins lone = {{counts[0], counts[1]}};

            lone.threads[side] = i;
            if (!threads[side][i].paired)
                twins->items[twins->count++] = lone;
        }
    }
    qsort(twins->items, twins->count, sizeof *twins->items, compare_twins);
    return true;
}

bool hrr_twins_find(const struct hrr_process *const processes[2], const uint32_t thread_counts[2],
                    struct hrr_steps_options options, struct hrr_twin_list *twins,
                    struct hrr_error *error)
{
    size_t total = (size_t)thread_counts[0] + thread_counts[1];
    struct thread *all;
    bool ok;

    *twins = (struct hrr_twin_list){.items = calloc(total + 1, sizeof *twins->items)};
    if (!twins->items)
        return hrr_fail_memory(error);
    if (thread_counts[0] <= 1 && thread_counts[1] <= 1) {
        twins->count = 1;
        return true;
    }
    all = calloc(total + 1, sizeof *all);
    if (!all)
        return hrr_fail_memory(error);
    ok = digest_threads(processes[0], options, all, thread_counts[0], error) &&
         digest_threads(processes[1], options, all + thread_counts[0], thread_counts[1], error) &&
         pair_all((struct thread *[]){all, all + thread_counts[0]}, thread_counts, twins, error);
    free(all);
    return ok;
}
