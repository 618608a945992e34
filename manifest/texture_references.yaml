# Texture references: structs of the program's that the runtime knows by their address.
codecs:
  texture_reference: its address, which names it, and the fields that the program may have set
real:
  hipGetTextureReference: {params: {texref: out codec=texture_reference, symbol: codec=variable}}
  hipModuleGetTexRef:
    params: {texRef: out codec=texture_reference, hmod: role=module, name: role=name}
  hipBindTexture:
    traits: [exposes]
    params: {offset: out machine, tex: codec=texture_reference, devPtr: address}
  hipBindTexture2D:
    traits: [exposes]
    params: {offset: out machine, tex: codec=texture_reference, devPtr: address}
  hipBindTextureToArray: {params: {tex: codec=texture_reference}}
  hipBindTextureToMipmappedArray: {params: {tex: codec=texture_reference}}
  hipUnbindTexture: {params: {tex: codec=texture_reference}}
  hipGetTextureAlignmentOffset: {params: {offset: out machine, texref: codec=texture_reference}}

  hipTexRefSetAddress:
    traits: [exposes]
    params: {ByteOffset: out machine, texRef: codec=texture_reference}
  hipTexRefSetAddress2D:
    traits: [exposes]
    params: {texRef: codec=texture_reference}
  hipTexRefSetArray: {params: {tex: codec=texture_reference}}
  hipTexRefSetBorderColor: {params: {texRef: codec=texture_reference, pBorderColor: count=4}}
  hipTexRefSetMipmappedArray: {params: {texRef: codec=texture_reference}}
  hipTexRefSetAddressMode: {params: {texRef: codec=texture_reference}}
  hipTexRefSetFilterMode: {params: {texRef: codec=texture_reference}}
  hipTexRefSetFlags: {params: {texRef: codec=texture_reference}}
  hipTexRefSetFormat: {params: {texRef: codec=texture_reference}}
  hipTexRefSetMaxAnisotropy: {params: {texRef: codec=texture_reference}}
  hipTexRefSetMipmapFilterMode: {params: {texRef: codec=texture_reference}}
  hipTexRefSetMipmapLevelBias: {params: {texRef: codec=texture_reference}}
  hipTexRefSetMipmapLevelClamp: {params: {texRef: codec=texture_reference}}

  hipTexRefGetAddress: {params: {dev_ptr: out, texRef: codec=texture_reference}}
  hipTexRefGetAddressMode: {params: {pam: out, texRef: codec=texture_reference}}
  hipTexRefGetArray: {params: {pArray: out, texRef: codec=texture_reference}}
  hipTexRefGetMipMappedArray: {params: {pArray: out, texRef: codec=texture_reference}}
  hipTexRefGetBorderColor:
    params: {pBorderColor: out machine count=4, texRef: codec=texture_reference}
  hipTexRefGetFilterMode: {params: {pfm: out, texRef: codec=texture_reference}}
  hipTexRefGetFlags: {params: {pFlags: out, texRef: codec=texture_reference}}
  hipTexRefGetFormat: {params: {pFormat: out, pNumChannels: out, texRef: codec=texture_reference}}
  hipTexRefGetMaxAnisotropy: {params: {pmaxAnsio: out, texRef: codec=texture_reference}}
  hipTexRefGetMipmapFilterMode: {params: {pfm: out, texRef: codec=texture_reference}}
  hipTexRefGetMipmapLevelBias: {params: {pbias: out, texRef: codec=texture_reference}}
  hipTexRefGetMipmapLevelClamp:
    params: {pminMipmapLevelClamp: out, pmaxMipmapLevelClamp: out, texRef: codec=texture_reference}
