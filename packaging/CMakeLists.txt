# What an installation holds beside the commands, and the packages that are made of it.
include(CMakePackageConfigHelpers)

# The reader, for other people's programs.
add_library(hrr_archive_shared SHARED $<TARGET_OBJECTS:hrr_archive>)
target_link_libraries(hrr_archive_shared PRIVATE hrr_archive_format ${HRR_ZSTD_LIBRARY})
target_link_options(hrr_archive_shared PRIVATE LINKER:--exclude-libs,ALL
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hrr_archive.map")
set_target_properties(hrr_archive_shared PROPERTIES OUTPUT_NAME hrr_archive EXPORT_NAME archive
                      SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/hrr_archive.map)
install(TARGETS hrr_archive_shared EXPORT hrr LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/hrr DESTINATION include)

install(EXPORT hrr NAMESPACE hrr:: FILE hrr-config.cmake DESTINATION lib/cmake/hrr)
write_basic_package_version_file(hrr-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hrr-config-version.cmake DESTINATION lib/cmake/hrr)
configure_file(hrr_archive.pc.in hrr_archive.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hrr_archive.pc DESTINATION lib/pkgconfig)

# Manual pages and completion come from each command's --help, so they cannot drift from it.
set(commands hrr-archive hrr-record hrr-replay hrr-softgpu)
if(TARGET hrrgen)
  list(APPEND commands hrrgen)
endif()
foreach(command IN LISTS commands)
  add_custom_command(OUTPUT ${command}.1 DEPENDS ${command} man-page man-page.awk VERBATIM
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-page $<TARGET_FILE:${command}>
                             ${command}.1 ${commands})
  list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/${command}.1)
  install(FILES completion.bash RENAME ${command} DESTINATION share/bash-completion/completions)
endforeach()
add_custom_target(man-pages ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION share/man/man1)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/hrr)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION share/doc/hrr)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/hrr)

# The notices of the libraries that are linked in, where the system keeps them as Debian does.
foreach(library libdw libiberty libjansson libmsgpack libxxhash libzstd zlib1g)
  if(EXISTS /usr/share/doc/${library}-dev/copyright)
    file(REAL_PATH /usr/share/doc/${library}-dev/copyright notice)
    install(FILES ${notice} RENAME ${library} DESTINATION share/doc/hrr/notices)
  endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hrr project")
set(CPACK_PACKAGE_DESCRIPTION
    "Records what a program asks of HIP, and replays and checks it without the\nprogram, on a GPU or on a software GPU.")
set(CPACK_PACKAGE_FILE_NAME hrr-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# It is loaded at run time, and hrr-archive does not need it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libamdhip64-5 | libamdhip64-6 | libamdhip64-7 | hip-runtime-amd")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
