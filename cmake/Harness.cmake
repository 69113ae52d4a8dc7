# Writes harness.txt, which tells `cagtp run FILE.cu` what to build against: one `KIND PATH` per line.
# The build's own lies beside cagtp, and the installed one, with relative paths, in lib/cagtp.
set(destination ${CMAKE_INSTALL_LIBDIR}/cagtp)
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/cagtp ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(built "")
set(installed "include ${headers}\n")
foreach(target cagtp_service cagtp_launches cagtp_pool)
  string(APPEND built "include ${PROJECT_BINARY_DIR}/include/${target}\n")
endforeach()
foreach(target IN LISTS CAGTP_EXPERIMENT_TARGETS CAGTP_LIBRARY_TARGETS)
  string(APPEND built "archive $<TARGET_FILE:${target}>\n")
  string(APPEND installed "archive ../$<TARGET_FILE_NAME:${target}>\n")
endforeach()

if(CAGTP_HAS_CUDA)
  # The archives call the CUDA runtime, so a machine without the toolkit needs it to link them.
  get_target_property(runtime CUDA::cudart_static IMPORTED_LOCATION)
  file(REAL_PATH ${runtime} runtime)
  string(APPEND built "runtime ${runtime}\n")
  string(APPEND installed "runtime libcudart_static.a\n")
  if(CAGTP_INSTALL)
    install(FILES ${runtime} DESTINATION ${destination} RENAME libcudart_static.a)
  endif()
  target_compile_definitions(cagtp PRIVATE CAGTP_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR}
                                           CAGTP_CUDA_MINOR=${CUDAToolkit_VERSION_MINOR})
endif()

file(GENERATE OUTPUT $<TARGET_FILE_DIR:cagtp>/harness.txt CONTENT "${built}")
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/installed/harness.txt CONTENT "${installed}")
if(CAGTP_INSTALL)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/harness.txt DESTINATION ${destination})
endif()
