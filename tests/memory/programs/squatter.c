/* Preloaded: takes the page at SQUAT, in each start of a worker or only in its first. */
#include <stdlib.h>
#include <sys/mman.h>

__attribute__((constructor)) static void squat(void)
{
    const char *text = getenv("SQUAT");
    void *page =
        (void *)strtoul(text ? text : "0", NULL, 0); /* NOLINT(performance-no-int-to-ptr) */

    if (!getenv("SQUAT_ONCE") || !getenv("HRR_WORKER_RESTARTS"))
        (void)mmap(page, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
