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
  hipGetDevice: {traits: [local], params: {deviceId: out ordinal}}
  hipSetDevice: {traits: [changes_device], params: {deviceId: role=device ordinal}}
  hipSetValidDevices: {traits: [changes_device], params: {device_arr: count=len ordinal}}
  hipDeviceGet: {traits: [local], params: {ordinal: ordinal, device: out ordinal}}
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
    params: {deviceId: ordinal, prop: out machine}
  hipChooseDevice:
    declare: {like: hipChooseDeviceR0000}
    traits: [local]
    params: {device: out machine ordinal}
  hipDeviceGetAttribute:
    traits: [local, machine_result]
    params: {deviceId: ordinal, pi: out machine}
  hipDeviceComputeCapability:
    traits: [local]
    params: {device: ordinal, major: out machine, minor: out machine}
  hipDeviceGetName: {traits: [local], params: {device: ordinal, name: out machine count=len}}
  hipDeviceGetUuid: {traits: [local], params: {device: ordinal, uuid: out omit}}
  hipDeviceGetPCIBusId:
    traits: [local]
    params: {device: ordinal, pciBusId: out machine count=len}
  hipDeviceGetByPCIBusId: {traits: [local, machine_result], params: {device: out machine ordinal}}
  hipDeviceTotalMem: {traits: [local], params: {device: ordinal, bytes: out machine}}
  hipDeviceGetStreamPriorityRange:
    traits: [local]
    params: {leastPriority: out machine, greatestPriority: out machine}
  hipDeviceGetTexture1DLinearMaxWidth:
    trust_slot: the public header of 6.4.3 gives it the parameters of hipDeviceGetMemPool
    traits: [local]
    params: {device: ordinal, max_width: out machine}

  hipDeviceCanAccessPeer:
    traits: [local]
    params: {peerDeviceId: ordinal, deviceId: ordinal, canAccessPeer: out machine}
  hipDeviceGetP2PAttribute:
    traits: [local, machine_result]
    params: {dstDevice: ordinal, srcDevice: ordinal, value: out machine}
  hipExtGetLinkTypeAndHopCount:
    traits: [local, machine_result]
    params: {device2: ordinal, device1: ordinal, linktype: out machine, hopcount: out machine}
  hipDeviceEnablePeerAccess: {effect: enable_peer, params: {peerDeviceId: role=device ordinal}}
  hipDeviceDisablePeerAccess: {effect: disable_peer, params: {peerDeviceId: role=device ordinal}}
aliases:
  hipGetDevicePropertiesR0000: hipGetDeviceProperties
  hipGetDevicePropertiesR0600: hipGetDeviceProperties
  hipChooseDeviceR0000: hipChooseDevice
  hipChooseDeviceR0600: hipChooseDevice
