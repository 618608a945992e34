# Contexts, which in HIP are another name for devices.
handles:
  context: {types: [hipCtx_t]}
real:
  hipCtxCreate: {traits: [changes_device], params: {device: ordinal, ctx: out}}
  # Every context of one device is the same object, so destroying one releases no handle.
  hipCtxDestroy: {traits: [changes_device]}
  hipCtxPushCurrent: {traits: [changes_device]}
  hipCtxPopCurrent: {traits: [changes_device], params: {ctx: out}}
  hipCtxSetCurrent: {traits: [changes_device]}
  hipCtxGetCurrent: {params: {ctx: out}}
  hipCtxGetDevice: {traits: [local], params: {device: out ordinal}}
  hipCtxGetApiVersion: {params: {apiVersion: out machine}}
  hipCtxGetFlags: {params: {flags: out machine}}
  hipCtxGetCacheConfig: {params: {cacheConfig: out machine}}
  hipCtxSetCacheConfig: {}
  hipCtxGetSharedMemConfig: {params: {pConfig: out machine}}
  hipCtxSetSharedMemConfig: {}
  hipCtxSynchronize: {effect: wait_device}
  hipCtxEnablePeerAccess: {}
  hipCtxDisablePeerAccess: {}
  hipDevicePrimaryCtxRetain: {params: {dev: ordinal, pctx: out}}
  hipDevicePrimaryCtxRelease: {params: {dev: ordinal}}
  hipDevicePrimaryCtxReset: {params: {dev: ordinal}}
  hipDevicePrimaryCtxGetState: {params: {dev: ordinal, flags: out machine, active: out machine}}
  hipDevicePrimaryCtxSetFlags: {params: {dev: ordinal}}
