#include "common/coverage.h"

#include "common/arithmetic.h"

static bool insert(struct hrr_coverage *coverage, uint64_t start, uint64_t size, uint64_t count)
{
    struct hrr_range *piece = hrr_range_map_insert(&coverage->pieces, start, size, NULL, NULL);

    if (piece)
        piece->number = count;
    return piece != NULL;
}

static bool split(struct hrr_coverage *coverage, uint64_t address)
{
    struct hrr_range *piece = hrr_range_map_find(&coverage->pieces, address);
    uint64_t end = piece ? piece->start + piece->size : 0;

    if (!piece || piece->start == address)
        return true;
    piece->size = address - piece->start;
    return insert(coverage, address, end - address, piece->number);
}

bool hrr_coverage_add(struct hrr_coverage *coverage, uint64_t start, uint64_t size)
{
    uint64_t end = start + size;
    bool ok = split(coverage, start) && split(coverage, end);

    while (ok && start < end) {
        struct hrr_range *piece = hrr_range_map_ceiling(&coverage->pieces, start);

        if (piece && piece->start == start) {
            piece->number++;
            size = piece->size;
        } else {
            size = (piece ? hrr_lesser(piece->start, end) : end) - start;
            ok = insert(coverage, start, size, 1);
        }
        start += size;
    }
    return ok;
}

bool hrr_coverage_remove(struct hrr_coverage *coverage, uint64_t start, uint64_t size)
{
    uint64_t end = start + size;
    struct hrr_range *piece;

    if (!split(coverage, start) || !split(coverage, end))
        return false;
    while ((piece = hrr_range_map_ceiling(&coverage->pieces, start)) && piece->start < end) {
        start = piece->start + piece->size;
        if (--piece->number == 0)
            hrr_range_map_remove(&coverage->pieces, piece->start);
    }
    return true;
}

uint64_t hrr_coverage_next_gap(const struct hrr_coverage *coverage, uint64_t *start, uint64_t end)
{
    const struct hrr_range *piece;

    while (*start < end && (piece = hrr_range_map_find(&coverage->pieces, *start)))
        *start = piece->start + piece->size;
    if (*start >= end)
        return 0;
    piece = hrr_range_map_ceiling(&coverage->pieces, *start);
    return (piece ? hrr_lesser(piece->start, end) : end) - *start;
}
