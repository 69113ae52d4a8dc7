find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)

cagtp_sources(sources NEED_CUDA library_gpu.cu mixed/spmm.cpp)
cagtp_library(experiments ${sources})
target_link_libraries(cagtp_experiments PUBLIC cagtp::algorithms
  PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)

# Every value of a scene passes through these loops.
set_source_files_properties(classify/preprocessing.cpp classify/strip.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
