# Memory and events that processes share. A token's bytes are never stored, only their hash, by
# which replay pairs each import with its export.
effects:
  export:
    means: returns a `token` for the memory at `address`, or for an `event`
    needs: [out token, address|event]
  import:
    means: opens what another process's `token` stands for
    needs: [token, out address|event]
roles:
  token: {means: bytes that name memory or an event to other processes, types: [struct]}
types:
  hipIpcMemHandle_t: {reserved: omit}
  hipIpcEventHandle_t: {reserved: omit}
  hipMemPoolPtrExportData: {reserved: omit}
real:
  hipIpcGetMemHandle: {effect: export, params: {handle: out role=token, devPtr: address role=address}}
  hipIpcOpenMemHandle:
    effect: import
    params: {devPtr: out address role=address, handle: role=token}
  hipIpcCloseMemHandle: {effect: release, params: {devPtr: address role=address}}
  hipIpcGetEventHandle: {effect: export, params: {handle: out role=token, event: role=event}}
  hipIpcOpenEventHandle: {effect: import, params: {event: out role=event, handle: role=token}}
  hipMemPoolExportPointer:
    effect: export
    params: {export_data: out role=token, dev_ptr: address role=address}
  hipMemPoolImportPointer:
    effect: import
    params: {dev_ptr: out address role=address, export_data: in role=token}

  hipMemExportToShareableHandle: {params: {shareableHandle: out machine as=int*}}
  hipMemPoolExportToShareableHandle: {params: {shared_handle: out machine as=int*}}
  hipMemGetHandleForAddressRange: {traits: [machine_result], params: {handle: out machine as=int*}}
unreplayable:
  hipMemImportFromShareableHandle:
    reason: the memory comes through a file descriptor, from outside the process
    params: {handle: out, osHandle: opaque}
  hipMemPoolImportFromShareableHandle:
    reason: the pool comes through a file descriptor, from outside the process
    params: {mem_pool: out, shared_handle: opaque}
