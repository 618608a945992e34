# Looking functions up by name. Capture hands back its shims, so that their calls are recorded too.
real:
  hipGetProcAddress:
    capture: entry_point
    traits: [local, machine_result]
    params: {pfn: out opaque, symbolStatus: out machine}
  hipGetDriverEntryPoint:
    capture: entry_point
    traits: [local, machine_result]
    params: {funcPtr: out opaque, driverStatus: out machine}
per_thread:
  hipGetDriverEntryPoint_spt: hipGetDriverEntryPoint
  hipGetProcAddress_spt: hipGetProcAddress
