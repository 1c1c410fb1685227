# The Python package's native module. pyproject.toml drives this; so does scripts/test.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
# Its own sources are not ours to batch or to lint.
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
find_package(nanobind CONFIG REQUIRED)

set(package "${CMAKE_CURRENT_BINARY_DIR}/redux")
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/call.cpp native/device.cpp native/dlpack.cpp native/map_call.cpp native/module.cpp native/xla.cpp)
target_link_libraries(_native PRIVATE redux::redux_static redux_core)
target_link_options(_native PRIVATE "LINKER:--exclude-libs,ALL")
set_target_properties(_native PROPERTIES UNITY_BUILD ON EXPORT_COMPILE_COMMANDS ON
  LIBRARY_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION redux)
  install(TARGETS redux-tune RUNTIME DESTINATION redux/bin)
else()
  # Links make a package of the build's folder, so that PYTHONPATH=build/python runs the sources.
  file(MAKE_DIRECTORY "${package}")
  file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${package}/bin" SYMBOLIC)
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/redux" redux/*)
  foreach(entry IN LISTS entries)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/redux/${entry}" "${package}/${entry}" SYMBOLIC)
  endforeach()
endif()
