#include "playback/engine/memory/shared/marks.h"

#include <stdlib.h>
#include <string.h>

bool hrr_marks_init(struct hrr_marks *marks, uint64_t size)
{
    marks->size = size;
    marks->pages = calloc(size / HRR_MARKS_PAGE + 1, sizeof *marks->pages);
    return marks->pages != NULL;
}

void hrr_marks_free(struct hrr_marks *marks)
{
    for (uint64_t i = 0; marks->pages && i <= marks->size / HRR_MARKS_PAGE; i++)
        free(marks->pages[i].each);
    free(marks->pages);
}

static size_t page_size(const struct hrr_marks *marks, uint64_t offset)
{
    uint64_t start = offset - offset % HRR_MARKS_PAGE;

    return hrr_marks_span(start, marks->size - start);
}

uint32_t *hrr_marks_open(struct hrr_marks *marks, uint64_t offset)
{
    struct hrr_marks_page *page = &marks->pages[offset / HRR_MARKS_PAGE];
    size_t size = page_size(marks, offset);

    if (!page->each) {
        uint32_t same = page->same;
        uint32_t *each = malloc(size * sizeof *each);

        if (!each)
            return NULL;
        for (size_t i = 0; i < size; i++)
            each[i] = same;
        page->each = each;
    }
    return page->each + offset % HRR_MARKS_PAGE;
}

void hrr_marks_close(struct hrr_marks *marks, uint64_t offset)
{
    struct hrr_marks_page *page = &marks->pages[offset / HRR_MARKS_PAGE];

    if (memcmp(page->each, page->each + 1, (page_size(marks, offset) - 1) * sizeof page->same) != 0)
        return;
    page->same = page->each[0];
    free(page->each);
    page->each = NULL;
}
