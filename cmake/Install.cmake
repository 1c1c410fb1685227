# Installs the library, its headers, redux-tune and the package for find_package(redux).

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/redux")
install(TARGETS redux EXPORT reduxTargets)
install(TARGETS redux-tune)
install(DIRECTORY runtime/include/redux TYPE INCLUDE)
install(EXPORT reduxTargets NAMESPACE redux:: DESTINATION "${package_dir}")

# A program keeps working with every later release.
write_basic_package_version_file(reduxConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/reduxConfig.cmake "${PROJECT_BINARY_DIR}/reduxConfigVersion.cmake"
        DESTINATION "${package_dir}")
