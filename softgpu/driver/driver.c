#include "softgpu/driver/driver.h"

#include "common/file.h"
#include "common/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEALS (F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

struct device_file {
    char tag[12];
    uint32_t gpu_id; /* 0 for /dev/kfd */
};

static const char tag[] = "hrr-softgpu";

static atomic_bool is_running;

/* As on hardware, a child has none of its parent's queues or memory. */
static void stop_in_child(void)
{
    is_running = false;
}

static void start(void)
{
    struct hrr_error error;

    hrr_log_set_program("hrr-softgpu");
    if (!hrr_softgpu_config_load(&hrr_softgpu, &error)) {
        hrr_log_error("%s", error.message);
        return;
    }
    hrr_gpus_init();
    is_running = pthread_atfork(NULL, NULL, stop_in_child) == 0;
}

bool hrr_driver_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start);
    return is_running;
}

bool hrr_driver_is_running(void)
{
    return is_running;
}

int hrr_memory_file(const void *content, size_t size, int flags)
{
    int descriptor = memfd_create(tag, MFD_ALLOW_SEALING | (flags & O_CLOEXEC ? MFD_CLOEXEC : 0));

    if (descriptor < 0)
        return -1;
    if (hrr_write_all(descriptor, content, size) && lseek(descriptor, 0, SEEK_SET) == 0 &&
        fcntl(descriptor, F_ADD_SEALS, SEALS) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

int hrr_device_open(const struct hrr_gpu *gpu, int flags)
{
    struct device_file file = {.gpu_id = gpu ? gpu->id : 0};

    memcpy(file.tag, tag, sizeof(tag));
    return hrr_memory_file(&file, sizeof(file), flags);
}

bool hrr_device_identify(int descriptor, struct hrr_gpu **gpu)
{
    struct device_file file;

    /* The seals come first, since reading another kind of file might block. */
    if (fcntl(descriptor, F_GET_SEALS) != SEALS ||
        pread(descriptor, &file, sizeof(file), 0) != sizeof(file) ||
        memcmp(file.tag, tag, sizeof(tag)) != 0)
        return false;
    *gpu = hrr_gpu_by_id(file.gpu_id);
    return true;
}
