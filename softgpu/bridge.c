/* What the software GPU offers to a replayer. */
#include "common/interpose.h"
#include "softgpu/check/monitor.h"
#include "softgpu/check/shadow.h"
#include "softgpu/check/whereabouts.h"
#include "softgpu/config.h"
#include "softgpu/engine/settle.h"
#include "softgpu/engine/tally.h"
#include "softgpu/memory/check.h"
#include "softgpu/memory/track.h"
#include "softgpu/preload/handlers.h"

static void vary(const struct hrr_gpu_variation *variation)
{
    hrr_softgpu_variation = *variation;
}

HRR_INTERPOSED const struct hrr_memory_check hrr_memory_check_v2 = {
    .on_fault = hrr_check_on_fault,
    .declare = hrr_check_declare,
    .retire = hrr_check_retire,
    .watch = hrr_check_watch,
    .track = hrr_track,
    .collect = hrr_track_collect,
    .fence = hrr_track_fence,
    .trespass = hrr_track_trespass,
    .settle = hrr_settle,
    .drain_handlers = hrr_handlers_drain,
    .counts = hrr_tally_counts,
    .carve = hrr_space_add_allocation,
    .vary = vary,
    .list_unsteady = hrr_tally_list_unsteady,
    .observe = hrr_monitor_observe,
    .shadow = &hrr_shadow,
    .on_request = hrr_whereabouts_on_request,
};
