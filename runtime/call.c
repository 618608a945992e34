#include "runtime/call.h"

#include "archive/writer.h"
#include "runtime/thread.h"

struct hrr_encoder *hrr_capture_attach(struct hrr_capture_call *call, const char *name)
{
    return hrr_stream_attach(call->thread->stream, name);
}
