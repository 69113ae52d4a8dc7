cagtp_sources(sources)
cagtp_library(kernels ${sources})

# ISO mode would not fuse a multiply and an add.
set_source_files_properties(
  learn/distance.cpp learn/eigen_block.cpp learn/neighbours.cpp
  linalg/dense/cholesky.cpp linalg/dense/product.cpp
  PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
# At -O2 GCC leaves loops of unknown length scalar.
set_source_files_properties(learn/svm_smo.cpp learn/svm_vote.cpp PROPERTIES COMPILE_OPTIONS -O3)
# These also let it vectorise loops with a root or a choice.
list(FILTER sources INCLUDE REGEX ^scene/)
set_source_files_properties(${sources} PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-math-errno;-fno-trapping-math")
