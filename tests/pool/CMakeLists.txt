add_library(test_tasks STATIC tasks.cu)
cagtp_configure(test_tasks)
target_link_libraries(test_tasks PUBLIC cagtp::launches)

cagtp_test(pool SOURCES following_test.cpp kept_test.cpp lanes_test.cpp lockstep_test.cpp
                   options_test.cpp random_graph_test.cpp recorder_test.cpp spawn_test.cpp
                   submit_test.cpp
           LIBRARIES test_tasks)
if(CAGTP_HAS_CUDA)
  set_source_files_properties(neighbours.cu PROPERTIES COMPILE_OPTIONS --default-stream=per-thread)
  cagtp_test(gpu SOURCES gpu_test.cpp neighbours.cu ordering_test.cpp LIBRARIES test_tasks CUDA::cublas)
endif()
