# Graph nodes that copy, fill, allocate, free, or write and wait for values.
traits:
  copies:
    means: its node is a copy, which its own parameters describe
    needs: [to, from, width]
    takes: [offset, kind]
  frees:
    means: its node ends the allocation at `address`
    needs: [address]
types:
  hipMemAllocNodeParams:
    {accessDescs: count=accessDescCount kept, bytesize: role=size, dptr: address role=address}
  hipBatchMemOpNodeParams: {paramArray: count=count kept}
real:
  hipGraphAddMemcpyNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, pCopyParams: role=settings}
  hipGraphMemcpyNodeSetParams:
    effect: set_node
    params: {node: role=node, pNodeParams: role=settings}
  hipGraphExecMemcpyNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, node: role=node, pNodeParams: in role=settings}
  hipGraphMemcpyNodeGetParams: {params: {pNodeParams: out machine}}
  hipGraphAddMemcpyNode1D:
    effect: add_node
    traits: [copies]
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, dst: address role=to,
       src: address role=from, count: role=width, kind: role=kind}
  hipGraphMemcpyNodeSetParams1D:
    effect: set_node
    traits: [copies]
    params:
      {node: role=node, dst: address role=to, src: address role=from, count: role=width,
       kind: role=kind}
  hipGraphExecMemcpyNodeSetParams1D:
    effect: set_node
    traits: [copies]
    params:
      {hGraphExec: role=exec, node: role=node, dst: address role=to, src: address role=from,
       count: role=width, kind: role=kind}
  hipGraphAddMemcpyNodeToSymbol:
    effect: add_node
    traits: [copies]
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, symbol: codec=variable role=to,
       src: address role=from, count: role=width, offset: role=offset, kind: role=kind}
  hipGraphMemcpyNodeSetParamsToSymbol:
    effect: set_node
    traits: [copies]
    params:
      {node: role=node, symbol: codec=variable role=to, src: address role=from, count: role=width,
       offset: role=offset, kind: role=kind}
  hipGraphExecMemcpyNodeSetParamsToSymbol:
    effect: set_node
    traits: [copies]
    params:
      {hGraphExec: role=exec, node: role=node, symbol: codec=variable role=to,
       src: address role=from, count: role=width, offset: role=offset, kind: role=kind}
  hipGraphAddMemcpyNodeFromSymbol:
    effect: add_node
    traits: [copies]
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, dst: address role=to,
       symbol: codec=variable role=from, count: role=width, offset: role=offset, kind: role=kind}
  hipGraphMemcpyNodeSetParamsFromSymbol:
    effect: set_node
    traits: [copies]
    params:
      {node: role=node, dst: address role=to, symbol: codec=variable role=from, count: role=width,
       offset: role=offset, kind: role=kind}
  hipGraphExecMemcpyNodeSetParamsFromSymbol:
    effect: set_node
    traits: [copies]
    params:
      {hGraphExec: role=exec, node: role=node, dst: address role=to,
       symbol: codec=variable role=from, count: role=width, offset: role=offset, kind: role=kind}
  hipDrvGraphAddMemcpyNode:
    effect: add_node
    params:
      {phGraphNode: out role=node, hGraph: role=graph,
       dependencies: count=numDependencies role=dependencies, copyParams: role=settings}
  hipDrvGraphMemcpyNodeSetParams:
    effect: set_node
    params: {hNode: role=node, nodeParams: role=settings}
  hipDrvGraphExecMemcpyNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, hNode: role=node, copyParams: role=settings}
  hipDrvGraphMemcpyNodeGetParams: {params: {nodeParams: out machine}}

  hipGraphAddMemsetNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, pMemsetParams: role=settings}
  hipGraphMemsetNodeSetParams:
    effect: set_node
    params: {node: role=node, pNodeParams: role=settings}
  hipGraphExecMemsetNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, node: role=node, pNodeParams: role=settings}
  hipGraphMemsetNodeGetParams: {params: {pNodeParams: out}}
  hipDrvGraphAddMemsetNode:
    effect: add_node
    params:
      {phGraphNode: out role=node, hGraph: role=graph,
       dependencies: count=numDependencies role=dependencies, memsetParams: role=settings}
  hipDrvGraphExecMemsetNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, hNode: role=node, memsetParams: role=settings}

  hipGraphAddMemAllocNode:
    effect: add_node
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, pNodeParams: inout role=settings}
  hipGraphMemAllocNodeGetParams: {params: {pNodeParams: out machine}}
  hipGraphAddMemFreeNode:
    effect: add_node
    traits: [frees]
    params:
      {pGraphNode: out role=node, graph: role=graph,
       pDependencies: count=numDependencies role=dependencies, dev_ptr: address role=address}
  hipDrvGraphAddMemFreeNode:
    effect: add_node
    traits: [frees]
    params:
      {phGraphNode: out role=node, hGraph: role=graph,
       dependencies: count=numDependencies role=dependencies, dptr: role=address}
  hipGraphMemFreeNodeGetParams: {params: {dev_ptr: out address as=void**}}

  hipGraphAddBatchMemOpNode:
    effect: add_node
    params:
      {phGraphNode: out role=node, hGraph: role=graph,
       dependencies: count=numDependencies role=dependencies, nodeParams: role=settings}
  hipGraphBatchMemOpNodeSetParams:
    effect: set_node
    params: {hNode: role=node, nodeParams: in role=settings}
  hipGraphExecBatchMemOpNodeSetParams:
    effect: set_node
    params: {hGraphExec: role=exec, hNode: role=node, nodeParams: role=settings}
  hipGraphBatchMemOpNodeGetParams: {params: {nodeParams_out: out machine}}
