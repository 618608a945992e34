# Functions that no workload can call with success, and why. The runner checks the evidence:
#   fails    a workload calls the function, and every call fails
#   crashes  its probe dies inside it
#   none     no valid call can even be made
unreachable:
  not-implemented:
    reason: the runtime returns a constant error
    evidence: fails
    functions:
      [hipCtxGetApiVersion, hipCtxGetCacheConfig, hipCtxGetFlags, hipCtxSetCacheConfig,
       hipCtxSetSharedMemConfig, hipCtxSynchronize, hipDevicePrimaryCtxSetFlags, hipMemMapArrayAsync,
       hipProfilerStart, hipProfilerStop, hipTexRefGetMipmapFilterMode,
       hipTexRefGetMipmapLevelBias, hipTexRefGetMipmapLevelClamp]
  broken-in-5:
    reason: this runtime refuses valid calls
    evidence: fails
    releases: ["5.2"]
    functions: [hipGraphAddMemcpyNodeFromSymbol, hipGraphExecChildGraphNodeSetParams]
  no-anisotropy:
    reason: this runtime refuses valid calls
    evidence: fails
    releases: ["5.2", "5.7"]
    functions: [hipTexRefGetMaxAnisotropy]
  not-implemented-in-6:
    reason: this runtime returns a constant error
    evidence: fails
    releases: ["6.4"]
    functions: [hipSetValidDevices]
  broken-in-7:
    reason: this runtime takes every operation for one that it lacks, before any reaches the GPU
    evidence: fails
    releases: ["7.2"]
    functions: [hipStreamBatchMemOp]
  no-node-from-symbol:
    reason: it needs a node from hipGraphAddMemcpyNodeFromSymbol, which fails
    evidence: none
    releases: ["5.2"]
    functions: [hipGraphMemcpyNodeSetParamsFromSymbol, hipGraphExecMemcpyNodeSetParamsFromSymbol]
  no-virtual-memory:
    reason: this runtime reserves no addresses, and shares no physical memory
    evidence: fails
    releases: ["5.2", "5.7"]
    functions:
      [hipMemAddressFree, hipMemMap, hipMemUnmap, hipMemGetAccess, hipMemSetAccess,
       hipMemRetainAllocationHandle, hipMemExportToShareableHandle, hipMemImportFromShareableHandle]
  no-mipmaps:
    reason: the runtime cannot make a mipmapped array
    evidence: fails
    functions:
      [hipMallocMipmappedArray, hipGetMipmappedArrayLevel, hipFreeMipmappedArray,
       hipMipmappedArrayCreate, hipMipmappedArrayGetLevel, hipMipmappedArrayDestroy,
       hipBindTextureToMipmappedArray, hipTexRefSetMipmappedArray, hipTexRefGetMipMappedArray]
  one-gpu:
    reason: it needs a second GPU
    evidence: none
    when: one_gpu
    functions:
      [hipDeviceCanAccessPeer, hipDeviceGetP2PAttribute, hipExtGetLinkTypeAndHopCount,
       hipDeviceEnablePeerAccess, hipDeviceDisablePeerAccess, hipMemcpyPeer, hipMemcpyPeerAsync,
       hipMemcpy3DPeer, hipMemcpy3DPeerAsync]

  no-opengl:
    reason: it needs an OpenGL context
    evidence: fails
    functions: [hipGLGetDevices, hipGraphicsGLRegisterBuffer, hipGraphicsGLRegisterImage]
  no-opengl-resource:
    reason: it needs a resource from hipGraphicsGLRegisterBuffer or its like, which fail
    evidence: none
    functions:
      [hipGraphicsMapResources, hipGraphicsUnmapResources, hipGraphicsResourceGetMappedPointer,
       hipGraphicsSubResourceGetMappedArray, hipGraphicsUnregisterResource]
  no-other-api:
    reason: it needs memory or a semaphore of another API, such as Vulkan
    evidence: fails
    functions: [hipImportExternalMemory, hipImportExternalSemaphore]
  nothing-imported:
    reason: it needs a handle from hipImportExternalMemory or its like, which fail
    evidence: none
    functions:
      [hipExternalMemoryGetMappedBuffer, hipDestroyExternalMemory, hipDestroyExternalSemaphore,
       hipSignalExternalSemaphoresAsync, hipWaitExternalSemaphoresAsync]
  empty-semaphore-node:
    reason: no semaphore can be imported, and a node without one crashes the runtime
    evidence: crashes
    functions: [hipGraphAddExternalSemaphoresSignalNode, hipGraphAddExternalSemaphoresWaitNode]
  no-semaphore-node:
    reason: it needs a semaphore node, which cannot be made
    evidence: none
    functions:
      [hipGraphExternalSemaphoresSignalNodeGetParams, hipGraphExternalSemaphoresSignalNodeSetParams,
       hipGraphExternalSemaphoresWaitNodeGetParams, hipGraphExternalSemaphoresWaitNodeSetParams,
       hipGraphExecExternalSemaphoresSignalNodeSetParams,
       hipGraphExecExternalSemaphoresWaitNodeSetParams]

  leaves-no-record:
    reason: every workload calls it as it exits, but capture keeps no record and replay no call
    evidence: none
    functions: [__hipUnregisterFatBinary]
