# How much each function matters. The longest pattern that matches a name gives its tier, and an
# alias has its base's. A floor is the least share of the exported functions to exercise.
floor: 85
tiers:
  T0:
    title: what LLM serving uses
    floor: 95
    functions:
      [hipMalloc, hipFree, hipHostMalloc, hipHostFree, hipMemcpy, hipMemcpyAsync,
       hipMemcpyWithStream, hipMemset, hipMemsetAsync, hipMemGetInfo, hipPointerGetAttributes,
       hipLaunchKernel, hipModuleLaunchKernel, hipExtModuleLaunchKernel, hipModuleLoad,
       hipModuleLoadData, hipModuleUnload, hipModuleGetFunction, hipFuncGetAttribute*,
       hipFuncSetAttribute, hipOccupancyMaxActive*, hipEvent*, hipStreamCreate*, hipStreamDestroy,
       hipStreamSynchronize, hipStreamQuery, hipStreamWaitEvent, hipStreamBeginCapture,
       hipStreamEndCapture, hipStreamIsCapturing, hipStreamGetCaptureInfo*, hipGraphInstantiate*,
       hipGraphLaunch, hipGraphDestroy, hipGraphExecDestroy, hipGetDevice, hipSetDevice,
       hipGetDeviceCount, hipGetDeviceProperties, hipDeviceGetAttribute, hipDeviceSynchronize,
       hipGetLastError, __hipP*CallConfiguration, __hipRegisterFatBinary, __hipRegisterFunction,
       __hipRegisterVar]
  T1:
    title: calls with deep arguments
    floor: 95
    functions:
      [hip*Launch*, hipSetupArgument, hipConfigureCall, hipMemcpy2D, hipMemcpy2DAsync, hipMemcpy3D*,
       hipMemcpyParam2D*, hipMemcpyBatchAsync, hipDrvMemcpy*, hipGraphAdd*, hipDrvGraphAdd*,
       hipModuleLoad*, hipLibrary*]
  T2:
    title: calls whose omission would be silent
    floor: 90
    functions:
      [hip*Graph*SetParams*, hipGraphExecUpdate, hipGraphNodeSetEnabled, hipGraph*SetEvent,
       hipMemcpy*Symbol*, hipGetSymbol*, hipModuleGetGlobal, hipHost*, hipMallocHost,
       hipMemAllocHost, hipFreeHost, hipStreamWriteValue*, hipStreamWaitValue*, hipStreamBatchMemOp,
       hipMemset*, "hipMemcpy[DH]to[DH]*"]
  T3:
    title: several GPUs, peers and virtual memory
    floor: 60
    functions:
      [hip*PeerAccess, hipDeviceCanAccessPeer, hipMemcpyPeer*, hipMemcpy3DPeer*,
       hipDeviceGetP2PAttribute, hipExtGetLinkTypeAndHopCount, hip*MultiDevice, hipIpc*,
       hipMemAddress*, hipMemCreate, hipMemRelease, hipMemMap, hipMemUnmap, "hipMem[GS]etAccess",
       hipMemGetAllocation*, hipMemRetainAllocationHandle, hipMem*ShareableHandle]
  T4:
    title: the rest
    floor: 70
    functions: ["*"]
  T5:
    title: textures, arrays and managed memory
    floor: 70
    functions:
      [hip*Tex*, hip*Surface*, hip*Array*, hip*ChannelDesc, hipMemcpyAto*, "hipMemcpy[DH]toA*",
       hipMallocManaged, hipMemAdvise*, hipMemPrefetch*, hipMemRangeGet*, hipStreamAttachMemAsync,
       __hipRegisterTexture, __hipRegisterSurface, __hipRegisterManagedVar]

# A replay that leaves out the calls of one of these must fail.
changes_data:
  effects: [copy, fill, launch, launch_graph, write_value, batch_values, update_exec, enable_node]
  functions:
    [hipSetupArgument, hip*GraphAddMemcpyNode*, hip*GraphAddMemsetNode, hipGraphAddKernelNode,
     hipGraphAddChildGraphNode, hipGraphAddBatchMemOpNode, hipGraphAddNode,
     hip*Graph*MemcpyNodeSetParams*,
     hip*Graph*MemsetNodeSetParams, hipGraph*KernelNodeSetParams, hipGraph*BatchMemOpNodeSetParams,
     hipGraphExecChildGraphNodeSetParams, hipGraphNodeSetParams, hipGraphExecNodeSetParams,
     hipBindTexture, hipBindTexture2D, hipBindTextureToArray, hipTexRefSetAddress,
     hipTexRefSetAddress2D, hipTexRefSetArray]
