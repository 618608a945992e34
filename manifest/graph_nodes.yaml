# The nodes and edges of graphs. Nodes that copy, fill or allocate are in graph_memory.yaml.
effects:
  add_node:
    means: adds a node; its `settings`, `child` or `event` say of what kind
    needs: [out node, graph, dependencies]
    takes: [settings, child, event]
  set_node:
    means: replaces a node's settings, in its graph or, with `exec`, in an executable one
    needs: [node]
    takes: [exec, settings, child, event]
  set_node_attribute: changes how a kernel node is launched
  enable_node:
    means: switches a node of an executable graph on or off, by `flags`
    needs: [exec, node, flags]
  destroy_node:
    means: removes a node and its edges
    needs: [releases node]
  add_edges:
    means: makes each of `dependents` follow the node at its place in `dependencies`
    needs: [graph, dependencies, dependents]
  remove_edges:
    means: undoes that
    needs: [graph, dependencies, dependents]
  list_nodes:
    means: returns a graph's nodes
    needs: [graph, out node]
  find_clone:
    means: returns the copy of `original` in a cloned graph
    needs: [out node, original, graph]
  find_child:
    means: returns the graph that a node holds
    needs: [node, out child]
roles:
  node: {means: the node that the call makes or changes, types: [node]}
  dependencies: {means: the nodes that must finish first, types: [node, capture_dependencies]}
  dependents: {means: the nodes that wait, types: [node]}
  settings: {means: a struct that says what the node does, types: [struct]}
  child: {means: the graph that a node holds, types: [graph]}
traits:
  waits:
    means: its event node waits for the event, where others record it
    needs: [event]
types:
  hipKernelNodeParams:
    {func: codec=kernel, kernelParams: codec=kernel_arguments, extra: codec=kernel_extra,
     gridDim: role=grid, blockDim: role=block, sharedMemBytes: role=shared_bytes}
  hipGraphNodeParams:
    reserved0: omit
    reserved2: omit
    union: tag=type
    union.reserved1: omit when=hipGraphNodeTypeEmpty
    union.kernel: when=hipGraphNodeTypeKernel
    union.memcpy: when=hipGraphNodeTypeMemcpy
    union.memset: when=hipGraphNodeTypeMemset
    union.host: when=hipGraphNodeTypeHost
    union.graph: when=hipGraphNodeTypeGraph
    union.eventWait: when=hipGraphNodeTypeWaitEvent
    union.eventRecord: when=hipGraphNodeTypeEventRecord
    union.extSemSignal: when=hipGraphNodeTypeExtSemaphoreSignal
    union.extSemWait: when=hipGraphNodeTypeExtSemaphoreWait
    union.alloc: when=hipGraphNodeTypeMemAlloc
    union.free: when=hipGraphNodeTypeMemFree
  hipMemcpyNodeParams: {reserved: omit}
  hipMemFreeNodeParams: {dptr: address}
real:
  hipGraphAddNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, nodeParams: inout role=settings,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphNodeSetParams: {effect: set_node, params: {node: role=node, nodeParams: in role=settings}}
  hipGraphExecNodeSetParams:
    effect: set_node
    params: {graphExec: role=exec, node: role=node, nodeParams: in role=settings}
  hipGraphAddEmptyNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphDestroyNode: {effect: destroy_node, params: {node: releases role=node}}
  hipGraphNodeGetType: {params: {pType: out}}
  hipGraphNodeGetEnabled: {params: {isEnabled: out}}
  hipGraphNodeSetEnabled:
    effect: enable_node
    params: {hGraphExec: role=exec, hNode: role=node, isEnabled: role=flags}
  hipGraphNodeFindInClone:
    effect: find_clone
    params: {pNode: out role=node, originalNode: role=original, clonedGraph: role=graph}

  hipGraphAddKernelNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, pNodeParams: role=settings,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphKernelNodeGetParams: {params: {pNodeParams: out machine}}
  hipGraphKernelNodeSetParams:
    effect: set_node
    params: {node: role=node, pNodeParams: role=settings}
  hipGraphExecKernelNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, node: role=node, pNodeParams: role=settings}
  hipGraphKernelNodeGetAttribute: {params: {value: out tag=attr}}
  hipGraphKernelNodeSetAttribute:
    effect: set_node_attribute
    params: {value: in tag=attr}
  hipGraphKernelNodeCopyAttributes: {}

  hipGraphAddChildGraphNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, childGraph: role=child,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphChildGraphNodeGetGraph:
    effect: find_child
    params: {node: role=node, pGraph: out role=child}
  hipGraphExecChildGraphNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, node: role=node, childGraph: role=child}

  hipGraphAddEventRecordNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph, event: role=event,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphEventRecordNodeGetEvent: {params: {event_out: out}}
  hipGraphEventRecordNodeSetEvent: {effect: set_node, params: {node: role=node, event: role=event}}
  hipGraphExecEventRecordNodeSetEvent:
    effect: set_node
    params: {hGraphExec: role=exec, hNode: role=node, event: role=event}
  hipGraphAddEventWaitNode:
    effect: add_node
    traits: [waits]
    params:
      {pGraphNode: out role=node, graph: role=graph, event: role=event,
       pDependencies: count=numDependencies role=dependencies}
  hipGraphEventWaitNodeGetEvent: {params: {event_out: out}}
  hipGraphEventWaitNodeSetEvent:
    effect: set_node
    traits: [waits]
    params: {node: role=node, event: role=event}
  hipGraphExecEventWaitNodeSetEvent:
    effect: set_node
    traits: [waits]
    params: {hGraphExec: role=exec, hNode: role=node, event: role=event}

  hipGraphAddDependencies:
    effect: add_edges
    params:
      {graph: role=graph, from: count=numDependencies role=dependencies,
       to: count=numDependencies role=dependents}
  hipGraphRemoveDependencies:
    effect: remove_edges
    params:
      {graph: role=graph, from: count=numDependencies role=dependencies,
       to: count=numDependencies role=dependents}
  hipGraphGetNodes:
    effect: list_nodes
    params: {graph: role=graph, nodes: out count=numNodes role=node, numNodes: inout}
  hipGraphGetRootNodes: {params: {pRootNodes: out count=pNumRootNodes, pNumRootNodes: inout}}
  hipGraphGetEdges: {params: {from: out count=numEdges, to: out count=numEdges, numEdges: inout}}
  hipGraphNodeGetDependencies:
    params: {pDependencies: out count=pNumDependencies, pNumDependencies: inout}
  hipGraphNodeGetDependentNodes:
    params: {pDependentNodes: out count=pNumDependentNodes, pNumDependentNodes: inout}
