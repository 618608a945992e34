#include "archive/write/clock.h"

#include "archive/disk.h"

#include <cpuid.h>
#include <fcntl.h>
#include <string.h>

static bool processor_promises_steady_cycles(void)
{
    unsigned eax, ebx, ecx, edx;

    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1 << 8);
}

/* Virtual machines often hide the processor's promise. */
static bool kernel_trusts_cycles(void)
{
    int descriptor = hrr_disk_open(
        AT_FDCWD, "/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY);
    char name[4];
    bool trusts = descriptor >= 0 &&
                  hrr_disk_read(descriptor, name, sizeof name, 0) == sizeof name &&
                  memcmp(name, "tsc\n", sizeof name) == 0;

    hrr_disk_close(descriptor);
    return trusts;
}

/* The tightest of a few tries, since the thread may be preempted between two readings. */
static void read_both(const struct hrr_call_clock *clock, uint64_t *ticks, uint64_t *ns)
{
    uint64_t best_spread = 0;

    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = hrr_clock_ticks(clock);
        uint64_t time = hrr_now();
        uint64_t spread = hrr_clock_ticks(clock) - before;

        if (attempt == 0 || spread < best_spread) {
            best_spread = spread;
            *ticks = before + spread / 2;
            *ns = time;
        }
    }
}

void hrr_clock_start(struct hrr_call_clock *clock)
{
    clock->counts_cycles = kernel_trusts_cycles() || processor_promises_steady_cycles();
    read_both(clock, &clock->start_ticks, &clock->start_ns);
}

void hrr_clock_sample(const struct hrr_call_clock *clock, uint64_t *ticks, uint64_t *ns)
{
    read_both(clock, ticks, ns);
    *ticks -= clock->start_ticks;
    *ns = clock->is_told ? *ticks : *ns - clock->start_ns;
}
