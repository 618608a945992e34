# OpenGL, and memory and semaphores of other APIs. What they share lies outside the process.
handles:
  graphics_resource:
    types: [hipGraphicsResource_t]
    untranslatable: it stands for an OpenGL object
  external_memory:
    types: [hipExternalMemory_t]
    untranslatable: it stands for memory of another API
  external_semaphore:
    types: [hipExternalSemaphore_t]
    untranslatable: it stands for a semaphore of another API
types:
  hipExternalMemoryHandleDesc: {handle: omit, reserved: omit}
  hipExternalMemoryBufferDesc: {reserved: omit}
  hipExternalSemaphoreHandleDesc: {handle: omit, reserved: omit}
  hipExternalSemaphoreSignalParams: {params.nvSciSync: omit, params.reserved: omit, reserved: omit}
  hipExternalSemaphoreWaitParams: {params.nvSciSync: omit, params.reserved: omit, reserved: omit}
  hipExternalSemaphoreSignalNodeParams: {extSemArray: count=numExtSems, paramsArray: count=numExtSems}
  hipExternalSemaphoreWaitNodeParams: {extSemArray: count=numExtSems, paramsArray: count=numExtSems}
unreplayable:
  hipGLGetDevices:
    reason: it needs the recorded program's OpenGL context
    params: {pHipDeviceCount: out, pHipDevices: out omit count=hipDeviceCount}
  hipGraphicsGLRegisterBuffer:
    reason: it needs the recorded program's OpenGL context
    params: {resource: out}
  hipGraphicsGLRegisterImage:
    reason: it needs the recorded program's OpenGL context
    params: {resource: out}
  hipGraphicsMapResources:
    reason: it needs the recorded program's OpenGL context
    params: {resources: count=count}
  hipGraphicsUnmapResources:
    reason: it needs the recorded program's OpenGL context
    params: {resources: count=count}
  hipGraphicsResourceGetMappedPointer:
    reason: it needs the recorded program's OpenGL context
    params: {devPtr: out address, size: out}
  hipGraphicsSubResourceGetMappedArray:
    reason: it needs the recorded program's OpenGL context
    params: {array: out}
  hipGraphicsUnregisterResource:
    reason: it needs the recorded program's OpenGL context

  hipImportExternalMemory:
    reason: the memory belongs to another API
    params: {extMem_out: out}
  hipExternalMemoryGetMappedBuffer:
    reason: the memory belongs to another API
    params: {devPtr: out address}
  hipExternalMemoryGetMappedMipmappedArray:
    reason: the memory belongs to another API
    params: {mipmap: out}
  hipDestroyExternalMemory:
    reason: the memory belongs to another API

  hipImportExternalSemaphore:
    reason: the semaphore belongs to another API
    params: {extSem_out: out}
  hipDestroyExternalSemaphore:
    reason: the semaphore belongs to another API
  hipSignalExternalSemaphoresAsync:
    reason: the semaphore belongs to another API
    params: {extSemArray: count=numExtSems, paramsArray: count=numExtSems}
  hipGraphAddExternalSemaphoresSignalNode:
    reason: the semaphore belongs to another API
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, nodeParams: role=settings,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphExternalSemaphoresSignalNodeGetParams:
    reason: the semaphore belongs to another API
    params: {params_out: out omit}
  hipGraphExternalSemaphoresSignalNodeSetParams:
    reason: the semaphore belongs to another API
  hipGraphExecExternalSemaphoresSignalNodeSetParams:
    reason: the semaphore belongs to another API
  hipWaitExternalSemaphoresAsync:
    reason: the semaphore belongs to another API
    params: {extSemArray: count=numExtSems, paramsArray: count=numExtSems}
  hipGraphAddExternalSemaphoresWaitNode:
    reason: the semaphore belongs to another API
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, nodeParams: role=settings,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphExternalSemaphoresWaitNodeGetParams:
    reason: the semaphore belongs to another API
    params: {params_out: out omit}
  hipGraphExternalSemaphoresWaitNodeSetParams:
    reason: the semaphore belongs to another API
  hipGraphExecExternalSemaphoresWaitNodeSetParams:
    reason: the semaphore belongs to another API
