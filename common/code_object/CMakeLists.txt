# The helpers are linked statically, since this goes into the preloaded libraries.
find_library(HRR_MSGPACK_LIBRARY NAMES libmsgpackc.a libmsgpack-c.a REQUIRED)
find_library(HRR_ZLIB_LIBRARY libz.a REQUIRED)
find_library(HRR_ZSTD_LIBRARY libzstd.a REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hrr_code_object STATIC ${sources})
target_link_libraries(hrr_code_object PUBLIC hrr_common
                      PRIVATE ${HRR_MSGPACK_LIBRARY} ${HRR_ZLIB_LIBRARY} ${HRR_ZSTD_LIBRARY})
