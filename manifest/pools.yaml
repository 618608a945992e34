# Memory pools, and allocation in stream order.
handles:
  pool: {types: [hipMemPool_t]}
types:
  hipMemPoolProps: {win32SecurityAttributes: omit, reserved: omit}
variants:
  hipMemPoolAttrValue:
    enabled:
      as=int
      when=hipMemPoolReuseFollowEventDependencies|hipMemPoolReuseAllowOpportunistic|hipMemPoolReuseAllowInternalDependencies
    threshold: as=uint64_t when=hipMemPoolAttrReleaseThreshold
    usage: as=uint64_t machine when=else
real:
  hipMallocAsync:
    effect: allocate
    params: {dev_ptr: out address role=address, size: role=size, stream: role=stream}
  hipMallocFromPoolAsync:
    effect: allocate
    params:
      {dev_ptr: out address role=address, size: role=size, stream: role=stream}
  hipFreeAsync: {effect: release, params: {dev_ptr: address role=address, stream: role=stream}}

  hipMemPoolCreate: {params: {mem_pool: out}}
  hipMemPoolDestroy: {params: {mem_pool: releases}}
  hipMemPoolTrimTo: {}
  hipDeviceGetDefaultMemPool: {params: {device: ordinal, mem_pool: out}}
  hipDeviceGetMemPool: {params: {device: ordinal, mem_pool: out}}
  hipDeviceSetMemPool: {params: {device: ordinal}}
  hipMemGetMemPool: {params: {pool: out, location: in}}
  hipMemSetMemPool: {params: {location: in}}
  hipMemPoolGetAttribute: {params: {value: out as=hipMemPoolAttrValue* tag=attr}}
  hipMemPoolSetAttribute: {params: {value: in as=hipMemPoolAttrValue* tag=attr}}
  hipMemPoolGetAccess: {params: {flags: out, location: in}}
  hipMemPoolSetAccess: {params: {desc_list: count=count}}
