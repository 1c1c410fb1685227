cmake_minimum_required(VERSION 3.22)
project(redux VERSION 1.1.0 DESCRIPTION "Auto-tuned CUDA reductions" LANGUAGES CXX)

option(REDUX_BUILD_TESTS "Build the tests whose dependencies are present" ${PROJECT_IS_TOP_LEVEL})
option(REDUX_BUILD_BENCH "Build the benchmark and examples, if there is nvcc" ${PROJECT_IS_TOP_LEVEL})
option(REDUX_INSTALL "Install redux with the project" ${PROJECT_IS_TOP_LEVEL})
option(REDUX_BUILD_PYTHON "Build the Python package; pip turns this on" OFF)
option(REDUX_BUILD_FUZZERS "Build the fuzzers; scripts/fuzz turns this on" OFF)
option(REDUX_WERROR "Treat compiler warnings as errors" OFF)
set(REDUX_SANITIZE "" CACHE STRING "Sanitizers for the host code: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Each file spends most of its compile time on the same headers, so a target's files are compiled
# together. Any file also compiles alone, with -DCMAKE_UNITY_BUILD=OFF.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)

include(GNUInstallDirs)
include(cmake/Embed.cmake)
include(cmake/EmbedTable.cmake)

find_package(CUDAToolkit 12.0 QUIET)
if(NOT CUDAToolkit_FOUND)
  message(FATAL_ERROR "redux needs the CUDA toolkit, 12.0 or later. Install it from "
                      "https://developer.nvidia.com/cuda-downloads, or set CUDAToolkit_ROOT.")
endif()
find_package(Threads REQUIRED)
find_package(SQLite3 3.31 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2.1 REQUIRED)

# What all our own code is compiled with. Includes are written from the project's root.
add_library(redux_options INTERFACE)
target_include_directories(redux_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(redux_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-unknown-pragmas>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${REDUX_WERROR}>>:-Werror>")
# The host works out the bits of mode invariant, in which nothing is fused.
target_compile_options(redux_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
# GCC 12 sees overlaps in its own std::string (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  target_compile_options(redux_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()
if(REDUX_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

add_subdirectory(db)
add_subdirectory(runtime)
add_subdirectory(tuner)

if(REDUX_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(REDUX_BUILD_BENCH)
  include(cmake/Nvcc.cmake)
endif()
if(REDUX_HAS_NVCC)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(REDUX_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
elseif(REDUX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(REDUX_INSTALL)
  include(cmake/Install.cmake)
endif()
if(REDUX_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
