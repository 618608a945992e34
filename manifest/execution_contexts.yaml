# Execution contexts: sets of streams that share a part of a device's compute units.
handles:
  execution_context: {types: [hipExecutionCtx_t]}
  resource_description: {types: [hipDevResourceDesc_t]}
roles:
  context:
    means: the execution context that gets a new stream, or whose streams all stand for `stream`
    types: [execution_context]
types:
  hipDevResource:
    # The runtime keeps the resource's serial number and device here, and reads them back.
    _internal_padding: bytes
    nextResource: omit
    union: tag=type
    union.sm: when=hipDevResourceTypeSm
    union.wqConfig: when=hipDevResourceTypeWorkqueueConfig
    union.wq: omit when=hipDevResourceTypeWorkqueue
    union._oversize: omit when=hipDevResourceTypeInvalid
  hipDevSmResourceGroupParams: {reserved: omit}
real:
  hipDeviceGetDevResource: {params: {device: ordinal, resource: out machine}}
  hipStreamGetDevResource: {params: {resource: out machine}}
  hipDevSmResourceSplit:
    params:
      {result: out machine count=nbGroups, remainder: out machine,
       groupParams: inout machine count=nbGroups}
  hipDevSmResourceSplitByCount:
    params: {result: out machine count=nbGroups, nbGroups: inout machine, remainder: out machine}
  hipDevResourceGenerateDesc: {params: {phDesc: out, resources: count=nbResources}}

  hipGreenCtxCreate: {params: {device: ordinal, ctx: out}}
  hipDeviceGetExecutionCtx: {params: {device: ordinal, ctx: out}}
  hipExecutionCtxDestroy: {params: {ctx: releases}}
  hipExecutionCtxGetDevice: {params: {device: out ordinal}}
  hipExecutionCtxGetId: {params: {ctxId: out machine}}
  hipExecutionCtxStreamCreate:
    effect: create_stream
    params: {stream: out role=stream, greenctx: role=context, flags: role=flags}
  hipExecutionCtxSynchronize: {effect: wait_stream, params: {ctx: role=context}}
  hipExecutionCtxRecordEvent: {effect: record_event, params: {ctx: role=context, event: role=event}}
  hipExecutionCtxWaitEvent:
    effect: stream_wait_event
    params: {ctx: role=context, event: role=event}
noop:
  hipExecutionCtxGetDevResource:
    reason: it only fills an array, of no stated length, and later calls record what they take from it
