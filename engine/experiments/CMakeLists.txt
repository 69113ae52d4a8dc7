find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)

cagtp_sources(sources NEED_CUDA library_gpu.cu mixed/spmm.cpp fft/cufft.cpp)
# The manual's example is built in as it stands.
set(quadrature ${PROJECT_SOURCE_DIR}/docs/examples/quadrature.cu)
set_source_files_properties(${quadrature} PROPERTIES COMPILE_DEFINITIONS CAGTP_ENTRY=cagtp_quadrature
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/include/cagtp_service)
cagtp_library(experiments ${sources} ${quadrature})
target_link_libraries(cagtp_experiments PUBLIC cagtp::algorithms
  PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)

# Every value of a scene passes through these loops.
set_source_files_properties(classify/preprocessing.cpp classify/strip.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
