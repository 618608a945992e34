# Code that the program loads itself: modules, libraries and the linker.
handles:
  module: {types: [hipModule_t]}
  library: {types: [hipLibrary_t]}
  # The runtime accepts a hipKernel_t wherever it takes a hipFunction_t.
  function: {types: [hipFunction_t, hipKernel_t]}
  link: {types: [hipLinkState_t]}
effects:
  load_module:
    means: loads code, and returns a module or library
    needs: [out module]
  unload_module:
    means: unloads it, with its kernels and globals
    needs: [releases module]
  find_kernel:
    means: returns the handle of a kernel, or of several
    needs: [out kernel]
    takes: [module, name]
  find_global:
    means: returns the address and size of a module's global
    needs: [out address, name|symbol]
    takes: [module, out size]
codecs:
  image: a code object or bundle in memory, which comes with no length
  image_file: the path of one
  link_input: bytes for the linker, whose size is a sibling
  link_file: the path of such bytes
  jit_values: values of compiler options, numbers or buffers as each option says
roles:
  module: {means: the module or library, types: [module, library]}
  name: {means: the name of a kernel or global, types: [text]}
real:
  hipModuleLoad:
    effect: load_module
    params: {module: out role=module, fname: codec=image_file}
  hipModuleLoadData:
    effect: load_module
    params: {module: out role=module, image: codec=image}
  hipModuleLoadFatBinary:
    effect: load_module
    params: {module: out role=module, fatbin: codec=image}
  hipModuleLoadDataEx:
    effect: load_module
    params:
      {module: out role=module, image: codec=image, options: count=numOptions,
       optionValues: codec=jit_values}
  hipModuleUnload: {effect: unload_module, params: {module: releases role=module}}
  hipModuleGetFunction:
    effect: find_kernel
    params: {function: out role=kernel, module: role=module, kname: role=name}
  hipModuleGetFunctionCount: {params: {count: out}}
  hipModuleGetGlobal:
    effect: find_global
    params: {dptr: out role=address, bytes: out role=size, hmod: role=module, name: role=name}
  hipGetFuncBySymbol:
    effect: find_kernel
    params: {functionPtr: out role=kernel, symbolPtr: codec=kernel}

  hipLibraryLoadData:
    effect: load_module
    params:
      {library: out role=module, code: codec=image,
       jitOptions: count=numJitOptions, jitOptionsValues: codec=jit_values,
       libraryOptions: count=numLibraryOptions, libraryOptionValues: opaque count=numLibraryOptions}
  hipLibraryLoadFromFile:
    effect: load_module
    params:
      {library: out role=module, fileName: codec=image_file,
       jitOptions: count=numJitOptions, jitOptionsValues: codec=jit_values,
       libraryOptions: count=numLibraryOptions, libraryOptionValues: opaque count=numLibraryOptions}
  hipLibraryUnload: {effect: unload_module, params: {library: releases role=module}}
  hipLibraryGetKernel:
    effect: find_kernel
    params: {pKernel: out role=kernel, library: role=module, name: role=name}
  hipLibraryEnumerateKernels:
    effect: find_kernel
    params: {kernels: out count=numKernels role=kernel, library: role=module}
  hipLibraryGetGlobal:
    effect: find_global
    params:
      {dptr: out address role=address, bytes: out role=size, library: role=module, name: role=name}
  hipLibraryGetManaged:
    effect: find_global
    traits: [managed]
    params:
      {dptr: out address role=address, bytes: out role=size, library: role=module, name: role=name}
  hipLibraryGetKernelCount: {params: {count: out}}
  hipKernelGetLibrary: {params: {library: out}}
  hipKernelGetName: {params: {name: out}}
  # It returns the very handle that it was given.
  hipKernelGetFunction: {effect: none, params: {pFunc: out}}
  hipKernelGetParamInfo: {effect: none, params: {paramOffset: out, paramSize: out}}
  hipKernelGetAttribute: {params: {dev: ordinal, pi: out machine}}
  hipKernelSetAttribute: {params: {dev: ordinal}}

  hipLinkCreate:
    params: {options: count=numOptions kept, optionValues: codec=jit_values kept, stateOut: out}
  hipLinkAddData:
    params: {data: codec=link_input, options: count=numOptions, optionValues: codec=jit_values}
  hipLinkAddFile:
    params: {path: codec=link_file, options: count=numOptions, optionValues: codec=jit_values}
  # The linked image is recorded when the program loads it.
  hipLinkComplete: {params: {hipBinOut: out opaque, sizeOut: out machine}}
  hipLinkDestroy: {params: {state: releases}}
