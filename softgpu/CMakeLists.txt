add_subdirectory(isa)

# The driver's header wants <drm/drm.h>, which Debian keeps under another name. And the sysroot of
# a portable build has kernel headers of its own, which are too old.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers}/linux)
find_path(HRR_LIBDRM_HEADERS amdgpu.h PATH_SUFFIXES libdrm REQUIRED)
find_path(HRR_KFD_HEADERS kfd_sysfs.h PATH_SUFFIXES linux REQUIRED)
file(CREATE_LINK ${HRR_LIBDRM_HEADERS} ${headers}/drm SYMBOLIC)
foreach(name kfd_ioctl.h kfd_sysfs.h)
  file(CREATE_LINK ${HRR_KFD_HEADERS}/${name} ${headers}/linux/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c check/*.c driver/*.c engine/*.c memory/*.c preload/*.c)
add_library(hrr_softgpu SHARED ${sources})
target_include_directories(hrr_softgpu SYSTEM PRIVATE ${headers})
target_link_libraries(hrr_softgpu PRIVATE hrr_isa hrr_code_object ${CMAKE_DL_LIBS})
set_target_properties(hrr_softgpu PROPERTIES OUTPUT_NAME hrr-softgpu)
hrr_preloaded(hrr_softgpu exports.map)

hrr_command(hrr-softgpu command/main.c config.c isa/processor.c)
add_dependencies(hrr-softgpu hrr_softgpu)
