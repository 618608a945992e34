# Calls that hand the runtime a function of the program's, which no archive can hold.
effects:
  call_host:
    means: the stream runs a function of the program's, and waits for it
    needs: [stream]
handles:
  user_object: {types: [hipUserObject_t]}
types:
  hipHostNodeParams: {userData: opaque}
unreplayable:
  hipLaunchHostFunc:
    reason: it runs a function of the recorded program
    effect: call_host
    params: {stream: role=stream, userData: opaque}
  hipStreamAddCallback:
    reason: it runs a function of the recorded program
    effect: call_host
    params: {stream: role=stream, userData: opaque}
  hipGraphAddHostNode:
    reason: the node runs a function of the recorded program
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, pNodeParams: role=settings,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphHostNodeSetParams:
    reason: the node runs a function of the recorded program
    effect: set_node
    params: {node: role=node, pNodeParams: role=settings}
  hipGraphExecHostNodeSetParams:
    reason: the node runs a function of the recorded program
    effect: set_node
    params: {hGraphExec: role=exec, node: role=node, pNodeParams: role=settings}
  hipUserObjectCreate:
    reason: its destructor is a function of the recorded program
    params: {object_out: out, ptr: opaque}
real:
  hipGraphHostNodeGetParams: {params: {pNodeParams: out machine}}
  hipUserObjectRetain: {}
  hipUserObjectRelease: {}
  hipGraphRetainUserObject: {}
  hipGraphReleaseUserObject: {}
per_thread:
  hipLaunchHostFunc_spt: hipLaunchHostFunc
  hipStreamAddCallback_spt: hipStreamAddCallback
