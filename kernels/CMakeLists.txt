# What a task is: one header, which the pool library installs.
add_library(cagtp_task INTERFACE)
add_library(cagtp::task ALIAS cagtp_task)
set_target_properties(cagtp_task PROPERTIES EXPORT_NAME task)
target_include_directories(cagtp_task INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

if(CAGTP_PROGRAMS)
  cagtp_library(kernels
    learn/distance.cpp learn/eigen_block.cpp learn/kmeans.cpp learn/neighbours.cpp
    learn/svm_gram.cpp learn/svm_smo.cpp learn/svm_vote.cpp probe/probes.cpp)
  target_link_libraries(cagtp_kernels PUBLIC cagtp::task)
  # ISO mode would not fuse a multiply and an add.
  set_source_files_properties(learn/distance.cpp learn/eigen_block.cpp learn/neighbours.cpp
    PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
  # At -O2 GCC leaves loops of unknown length scalar.
  set_source_files_properties(learn/svm_smo.cpp learn/svm_vote.cpp PROPERTIES COMPILE_OPTIONS -O3)
  add_subdirectory(linalg/dense)
  add_subdirectory(linalg/sparse)
  add_subdirectory(scene)
endif()
