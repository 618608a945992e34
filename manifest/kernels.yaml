# Launching kernels, and asking about them.
effects:
  launch:
    means: queues a kernel
    needs: [kernel]
    takes:
      [arguments, extra, config, stream, event, grid, grid_x, grid_y, grid_z, items_x, items_y,
       items_z, block, block_x, block_y, block_z, shared_bytes]
  configure_launch:
    means: pushes the grid and stream for a launch that follows
    needs: [grid, block, shared_bytes, stream]
  set_argument: gives the launch that follows one of its arguments
traits:
  configured: its grid, stream and arguments are those that earlier calls of its thread gave
  cooperative: all of its workgroups run at the same time
codecs:
  kernel: a host stub or a hipFunction_t, recorded as the kernel that it stands for
  kernel_arguments: pointers to the arguments of the sibling kernel, sized by its metadata
  kernel_extra: the key and value list that points to a packed buffer of arguments
  kernel_argument: one argument of a legacy launch, whose size is a sibling
roles:
  kernel: {means: the kernel that is launched, types: [kernel, function]}
  arguments:
    means: its arguments, one by one
    types: [kernel_arguments]
  extra:
    means: its arguments, packed
    types: [kernel_extra]
  config: {means: a struct that holds the grid and the stream, types: [struct]}
  grid: {means: the number of workgroups along each axis, types: [struct]}
  grid_x: the number of workgroups along the first axis
  grid_y: the same along the second
  grid_z: the same along the third
  items_x: the number of work-items along the first axis, which need not fill the last workgroup
  items_y: the same along the second
  items_z: the same along the third
  block: {means: the work-items of one workgroup along each axis, types: [struct]}
  block_x: the work-items of one workgroup along the first axis
  block_y: the same along the second
  block_z: the same along the third
  shared_bytes: the dynamic LDS of each workgroup
  cooperative: an attribute that asks for a cooperative launch
types:
  hipAccessPolicyWindow: {base_ptr: address}
  hipKernelNodeAttrValue:
    accessPolicyWindow: when=hipKernelNodeAttributeAccessPolicyWindow
    cooperative: when=hipKernelNodeAttributeCooperative role=cooperative
  hipLaunchAttributeValue:
    pad: omit when=hipLaunchAttributeIgnore
    accessPolicyWindow: when=hipLaunchAttributeAccessPolicyWindow
    cooperative: when=hipLaunchAttributeCooperative role=cooperative
    priority: when=hipLaunchAttributePriority
    syncPolicy: when=hipLaunchAttributeSynchronizationPolicy
    memSyncDomainMap: when=hipLaunchAttributeMemSyncDomainMap
    memSyncDomain: when=hipLaunchAttributeMemSyncDomain
    clusterDim: when=hipLaunchAttributeClusterDimension
    clusterSchedulingPolicyPreference: when=hipLaunchAttributeClusterSchedulingPolicyPreference
    dynDataPrefetch: in when=hipLaunchAttributeExtDynDataPrefetch
  hipExtDynDataPrefetchRegion: {address: address}
  hipLaunchAttribute:
    {pad: omit, union.val: tag=id, union.value: omit}
  hipLaunchConfig_t:
    {attrs: count=numAttrs, gridDim: role=grid, blockDim: role=block,
     dynamicSmemBytes: role=shared_bytes, stream: role=stream}
  HIP_LAUNCH_CONFIG:
    {attrs: count=numAttrs, gridDimX: role=grid_x, gridDimY: role=grid_y, gridDimZ: role=grid_z,
     blockDimX: role=block_x, blockDimY: role=block_y, blockDimZ: role=block_z,
     sharedMemBytes: role=shared_bytes, hStream: role=stream}
  hipLaunchParams: {func: codec=kernel, args: codec=kernel_arguments}
  hipFunctionLaunchParams: {function: codec=kernel, kernelParams: codec=kernel_arguments}
