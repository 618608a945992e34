# What compiled programs call from their constructors. Only the compiler's dispatch table declares
# these, and only from 6.4.3 on. Replay registers again the fat binaries that were used.
codecs:
  variable: the host's shadow of a device variable, recorded as the variable that it stands for
manual:
  __hipRegisterFatBinary:
    declare: {returns: void **, params: {data: const void *}}
    capture: register_fat_binary
    replay: registration
    returns: as=void* opaque
    params: {data: opaque}
  __hipUnregisterFatBinary:
    declare: {returns: void, params: {modules: void **}}
    capture: unregister_fat_binary
    replay: registration
    params: {modules: as=void* opaque}
  __hipRegisterFunction:
    declare:
      returns: void
      params:
        {modules: void **, hostFunction: const void *, deviceFunction: char *,
         deviceName: const char *, threadLimit: unsigned int, tid: void *, bid: void *,
         blockDim: void *, gridDim: void *, wSize: int *}
    capture: register_function
    replay: registration
    params:
      {modules: as=void* opaque, hostFunction: opaque, deviceFunction: opaque, deviceName: opaque,
       tid: opaque, bid: opaque, blockDim: opaque, gridDim: opaque, wSize: opaque}
  __hipRegisterVar:
    declare:
      returns: void
      params:
        {modules: void **, var: void *, hostVar: char *, deviceVar: char *, ext: int, size: size_t,
         constant: int, global: int}
    capture: register_variable
    replay: registration
    params: {modules: as=void* opaque, var: opaque, hostVar: opaque, deviceVar: opaque}
  __hipRegisterManagedVar:
    declare:
      returns: void
      params:
        {hipModule: void *, pointer: void **, init_value: void *, name: const char *, size: size_t,
         align: unsigned int}
    capture: register_managed_variable
    replay: registration
    params: {hipModule: opaque, pointer: as=void* opaque, init_value: opaque, name: opaque}
  __hipRegisterSurface:
    declare:
      returns: void
      params: {modules: void **, var: void *, hostVar: char *, deviceVar: char *, type: int, ext: int}
    capture: register_surface
    replay: registration
    params: {modules: as=void* opaque, var: opaque, hostVar: opaque, deviceVar: opaque}
  __hipRegisterTexture:
    declare:
      returns: void
      params:
        {modules: void **, var: void *, hostVar: char *, deviceVar: char *, type: int, norm: int,
         ext: int}
    capture: register_texture
    replay: registration
    params: {modules: as=void* opaque, var: opaque, hostVar: opaque, deviceVar: opaque}
