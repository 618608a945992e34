target_link_libraries(fuzz-archive PRIVATE hrr_archive_tool ${HRR_ZSTD_LIBRARY})
