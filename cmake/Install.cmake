# The component `library` is the package that find_package(cagtp) reads. It needs only the target
# cagtp_launches to have been built. The component `experiment` adds cagtp::experiment to it, and
# `programs` holds cagtp and cagtp-studio.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cagtp)

install(TARGETS ${CAGTP_LIBRARY_TARGETS} cagtp_marks EXPORT cagtp-targets ARCHIVE COMPONENT library)
install(EXPORT cagtp-targets NAMESPACE cagtp:: DESTINATION ${package_folder} COMPONENT library)

if(CAGTP_EXPERIMENT_TARGETS)
  install(TARGETS ${CAGTP_EXPERIMENT_TARGETS}
          EXPORT cagtp-experiment-targets ARCHIVE COMPONENT experiment)
  install(EXPORT cagtp-experiment-targets NAMESPACE cagtp:: DESTINATION ${package_folder}
          COMPONENT experiment)
  get_target_property(CAGTP_HAS_GDAL cagtp_data HAS_GDAL)
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/cagtp-config.cmake.in
  ${PROJECT_BINARY_DIR}/package/cagtp-config.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
# A program that was written against one release builds against every later one.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/cagtp-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/cagtp-config.cmake
  ${PROJECT_BINARY_DIR}/package/cagtp-config-version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/Cuda20.cmake
  DESTINATION ${package_folder} COMPONENT library)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cagtp COMPONENT library)

if(TARGET cagtp)
  # The toolkit's shared libraries are seldom on the loader's path.
  set_target_properties(cagtp PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cagtp RUNTIME COMPONENT programs OPTIONAL)
  install(FILES README.md CHANGELOG.md resources/desktop/copyright
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cagtp COMPONENT programs)
  install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cagtp COMPONENT programs)
endif()
