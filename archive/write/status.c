/* A part's status file, and the failures that stop its writer. */
#include "archive/disk.h"
#include "archive/write/guard.h"
#include "archive/write/part.h"

bool hrr_part_fail_write(struct hrr_error *error)
{
    return hrr_fail_errno(error, "cannot write the archive");
}

bool hrr_part_fail_encoding(struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_NO_MEMORY, "out of memory, or a record is larger than %u MiB",
                    HRR_LIMIT_RECORD_SIZE >> 20);
}

bool hrr_part_store_status(struct hrr_writer *writer, uint32_t lane_count, struct hrr_error *error)
{
    struct hrr_status *status = &writer->status;
    bool ok;

    pthread_mutex_lock(&writer->status_lock);
    if (lane_count > status->lane_count)
        status->lane_count = lane_count;
    hrr_clock_sample(&writer->clock, &status->clock_ticks, &status->clock_ns);
    hrr_seal(status, sizeof *status);
    ok = hrr_held_check(&writer->status_file, error) &&
         (hrr_disk_write(writer->status_file.descriptor, status, sizeof *status, 0) ||
          hrr_part_fail_write(error));
    pthread_mutex_unlock(&writer->status_lock);
    return ok;
}

void hrr_writer_stop(struct hrr_writer *writer, const char *reason)
{
    struct hrr_guard guard;

    if (atomic_exchange(&writer->stopped, true))
        return;
    guard = hrr_guard_enter();
    pthread_mutex_lock(&writer->status_lock);
    hrr_status_set_stopped(&writer->status, reason);
    pthread_mutex_unlock(&writer->status_lock);
    /* If this fails too, the part at least never says that it is finished and whole. */
    hrr_part_store_status(writer, 0, NULL);
    if (writer->options.on_stop)
        writer->options.on_stop(reason, writer->options.context);
    hrr_guard_leave(guard);
}

bool hrr_writer_stopped(const struct hrr_writer *writer)
{
    return atomic_load_explicit(&writer->stopped, memory_order_relaxed);
}
