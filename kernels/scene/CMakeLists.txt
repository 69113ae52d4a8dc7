set(sources cube_cnn.cpp gathered_product.cpp residual.cpp training.cpp)
target_sources(cagtp_kernels PRIVATE ${sources})
# These let the compiler fuse a multiply and an add, and vectorise loops with a root or a choice.
set_source_files_properties(${sources} TARGET_DIRECTORY cagtp_kernels PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-math-errno;-fno-trapping-math")
