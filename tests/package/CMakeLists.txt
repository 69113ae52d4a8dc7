find_program(CAGTP_DPKG_DEB dpkg-deb)
if(CAGTP_DPKG_DEB)
  add_test(NAME package.deb
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR} ${CMAKE_CPACK_COMMAND})
  get_target_property(has_gdal cagtp_data HAS_GDAL)
  set_tests_properties(package.deb PROPERTIES TIMEOUT 600
    ENVIRONMENT "CAGTP_HAS_CUDA=${CAGTP_HAS_CUDA};CAGTP_HAS_GDAL=${has_gdal}")
endif()
