#include "playback/engine/launch/wait.h"

#include "model/api/hip_flags.h"
#include "playback/engine/hip.h"
#include "playback/engine/status.h"

static bool judge(struct hrr_replay_call *call, const char *action, int32_t status)
{
    if (status == HRR_HIP_SUCCESS)
        return true;
    if (hrr_status_admit_work(call, status))
        hrr_replay_note(call, HRR_SECTION_ERROR, "replay could not %s: %s", action,
                        hrr_hip_status_name(status));
    return false;
}

bool hrr_wait_for_stream(struct hrr_replay_call *call, void *stream)
{
    int mode = hrr_capture_relax();
    int32_t status = HRR_HIP(hipStreamSynchronize, stream);

    hrr_capture_restore(mode);
    return judge(call, "wait for its stream", status);
}

bool hrr_wait_for_device(struct hrr_replay_call *call)
{
    return call->replay->operations->is_capturing ||
           judge(call, "wait for the device", HRR_HIP(hipDeviceSynchronize, 0));
}

bool hrr_wait_for_all_devices(struct hrr_replay_call *call)
{
    int own = call->recorded->device;
    bool succeeded = hrr_wait_for_device(call);

    for (int device = 0; succeeded && device < call->replay->device_count && device < 64;
         device++) {
        if (device == own || !(call->replay->operations->used_devices >> device & 1))
            continue;
        HRR_HIP(hipSetDevice, device);
        succeeded = hrr_wait_for_device(call);
        HRR_HIP(hipSetDevice, own);
    }
    return succeeded;
}

bool hrr_wait_for_copy(const struct hrr_launch *launch, void *to, const void *from, size_t size)
{
    int mode = hrr_capture_relax();
    int32_t status =
        HRR_HIP(hipMemcpyAsync, to, (void *)from, size, HRR_COPY_ANY_KIND, launch->stream);

    hrr_capture_restore(mode);
    return judge(launch->call, "copy the kernel's memory", status) &&
           hrr_wait_for_stream(launch->call, launch->stream);
}
