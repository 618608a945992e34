find_library(HRR_JANSSON_LIBRARY libjansson.a REQUIRED)
find_library(HRR_DW_LIBRARY libdw.a REQUIRED)
find_library(HRR_ELF_LIBRARY libelf.a REQUIRED)

# What the supervisor and its workers share.
add_library(hrr_playback STATIC history.c options.c position.c ranks.c report.c
                                report_store.c shared_memory.c view_request.c)
target_link_libraries(hrr_playback PUBLIC hrr_model hrr_code_object hrr_demangle
                                          ${CMAKE_DL_LIBS})

file(GLOB supervisor CONFIGURE_DEPENDS supervisor/*.c)
hrr_command(hrr-replay ${supervisor})
target_link_libraries(hrr-replay PRIVATE hrr_playback hrr_model ${HRR_JANSSON_LIBRARY})

file(GLOB_RECURSE worker CONFIGURE_DEPENDS engine/*.c tools/*.c)
add_executable(hrr-replay-worker worker.c ${worker} ${PROJECT_SOURCE_DIR}/generated/hrr_playback.c)
target_link_libraries(hrr-replay-worker PRIVATE hrr_playback hrr_archive_writer hrr_model m
                                                ${HRR_DW_LIBRARY} ${HRR_ELF_LIBRARY} ${HRR_ZLIB_LIBRARY})
# The runtime must find what placement interposes.
target_link_options(hrr-replay-worker PRIVATE LINKER:--export-dynamic-symbol=hsa_*)
hrr_private(hrr-replay-worker)
