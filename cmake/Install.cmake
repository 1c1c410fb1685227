# Installs the libraries, their headers, redux-tune, and the files for find_package and pkg-config.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/redux")

install(TARGETS redux redux_static redux-tune EXPORT reduxTargets)
install(DIRECTORY runtime/include/redux TYPE INCLUDE)
install(EXPORT reduxTargets NAMESPACE redux:: DESTINATION "${package_dir}")

# A program keeps working with every later release.
write_basic_package_version_file(reduxConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/reduxConfig.cmake cmake/EmbedTable.cmake
              "${PROJECT_BINARY_DIR}/reduxConfigVersion.cmake"
        DESTINATION "${package_dir}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/redux.pc.in redux.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/redux.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
