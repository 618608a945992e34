# Streams and events.
handles:
  # 1 is the legacy stream, and 2 the calling thread's own.
  stream: {types: [hipStream_t], reserved_below: 3}
  event: {types: [hipEvent_t]}
effects:
  create_stream:
    means: makes a stream on the current device
    needs: [out stream]
    takes: [flags, context]
  destroy_stream:
    means: ends a stream, whose queued work still runs
    needs: [releases stream]
  wait_stream:
    means: on success, the stream's work so far has finished
    needs: [stream|context]
  record_event:
    means: the event marks the stream's work so far
    needs: [event, stream|context]
  wait_event:
    means: on success, the work that the event marks has finished
    needs: [event]
  stream_wait_event:
    means: the stream's later work waits for what the event marks
    needs: [stream|context, event]
  destroy_event:
    means: ends an event
    needs: [releases event]
real:
  hipStreamCreate: {effect: create_stream, params: {stream: out role=stream}}
  hipStreamCreateWithFlags:
    effect: create_stream
    params: {stream: out role=stream, flags: role=flags}
  hipStreamCreateWithPriority:
    effect: create_stream
    params: {stream: out role=stream, flags: role=flags}
  hipExtStreamCreateWithCUMask:
    effect: create_stream
    params: {stream: out role=stream, cuMask: count=cuMaskSize}
  hipStreamDestroy: {effect: destroy_stream, params: {stream: releases role=stream}}
  hipStreamSynchronize: {effect: wait_stream, params: {stream: role=stream}}
  hipStreamQuery: {effect: wait_stream, traits: [poll], params: {stream: role=stream}}
  hipStreamWaitEvent: {effect: stream_wait_event, params: {stream: role=stream, event: role=event}}
  hipStreamGetFlags: {params: {flags: out}}
  hipStreamGetPriority: {params: {priority: out machine}}
  hipStreamGetDevice: {params: {device: out ordinal}}
  hipStreamGetId: {params: {streamId: out machine}}
  hipGetStreamDeviceId: {returns: ordinal}
  hipExtStreamGetCUMask: {traits: [machine_result], params: {cuMask: out machine count=cuMaskSize}}
  hipStreamGetAttribute: {params: {value_out: out tag=attr}}
  hipStreamSetAttribute: {params: {value: in tag=attr}}
  hipStreamCopyAttributes: {}

  hipEventCreate: {params: {event: out}}
  hipEventCreateWithFlags: {params: {event: out}}
  hipEventDestroy: {effect: destroy_event, params: {event: releases role=event}}
  hipEventRecord: {effect: record_event, params: {event: role=event, stream: role=stream}}
  hipEventRecordWithFlags: {effect: record_event, params: {event: role=event, stream: role=stream}}
  hipEventSynchronize: {effect: wait_event, params: {event: role=event}}
  hipEventQuery: {effect: wait_event, traits: [poll], params: {event: role=event}}
  hipEventElapsedTime:
    effect: wait_event
    traits: [poll]
    params: {ms: out machine, stop: role=event}
per_thread:
  hipStreamSynchronize_spt: hipStreamSynchronize
  hipStreamQuery_spt: hipStreamQuery
  hipStreamWaitEvent_spt: hipStreamWaitEvent
  hipStreamGetFlags_spt: hipStreamGetFlags
  hipStreamGetPriority_spt: hipStreamGetPriority
  hipEventRecord_spt: hipEventRecord
