/*
 * Lets a part forget its past. Each lane belongs to one generation, and a reader starts at the
 * earliest checkpoint that it finds. So emptying that checkpoint's lane, which is one write, moves
 * the start, and a kill before or after it leaves an archive that is whole.
 */
#include "archive/disk.h"
#include "archive/write/guard.h"
#include "archive/write/part.h"

#include <fcntl.h>
#include <unistd.h>

struct hrr_stream *hrr_writer_begin_generation(struct hrr_writer *writer, uint64_t *generation)
{
    struct hrr_guard guard = hrr_guard_enter();
    uint32_t thread = 1;

    hrr_part_free_streams(writer);
    writer->idle_streams = NULL;
    *generation = ++writer->generation;
    writer->lane_mark = hrr_checkpoint_mark(*generation);

    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    writer->lane_mark++;
    hrr_guard_leave(guard);
    return stream;
}

static bool empty_lane(struct hrr_writer *writer, uint32_t number)
{
    const struct hrr_journal_header header = {HRR_MAGIC_JOURNAL, hrr_commit_word(0)};
    int descriptor = hrr_disk_open(writer->part.descriptor, hrr_lane_name(number).text, O_RDWR);
    off_t size = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    bool ok = size >= 0 && hrr_disk_write(descriptor, &header, sizeof header, 0) &&
              ftruncate(descriptor, sizeof header) == 0;

    hrr_disk_close(descriptor);
    if (ok)
        hrr_part_return_space(writer, (uint64_t)size);
    writer->lane_marks[number] = 0;
    return ok;
}

/* Checkpoints go first and in their order, so that what is left always starts with one. */
static bool empty_lanes(struct hrr_writer *writer, uint64_t kept)
{
    for (; writer->first_generation < kept; writer->first_generation++) {
        for (uint64_t is_calls = 0; is_calls <= 1; is_calls++) {
            uint64_t mark = hrr_checkpoint_mark(writer->first_generation) + is_calls;

            for (uint32_t i = 0; writer->first_generation && i < writer->lane_count; i++) {
                if (writer->lane_marks[i] == mark && !empty_lane(writer, i))
                    return false;
            }
        }
    }
    return true;
}

void hrr_writer_drop_before(struct hrr_writer *writer, uint64_t generation)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_error error;

    pthread_mutex_lock(&writer->lanes_lock);
    bool ok = hrr_writer_stopped(writer) ||
              (hrr_held_check(&writer->part, &error) &&
               (empty_lanes(writer, generation) || hrr_part_fail_write(&error)));
    pthread_mutex_unlock(&writer->lanes_lock);
    if (!ok || (!hrr_writer_stopped(writer) && !hrr_shelf_drop_before(writer, generation, &error)))
        hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
}
