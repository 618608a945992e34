/* HIP's flags and enumerators that hand-written code uses. No release has changed one. */
#pragma once

enum {
    HRR_FLAG_STREAM_NON_BLOCKING = 1,
    HRR_FLAG_EVENT_DISABLE_TIMING = 2,
    HRR_FLAG_SIGNAL_MEMORY = 2, /* a word that the CPU and streams share */
    HRR_POINTER_DEVICE_ORDINAL = 9,
    HRR_COPY_TO_DEVICE = 1,
    HRR_COPY_TO_HOST = 2,
    HRR_COPY_ANY_KIND = 4,
};
