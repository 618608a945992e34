# Launching kernels, and asking about them.
effects:
  launch:
    means: queues a kernel
    needs: [kernel]
    takes: [arguments, extra, config, stream, event]
  configure_launch:
    means: pushes the grid and stream for a launch that follows
    needs: [stream]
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
types:
  hipAccessPolicyWindow: {base_ptr: address}
  hipKernelNodeAttrValue:
    accessPolicyWindow: when=hipKernelNodeAttributeAccessPolicyWindow
    cooperative: when=hipKernelNodeAttributeCooperative
  hipLaunchAttributeValue:
    pad: omit
    accessPolicyWindow: when=hipLaunchAttributeAccessPolicyWindow
    cooperative: when=hipLaunchAttributeCooperative
    priority: when=hipLaunchAttributePriority
    syncPolicy: when=hipLaunchAttributeSynchronizationPolicy
    memSyncDomainMap: when=hipLaunchAttributeMemSyncDomainMap
    memSyncDomain: when=hipLaunchAttributeMemSyncDomain
  hipLaunchAttribute:
    {pad: omit, union.val: tag=id, union.value: omit}
  hipLaunchConfig_t: {attrs: count=numAttrs}
  HIP_LAUNCH_CONFIG: {attrs: count=numAttrs}
  hipLaunchParams: {func: codec=kernel, args: codec=kernel_arguments}
  hipFunctionLaunchParams: {function: codec=kernel, kernelParams: codec=kernel_arguments}
real:
  __hipPushCallConfiguration: {effect: configure_launch, params: {stream: role=stream}}
  __hipPopCallConfiguration: {params: {gridDim: out, blockDim: out, sharedMem: out, stream: out}}
  hipConfigureCall: {effect: configure_launch, params: {stream: role=stream}}
  hipSetupArgument: {params: {arg: codec=kernel_argument}}
  hipLaunchByPtr: {effect: launch, params: {func: codec=kernel role=kernel}}
  hipLaunchKernel:
    effect: launch
    params:
      {function_address: codec=kernel role=kernel, args: codec=kernel_arguments role=arguments,
       stream: role=stream}
  hipLaunchCooperativeKernel:
    effect: launch
    params:
      {f: codec=kernel role=kernel, kernelParams: codec=kernel_arguments role=arguments,
       stream: role=stream}
  hipExtLaunchKernel:
    effect: launch
    params:
      {function_address: codec=kernel role=kernel, args: codec=kernel_arguments role=arguments,
       stream: role=stream, stopEvent: role=event}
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
       kernelParams: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra}
  hipModuleLaunchCooperativeKernel:
    effect: launch
    params:
      {f: codec=kernel role=kernel, stream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments}
  hipExtModuleLaunchKernel:
    mangled: _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
    effect: launch
    params:
      {f: codec=kernel role=kernel, hStream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra,
       stopEvent: role=event}
  hipHccModuleLaunchKernel:
    mangled: _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_
    effect: launch
    params:
      {f: codec=kernel role=kernel, hStream: role=stream,
       kernelParams: codec=kernel_arguments role=arguments, extra: codec=kernel_extra role=extra,
       stopEvent: role=event}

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
