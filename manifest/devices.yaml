# Choosing, describing and configuring devices.
effects:
  wait_device: returns once all work on the current device has finished
  reset_device: destroys the current device's streams and memory
  enable_peer:
    means: lets the current device reach another's memory
    needs: [device]
  disable_peer:
    means: takes that access away
    needs: [device]
traits:
  changes_device: may change the thread's current device
types:
  hipDeviceProp_t: {arch: omit, hdpMemFlushCntl: omit, hdpRegFlushCntl: omit}
  hipDeviceProp_tR0000: {arch: omit, hdpMemFlushCntl: omit, hdpRegFlushCntl: omit}
  hipDeviceProp_tR0600:
    {uuid: omit, luid: omit, reserved: omit, hipReserved: omit, arch: omit,
     hdpMemFlushCntl: omit, hdpRegFlushCntl: omit}
real:
  hipInit: {}
  hipGetDeviceCount: {traits: [local], params: {count: out machine}}
  hipGetDevice: {traits: [local], params: {deviceId: out}}
  hipSetDevice: {traits: [changes_device], params: {deviceId: role=device}}
  hipSetValidDevices: {traits: [changes_device], params: {device_arr: count=len}}
  hipDeviceGet: {traits: [local], params: {device: out}}
  hipDeviceSynchronize: {effect: wait_device}
  hipDeviceReset: {effect: reset_device}
  hipGetDeviceFlags: {params: {flags: out machine}}
  hipSetDeviceFlags: {}
  hipDeviceGetLimit: {params: {pValue: out machine}}
  hipDeviceSetLimit: {}
  hipDeviceGetCacheConfig: {params: {cacheConfig: out machine}}
  hipDeviceSetCacheConfig: {}
  hipDeviceGetSharedMemConfig: {params: {pConfig: out machine}}
  hipDeviceSetSharedMemConfig: {}

  hipGetDeviceProperties:
    declare: {like: hipGetDevicePropertiesR0000}
    traits: [local]
    params: {prop: out machine}
  hipChooseDevice:
    declare: {like: hipChooseDeviceR0000}
    traits: [local]
    params: {device: out machine}
  hipDeviceGetAttribute: {traits: [local, machine_result], params: {pi: out machine}}
  hipDeviceComputeCapability: {traits: [local], params: {major: out machine, minor: out machine}}
  hipDeviceGetName: {traits: [local], params: {name: out machine count=len}}
  hipDeviceGetUuid: {traits: [local], params: {uuid: out omit}}
  hipDeviceGetPCIBusId: {traits: [local], params: {pciBusId: out machine count=len}}
  hipDeviceGetByPCIBusId: {traits: [local, machine_result], params: {device: out machine}}
  hipDeviceTotalMem: {traits: [local], params: {bytes: out machine}}
  hipDeviceGetStreamPriorityRange:
    traits: [local]
    params: {leastPriority: out machine, greatestPriority: out machine}
  hipDeviceGetTexture1DLinearMaxWidth:
    trust_slot: the public header of 6.4.3 gives it the parameters of hipDeviceGetMemPool
    traits: [local]
    params: {max_width: out machine}

  hipDeviceCanAccessPeer: {traits: [local], params: {canAccessPeer: out machine}}
  hipDeviceGetP2PAttribute: {traits: [local, machine_result], params: {value: out machine}}
  hipExtGetLinkTypeAndHopCount:
    traits: [local, machine_result]
    params: {linktype: out machine, hopcount: out machine}
  hipDeviceEnablePeerAccess: {effect: enable_peer, params: {peerDeviceId: role=device}}
  hipDeviceDisablePeerAccess: {effect: disable_peer, params: {peerDeviceId: role=device}}
aliases:
  hipGetDevicePropertiesR0000: hipGetDeviceProperties
  hipGetDevicePropertiesR0600: hipGetDeviceProperties
  hipChooseDeviceR0000: hipChooseDevice
  hipChooseDeviceR0600: hipChooseDevice
