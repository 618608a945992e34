#include "playback/shared_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int hrr_shared_memory_create(const char *name, size_t size, struct hrr_error *error)
{
    int descriptor = memfd_create(name, MFD_CLOEXEC);

    if (descriptor >= 0 && ftruncate(descriptor, (off_t)size) == 0)
        return descriptor;
    hrr_fail_errno(error, "cannot make memory to share with a worker%s",
                   errno == EFBIG ? ", which counts as a file for ulimit -f" : "");
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

void *hrr_shared_memory_map(int descriptor, size_t size, struct hrr_error *error)
{
    struct stat status;
    void *memory;

    if (fstat(descriptor, &status) != 0 || (size_t)status.st_size != size) {
        hrr_fail(error, HRR_ERROR_INVALID,
                 "this worker runs only under the hrr-replay that it was built with");
        return NULL;
    }
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory != MAP_FAILED)
        return memory;
    hrr_fail_errno(error, "cannot map the memory shared with a worker");
    return NULL;
}
