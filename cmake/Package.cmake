# `cpack`, in the build folder, makes a .tar.gz that works from any folder, and on Debian's family
# a .deb. Neither depends on the CUDA toolkit or the driver: both are opened at run time.
set(CPACK_GENERATOR TGZ)
find_program(REDUX_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(REDUX_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_FILE_NAME "redux-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_VENDOR redux)
set(CPACK_PACKAGE_CONTACT "redux" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "libredux, its headers, and the tuner redux-tune.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

include(CPack)
