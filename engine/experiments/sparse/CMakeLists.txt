find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_sources(cagtp_experiments PRIVATE matrices.cpp room.cpp sweep.cpp)
target_link_libraries(cagtp_experiments PRIVATE Eigen3::Eigen)

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_experiments PRIVATE cuda_libraries.cpp)
  target_link_libraries(cagtp_experiments PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(cuda_libraries.cpp TARGET_DIRECTORY cagtp_experiments
    PROPERTIES COMPILE_DEFINITIONS CAGTP_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  set_source_files_properties(room.cpp TARGET_DIRECTORY cagtp_experiments
    PROPERTIES COMPILE_DEFINITIONS CAGTP_HAS_CUDA)
endif()