real:
  __hipPushCallConfiguration:
    effect: configure_launch
    params:
      {gridDim: role=grid, blockDim: role=block, sharedMem: role=shared_bytes, stream: role=stream}
  __hipPopCallConfiguration: {params: {gridDim: out, blockDim: out, sharedMem: out, stream: out}}
  hipConfigureCall:
    effect: configure_launch
    params:
      {gridDim: role=grid, blockDim: role=block, sharedMem: role=shared_bytes, stream: role=stream}
  hipSetupArgument:
    effect: set_argument
    params: {arg: codec=kernel_argument}
  hipLaunchByPtr: {effect: launch, traits: [configured], params: {func: codec=kernel role=kernel}}
  hipLaunchKernel:
    effect: launch
    params:
      {function_address: codec=kernel role=kernel, args: codec=kernel_arguments role=arguments,
       stream: role=stream,
       numBlocks: role=grid, dimBlocks: role=block, sharedMemBytes: role=shared_bytes}
  hipLaunchCooperativeKernel:
    effect: launch
    traits: [cooperative]
    params:
      {f: codec=kernel role=kernel, kernelParams: codec=kernel_arguments role=arguments,
       stream: role=stream,
       gridDim: role=grid, blockDimX: role=block, sharedMemBytes: role=shared_bytes}
  hipExtLaunchKernel:
    effect: launch
    params:
      {function_address: codec=kernel role=kernel, args: codec=kernel_arguments role=arguments,
       stream: role=stream, stopEvent: role=event,
       numBlocks: role=grid, dimBlocks: role=block, sharedMemBytes: role=shared_bytes}
  hipLaunchKernelExC:
    effect: launch
    params:
      {config: role=config, fPtr: codec=kernel role=kernel,
       args: codec=kernel_arguments role=arguments}
  hipDrvLaunchKernelEx:
    effect: launch
    params:
      {config: role=config, f: codec=kernel role=kernel,
       params: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra}
  hipModuleLaunchKernel:
    effect: launch
    params:
      {f: codec=kernel role=kernel, stream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra,
       gridDimX: role=grid_x, gridDimY: role=grid_y, gridDimZ: role=grid_z,
       blockDimX: role=block_x, blockDimY: role=block_y, blockDimZ: role=block_z,
       sharedMemBytes: role=shared_bytes}
  hipModuleLaunchCooperativeKernel:
    effect: launch
    traits: [cooperative]
    params:
      {f: codec=kernel role=kernel, stream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments,
       gridDimX: role=grid_x, gridDimY: role=grid_y, gridDimZ: role=grid_z,
       blockDimX: role=block_x, blockDimY: role=block_y, blockDimZ: role=block_z,
       sharedMemBytes: role=shared_bytes}
  hipExtModuleLaunchKernel:
    mangled: _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
    effect: launch
    params:
      {f: codec=kernel role=kernel, hStream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra,
       stopEvent: role=event,
       globalWorkSizeX: role=items_x, globalWorkSizeY: role=items_y,
       globalWorkSizeZ: role=items_z, localWorkSizeX: role=block_x, localWorkSizeY: role=block_y,
       localWorkSizeZ: role=block_z, sharedMemBytes: role=shared_bytes}
  hipHccModuleLaunchKernel:
    mangled: _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_
    effect: launch
    params:
      {f: codec=kernel role=kernel, hStream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra,
       stopEvent: role=event,
       globalWorkSizeX: role=items_x, globalWorkSizeY: role=items_y,
       globalWorkSizeZ: role=items_z, localWorkSizeX: role=block_x, localWorkSizeY: role=block_y,
       localWorkSizeZ: role=block_z, sharedMemBytes: role=shared_bytes}

  hipFuncGetAttribute: {params: {value: out machine}}
  hipFuncGetAttributes: {params: {attr: out machine, func: codec=kernel}}
  hipFuncSetAttribute: {params: {func: codec=kernel}}
  hipFuncSetCacheConfig: {params: {func: codec=kernel}}
  hipFuncSetSharedMemConfig: {params: {func: codec=kernel}}
  hipKernelNameRef: {returns: machine}
  hipKernelNameRefByPtr: {returns: machine, params: {hostFunction: codec=kernel}}
  hipOccupancyMaxActiveBlocksPerMultiprocessor: {params: {numBlocks: out machine, f: codec=kernel}}
  hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags:
    params: {numBlocks: out machine, f: codec=kernel}
  hipOccupancyMaxPotentialBlockSize:
    params: {gridSize: out machine, blockSize: out machine, f: codec=kernel}
  hipOccupancyAvailableDynamicSMemPerBlock: {params: {dynamicSmemSize: out machine, f: codec=kernel}}
  hipOccupancyMaxActiveClusters: {effect: none, params: {numClusters: out machine, f: codec=kernel}}
  hipOccupancyMaxPotentialClusterSize:
    effect: none
    params: {clusterSize: out machine, f: codec=kernel}
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessor: {params: {numBlocks: out machine}}
  hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: {params: {numBlocks: out machine}}
  hipModuleOccupancyMaxPotentialBlockSize: {params: {gridSize: out machine, blockSize: out machine}}
  hipModuleOccupancyMaxPotentialBlockSizeWithFlags:
    params: {gridSize: out machine, blockSize: out machine}
unreplayable:
  hipLaunchCooperativeKernelMultiDevice:
    reason: its grids synchronise across devices through the recording machine's links
    params: {launchParamsList: count=numDevices}
  hipExtLaunchMultiKernelMultiDevice:
    reason: its grids synchronise across devices through the recording machine's links
    params: {launchParamsList: count=numDevices}
  hipModuleLaunchCooperativeKernelMultiDevice:
    reason: its grids synchronise across devices through the recording machine's links
    params: {launchParamsList: count=numDevices}
per_thread:
  hipLaunchKernel_spt: hipLaunchKernel
  hipLaunchCooperativeKernel_spt: hipLaunchCooperativeKernel
