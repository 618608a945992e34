/* What replay knows about each byte of one host allocation. A page of equal marks takes no room. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HRR_MARKS_PAGE 4096

/* A mark of 0 means that the byte is the CPU's, and that no work has touched it since. */
enum {
    HRR_MARK_WRITTEN = 1 << 0, /* by the numbered work, and not yet compared */
    HRR_MARK_COPIED = 1 << 1,  /* that write brings its own check, as a download does */
    HRR_MARK_CHANGED = 1 << 2, /* the recording has seen it change since that write */
    HRR_MARK_READ = 1 << 3,    /* by the numbered work, which is not known to be over */
    HRR_MARK_POLLED = 1 << 4,  /* again and again */
    HRR_MARK_EARLY = 1 << 5, /* supplied, at the numbered call, before it was known for an input */
    HRR_MARK_NUMBER_SHIFT = 6,
};

#define HRR_MARK_NUMBER_MASK (UINT32_MAX >> HRR_MARK_NUMBER_SHIFT)

static inline uint32_t hrr_mark(uint32_t number, uint32_t flags)
{
    return number << HRR_MARK_NUMBER_SHIFT | flags;
}

static inline uint32_t hrr_mark_number(uint32_t mark)
{
    return mark >> HRR_MARK_NUMBER_SHIFT;
}

struct hrr_marks {
    struct hrr_marks_page {
        uint32_t same; /* of every byte, unless there is `each` */
        uint32_t *each;
    } * pages;
    uint64_t size;
};

bool hrr_marks_init(struct hrr_marks *marks, uint64_t size);
void hrr_marks_free(struct hrr_marks *marks);

/* How many of `size` bytes from `offset` lie in one page. */
static inline size_t hrr_marks_span(uint64_t offset, uint64_t size)
{
    uint64_t rest = HRR_MARKS_PAGE - offset % HRR_MARKS_PAGE;

    return size < rest ? size : rest;
}

/* Whether all of the page that holds `offset` is unmarked. */
static inline bool hrr_marks_are_clear(const struct hrr_marks *marks, uint64_t offset)
{
    const struct hrr_marks_page *page = &marks->pages[offset / HRR_MARKS_PAGE];

    return !page->each && page->same == 0;
}

/* The marks from `offset` to the end of its page, until that is closed. NULL without memory. */
uint32_t *hrr_marks_open(struct hrr_marks *marks, uint64_t offset);
void hrr_marks_close(struct hrr_marks *marks, uint64_t offset);
