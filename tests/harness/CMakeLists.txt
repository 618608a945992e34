# The cache needs a library of the name that compiler_cache.py gives the real one. This stands in
# for it at link time only.
add_library(hrr_comgr_cache OBJECT compiler_cache.c)
add_library(real-comgr SHARED $<TARGET_OBJECTS:hrr_comgr_cache>)
add_library(comgr-cache MODULE $<TARGET_OBJECTS:hrr_comgr_cache>)
target_link_libraries(real-comgr PRIVATE hrr_common)
target_link_libraries(comgr-cache PRIVATE -Wl,--no-as-needed real-comgr hrr_common)
target_link_options(comgr-cache PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/compiler_cache.map")
set_target_properties(comgr-cache PROPERTIES SKIP_BUILD_RPATH ON)
