find_package(Eigen3 3.4 REQUIRED NO_MODULE)

cagtp_library(experiments
  bench.cpp comparison.cpp dataset.cpp dataset_files.cpp devices.cpp fetch.cpp matrix_input.cpp
  matrix_preview.cpp modes.cpp outputs.cpp parameters.cpp registry.cpp room.cpp scene_preview.cpp
  session.cpp spectrum.cpp sweep.cpp table_preview.cpp trial.cpp
  chain/chain.cpp
  dispatch/dispatch.cpp
  granularity/granularity.cpp granularity/sweeps.cpp
  probes/model.cpp probes/probe_instance.cpp probes/probes.cpp probes/tasks.cu
  round_trip/round_trip.cpp
  stencil/stencil.cpp)
target_link_libraries(cagtp_experiments
  PUBLIC cagtp::data cagtp::kernels cagtp::launches cagtp::pool
  PRIVATE Eigen3::Eigen fmt::fmt)
set_source_files_properties(devices.cpp PROPERTIES
  COMPILE_DEFINITIONS CAGTP_VERSION="${PROJECT_VERSION}")

if(CAGTP_HAS_CUDA)
  target_sources(cagtp_experiments PRIVATE cuda_library.cpp)
  target_link_libraries(cagtp_experiments PRIVATE ${CMAKE_DL_LIBS})
  set_source_files_properties(cuda_library.cpp PROPERTIES
    COMPILE_DEFINITIONS CAGTP_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  set_source_files_properties(room.cpp PROPERTIES COMPILE_DEFINITIONS CAGTP_HAS_CUDA)
endif()

add_subdirectory(dense)
add_subdirectory(gemm)
add_subdirectory(batched_gemm)
add_subdirectory(cholesky)
add_subdirectory(sparse)
add_subdirectory(mixed)
add_subdirectory(cg)
add_subdirectory(learning)
add_subdirectory(kmeans)
add_subdirectory(spectral)
add_subdirectory(svm)
add_subdirectory(networks)
add_subdirectory(fpga)
add_subdirectory(classify)
