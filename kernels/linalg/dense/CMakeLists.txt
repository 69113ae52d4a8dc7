target_sources(cagtp_kernels PRIVATE cholesky.cpp product.cpp)
# ISO mode would not fuse a multiply and an add.
set_source_files_properties(cholesky.cpp product.cpp TARGET_DIRECTORY cagtp_kernels
  PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
