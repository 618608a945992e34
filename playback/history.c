#include "playback/history.h"

#include "playback/report_store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The record's bytes follow it. */
struct heading {
    char topic[24];
    uint64_t size;
};

static bool fail(struct hrr_report *report)
{
    hrr_report_note(report, HRR_SECTION_ERROR, "cannot keep what one pass leaves for the next: %s",
                    strerror(errno));
    return false;
}

static bool write_at(int descriptor, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(descriptor, (const char *)data + done, size - done, (off_t)(offset + done));

        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool hrr_history_add(struct hrr_report *report, const char *topic, const void *data, size_t size)
{
    struct hrr_report_store *store = report->store;
    int descriptor = store->assignment.history_descriptor;
    struct heading heading = {.size = size};
    uint64_t end;
    bool added;

    snprintf(heading.topic, sizeof heading.topic, "%s", topic);
    pthread_mutex_lock(&report->lock);
    end = store->assignment.history_size + store->history_added;
    added = write_at(descriptor, &heading, sizeof heading, end) &&
            write_at(descriptor, data, size, end + sizeof heading);
    if (added)
        store->history_added += sizeof heading + size;
    pthread_mutex_unlock(&report->lock);
    return added || fail(report);
}

bool hrr_history_read(struct hrr_report *report, const char *topic, struct hrr_buffer *data)
{
    const struct hrr_assignment *assignment = &report->store->assignment;
    size_t size = assignment->history_size;
    struct heading heading;
    uint8_t *records;

    if (size == 0)
        return true;
    records = mmap(NULL, size, PROT_READ, MAP_SHARED, assignment->history_descriptor, 0);
    if (records == MAP_FAILED)
        return fail(report);
    for (size_t offset = 0; offset < size; offset += sizeof heading + heading.size) {
        memcpy(&heading, records + offset, sizeof heading);
        if (strcmp(heading.topic, topic) == 0)
            hrr_buffer_append(data, records + offset + sizeof heading, heading.size);
    }
    munmap(records, size);
    return !data->failed || fail(report);
}
