/* A box of memory: slices of rows of bytes, as a pitched copy reads or writes them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hrr_box {
    uint64_t start;
    uint64_t width;
    uint64_t rows; /* in each slice */
    uint64_t slices;
    uint64_t pitch;
    uint64_t slice_pitch;
};

struct hrr_box hrr_box_linear(uint64_t start, uint64_t size);

/*
 * Whether a box has bytes, its rows do not overlap, and its end is an address. If so, rows with no
 * gaps between them are joined. The functions below take only boxes that have passed.
 */
bool hrr_box_normalize(struct hrr_box *box);

bool hrr_box_is_linear(const struct hrr_box *box);

/* The bytes in its rows. */
uint64_t hrr_box_size(const struct hrr_box *box);

/* The distance from its first byte to just past its last. */
uint64_t hrr_box_extent(const struct hrr_box *box);

/* The address of the byte at `offset` among those of its rows. */
uint64_t hrr_box_address(const struct hrr_box *box, uint64_t offset);

/* The reverse, for an address in one of its rows. */
uint64_t hrr_box_offset(const struct hrr_box *box, uint64_t address);

/* Finds the start of the first row that ends after `address`, if there is one. */
bool hrr_box_next_row(const struct hrr_box *box, uint64_t address, uint64_t *row);
