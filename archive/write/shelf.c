/* Gives each payload its place. Space that only dropped calls used is given out again. */
#include "archive/write/part.h"

#include <stdlib.h>
#include <unistd.h>

#define FOR_GOOD UINT64_MAX

/* A journal may be this share larger than its payloads before any is moved. */
#define SLACK_SHARE 8

struct hrr_shelved {
    struct hrr_payload payload;
    uint64_t generation; /* the last one that used it */
    struct hrr_shelved *next;
};

static struct hrr_shelved *find(const struct hrr_shelf *shelf, const struct hrr_payload *payload)
{
    struct hrr_shelved *known = hrr_map_get(&shelf->index, payload->hash_low);

    return known && known->payload.hash_high == payload->hash_high &&
                   known->payload.size == payload->size
               ? known
               : NULL;
}

static void use(const struct hrr_writer *writer, struct hrr_shelved *known,
                struct hrr_payload *payload)
{
    payload->offset = known->payload.offset;
    if (known->generation < writer->generation)
        known->generation = writer->generation;
}

/* Takes the start of the lowest hole that fits and lies below `limit`. */
static bool take_hole(struct hrr_shelf *shelf, struct hrr_payload *payload, uint64_t limit)
{
    for (struct hrr_range *hole = NULL;
         (hole = hrr_range_map_next(&shelf->holes, hole)) && hole->start < limit;) {
        struct hrr_range rest = {.start = hole->start + payload->size,
                                 .size = hole->size - payload->size};

        if (hole->size < payload->size)
            continue;
        payload->offset = hole->start;
        hrr_range_map_remove(&shelf->holes, hole->start);
        /* Without memory, the rest is only never used. */
        if (rest.size)
            (void)!hrr_range_map_insert(&shelf->holes, rest.start, rest.size, NULL, NULL);
        return true;
    }
    return false;
}

/* A payload far out is stored again further in, so that the journal can shrink once it is dropped.
 */
static bool is_far_out(const struct hrr_shelf *shelf, const struct hrr_shelved *known)
{
    return known->generation != FOR_GOOD &&
           known->payload.offset > shelf->needed_size + shelf->needed_size / SLACK_SHARE;
}

bool hrr_shelf_place(struct hrr_writer *writer, struct hrr_payload *payload, bool *is_stored,
                     struct hrr_error *error)
{
    struct hrr_shelf *shelf = &writer->shelf;
    uint64_t growth = 0;

    pthread_mutex_lock(&writer->payloads_lock);
    struct hrr_shelved *known = find(shelf, payload);
    *is_stored =
        known && !(is_far_out(shelf, known) && take_hole(shelf, payload, shelf->needed_size));
    if (*is_stored) {
        use(writer, known, payload);
    } else if (!known && !take_hole(shelf, payload, UINT64_MAX)) {
        payload->offset = shelf->reserved;
        growth = payload->size;
        shelf->reserved += growth;
    }
    pthread_mutex_unlock(&writer->payloads_lock);
    return growth == 0 || hrr_part_claim_space(writer, growth, payload->offset + growth, error);
}

bool hrr_writer_find_payload(struct hrr_writer *writer, struct hrr_payload *payload)
{
    pthread_mutex_lock(&writer->payloads_lock);
    struct hrr_shelved *known = find(&writer->shelf, payload);
    if (known)
        use(writer, known, payload);
    pthread_mutex_unlock(&writer->payloads_lock);
    return known != NULL;
}

void hrr_writer_keep_payload(struct hrr_writer *writer, const struct hrr_payload *payload)
{
    pthread_mutex_lock(&writer->payloads_lock);
    struct hrr_shelved *known = writer->generation ? writer->shelf.all : NULL;
    while (known && known->payload.offset != payload->offset)
        known = known->next;
    if (known)
        known->generation = FOR_GOOD;
    pthread_mutex_unlock(&writer->payloads_lock);
}

/* Only now may others refer to it: a thread that waited for this one could wait for a disk. */
bool hrr_shelf_publish(struct hrr_writer *writer, const struct hrr_payload *payload,
                       struct hrr_error *error)
{
    struct hrr_shelf *shelf = &writer->shelf;
    uint64_t end = payload->offset + payload->size;
    struct hrr_shelved *known = malloc(sizeof *known);
    bool ok = true;

    if (!known)
        return hrr_fail_memory(error);
    pthread_mutex_lock(&writer->payloads_lock);
    *known = (struct hrr_shelved){*payload, writer->generation, shelf->all};
    shelf->all = known;
    if (end > writer->payloads.size &&
        !hrr_journal_commit(&writer->payloads, writer->payloads_file.descriptor, end))
        ok = hrr_fail_errno(error, "cannot write the archive");
    else if (!hrr_map_put(&shelf->index, payload->hash_low, known))
        ok = hrr_fail_memory(error);
    pthread_mutex_unlock(&writer->payloads_lock);
    return ok;
}

static bool add_hole(struct hrr_range_map *holes, uint64_t start, uint64_t size)
{
    struct hrr_range *before = hrr_range_map_floor(holes, start);
    const struct hrr_range *after = hrr_range_map_find(holes, start + size);

    if (after) {
        size += after->size;
        hrr_range_map_remove(holes, after->start);
    }
    if (!before || before->start + before->size != start)
        return hrr_range_map_insert(holes, start, size, NULL, NULL) != NULL;
    before->size += size;
    return true;
}

static bool drop_unused(struct hrr_shelf *shelf, uint64_t generation)
{
    bool ok = true;

    shelf->needed_size = 0;
    for (struct hrr_shelved **link = &shelf->all, *item; ok && (item = *link);) {
        bool is_newest = hrr_map_get(&shelf->index, item->payload.hash_low) == item;

        if (item->generation >= generation) {
            shelf->needed_size += is_newest ? item->payload.size : 0;
            link = &item->next;
            continue;
        }
        if (is_newest)
            hrr_map_remove(&shelf->index, item->payload.hash_low);
        ok = add_hole(&shelf->holes, item->payload.offset, item->payload.size);
        *link = item->next;
        free(item);
    }
    return ok;
}

static bool shrink(struct hrr_writer *writer)
{
    struct hrr_shelf *shelf = &writer->shelf;
    const struct hrr_range *last = hrr_range_map_find(&shelf->holes, shelf->reserved - 1);
    int descriptor = writer->payloads_file.descriptor;

    if (!last)
        return true;
    hrr_part_return_space(writer, last->size);
    shelf->reserved = last->start;
    hrr_range_map_remove(&shelf->holes, last->start);
    return hrr_journal_commit(&writer->payloads, descriptor, shelf->reserved) &&
           ftruncate(descriptor, (off_t)(sizeof(struct hrr_journal_header) + shelf->reserved)) == 0;
}

bool hrr_shelf_drop_before(struct hrr_writer *writer, uint64_t generation, struct hrr_error *error)
{
    pthread_mutex_lock(&writer->payloads_lock);
    bool ok = (drop_unused(&writer->shelf, generation) || hrr_fail_memory(error)) &&
              hrr_held_check(&writer->payloads_file, error) &&
              (shrink(writer) || hrr_fail_errno(error, "cannot write the archive"));
    pthread_mutex_unlock(&writer->payloads_lock);
    return ok;
}

void hrr_shelf_free(struct hrr_shelf *shelf)
{
    for (struct hrr_shelved *item; (item = shelf->all); free(item))
        shelf->all = item->next;
    hrr_map_free(&shelf->index);
    hrr_range_map_free(&shelf->holes);
}
