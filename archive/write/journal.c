#include "archive/write/journal.h"

#include "archive/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void *hrr_journal_map(int descriptor, uint64_t offset, size_t size)
{
    void *memory;

    if (TEMP_FAILURE_RETRY(fallocate(descriptor, 0, (off_t)offset, (off_t)size)) != 0)
        return NULL;
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
    if (memory == MAP_FAILED)
        return NULL;
    if (madvise(memory, size, MADV_DONTFORK) != 0) {
        munmap(memory, size);
        return NULL;
    }
    return memory;
}

int hrr_journal_create(struct hrr_journal *journal, int part, uint64_t process_id, const char *name,
                       bool is_new)
{
    struct hrr_journal_header header = {.magic = HRR_MAGIC_JOURNAL, .commit = hrr_commit_word(0)};
    int descriptor = hrr_disk_open(part, name, is_new ? O_RDWR | O_CREAT | O_EXCL : O_RDWR);

    if (descriptor < 0)
        return -1;
    if (!hrr_disk_write(descriptor, &header, sizeof header, 0)) {
        hrr_disk_close(descriptor);
        return -1;
    }
    *journal = (struct hrr_journal){
        .header = hrr_journal_map(descriptor, 0, sizeof header),
        .check = hrr_journal_seed(process_id, name),
    };
    return descriptor;
}

void hrr_journal_free(struct hrr_journal *journal)
{
    if (journal->header)
        munmap(journal->header, sizeof *journal->header);
    journal->header = NULL;
}

bool hrr_journal_commit(struct hrr_journal *journal, int descriptor, uint64_t size)
{
    uint64_t word = hrr_commit_word(size);

    if (journal->header)
        __atomic_store_n(&journal->header->commit, word, __ATOMIC_RELEASE);
    else if (!hrr_disk_write(descriptor, &word, sizeof word,
                             offsetof(struct hrr_journal_header, commit)))
        return false;
    journal->size = size;
    return true;
}

void hrr_journal_frame(struct hrr_journal *journal, struct hrr_encoder *records,
                       enum hrr_record_kind kind, const struct hrr_encoder *content)
{
    uint8_t head[1 + HRR_VARINT_MAX] = {(uint8_t)kind};
    size_t start = records->size;

    hrr_put_raw(records, head, (size_t)(hrr_varint_store(head + 1, content->size) - head));
    hrr_put_raw(records, content->data, content->size);
    records->failed |= content->failed;
    if (records->failed)
        return;
    journal->check = hrr_check(records->data + start, records->size - start, journal->check);
    hrr_put_raw(records, &journal->check, sizeof journal->check);
}
