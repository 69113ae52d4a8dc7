cagtp_library(experiments
  bench.cpp comparison.cpp dataset.cpp devices.cpp
  fetch.cpp modes.cpp parameters.cpp registry.cpp session.cpp
  dataset_files.cpp matrix_preview.cpp outputs.cpp scene_preview.cpp spectrum.cpp table_preview.cpp trial.cpp
  chain/chain.cpp
  dispatch/dispatch.cpp
  granularity/granularity.cpp granularity/sweeps.cpp
  probes/model.cpp probes/probe_instance.cpp probes/probes.cpp probes/tasks.cu
  round_trip/round_trip.cpp
  stencil/stencil.cpp)
target_link_libraries(cagtp_experiments
  PUBLIC cagtp::data cagtp::kernels cagtp::launches cagtp::pool
  PRIVATE fmt::fmt)
set_source_files_properties(devices.cpp PROPERTIES
  COMPILE_DEFINITIONS CAGTP_VERSION="${PROJECT_VERSION}")
add_subdirectory(kmeans)
add_subdirectory(spectral)
add_subdirectory(fpga)
add_subdirectory(dense)
add_subdirectory(gemm)
add_subdirectory(batched_gemm)
add_subdirectory(cholesky)
add_subdirectory(sparse)
add_subdirectory(mixed)
add_subdirectory(cg)
add_subdirectory(svm)
add_subdirectory(networks)
add_subdirectory(learning)
add_subdirectory(classify)
