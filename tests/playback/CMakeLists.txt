add_executable(scripted-worker scripted_worker.c)
target_link_libraries(scripted-worker PRIVATE hrr_playback)
