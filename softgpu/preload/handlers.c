#include "softgpu/preload/handlers.h"

#include "common/interpose.h"
#include "softgpu/driver/driver.h"
#include "softgpu/engine/thread.h"

#include <hsa/hsa_ext_amd.h>
#include <stdlib.h>

#define LONGEST_HANDLER (2 * HRR_NS_PER_SECOND)

/* The first visit may end a pass over the signals that began too early. */
#define VISITS 2

static atomic_bool has_handlers;
static _Atomic uint64_t visits_asked, visits_made;

static void visit(void *unused)
{
    (void)unused;
    visits_made++;
    hrr_announce_change();
}

static bool has_visited(void *unused)
{
    (void)unused;
    return visits_made >= visits_asked;
}

void hrr_handlers_drain(void)
{
    uint64_t deadline = hrr_now() + LONGEST_HANDLER;

    if (!has_handlers || !hrr_driver_is_running())
        return;
    /* A visit that is still owed shows that the thread is held. */
    for (int i = 0; i < VISITS && has_visited(NULL); i++) {
        if (HRR_NEXT_HSA(hsa_amd_async_function)(visit, NULL) != HSA_STATUS_SUCCESS)
            return;
        visits_asked++;
        hrr_wait_until(has_visited, NULL, deadline);
    }
}

HRR_INTERPOSED hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal,
                                                         hsa_signal_condition_t comparison,
                                                         hsa_signal_value_t operand,
                                                         hsa_amd_signal_handler handler,
                                                         void *context)
{
    /* HIP registered its own teardown earlier, so that comes after this. */
    if (!atomic_exchange(&has_handlers, true))
        atexit(hrr_handlers_drain);
    return HRR_NEXT_HSA(hsa_amd_signal_async_handler)(signal, comparison, operand, handler,
                                                      context);
}
