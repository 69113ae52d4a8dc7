# `cpack` in the build folder makes one .deb of everything that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME cagtp-studio)
set(CPACK_PACKAGE_CONTACT "The CAGTP Studio contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "One resident kernel runs many small tasks. The window shows them live, SM by SM,
beside CUPTI's kernels and copies. The package also holds the cagtp command and
the pool library, and builds and runs your own experiments.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# The CUDA runtime is linked statically, and the driver and the toolkit's libraries are loaded when
# they are needed, so the package installs on a machine without them.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libzstd-dev, openmpi-bin, yosys")
# `cagtp run FILE.cu` needs a compiler, and links the libraries that cagtp itself has loaded.
set(depends fonts-dejavu-core g++ libdw1)
# GDAL is loaded in the same way, so no scan of the programs finds it.
get_target_property(gdal cagtp_data GDAL_FILE)
if(gdal MATCHES "libgdal\\.so\\.([0-9]+)$")
  list(APPEND depends libgdal${CMAKE_MATCH_1})
endif()
if(TARGET cagtp-studio)
  list(APPEND depends qt6-qpa-plugins)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openssh-client, qt6-wayland, shared-mime-info")
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
