find_package(GTest 1.11 CONFIG QUIET)
find_path(REDUX_MPFR_INCLUDE_DIR mpfr.h)
find_library(REDUX_MPFR_LIBRARY mpfr)
if(NOT TARGET GTest::gmock_main OR NOT REDUX_MPFR_INCLUDE_DIR OR NOT REDUX_MPFR_LIBRARY)
  message(STATUS "redux: leaving out the tests, which need GoogleTest, GoogleMock and MPFR")
  return()
endif()
find_package(rapidcheck CONFIG QUIET)
include(GoogleTest)

# Tests are many and small, so their time is in compiling.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O0>")
add_library(redux_reference STATIC support/formula.cpp support/map_reference.cpp support/reference.cpp)
target_compile_options(redux_reference PRIVATE -O2)
target_link_libraries(redux_reference PUBLIC redux_tuner)
add_library(redux_test_support STATIC support/cases.cpp support/exact_cases.cpp support/process.cpp
  support/random_view.cpp support/shaped_cases.cpp)
target_include_directories(redux_test_support SYSTEM PRIVATE "${REDUX_MPFR_INCLUDE_DIR}")
target_link_libraries(redux_test_support PUBLIC redux_reference GTest::gmock_main "${REDUX_MPFR_LIBRARY}")

# No test reads the user's tables or writes to the user's cache. Each compiles only the kernels that
# it runs.
set(test_environment
  "REDUX_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache" "REDUX_DB=${CMAKE_CURRENT_BINARY_DIR}/none.db"
  "REDUX_TABLES=" "REDUX_LOG=" "REDUX_NO_PRELOAD=1")

function(redux_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;ENVIRONMENT;PROPERTIES")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE redux_test_support ${arg_LIBRARIES})
  set_target_properties(${target} PROPERTIES
    CROSSCOMPILING_EMULATOR "env;${test_environment};${arg_ENVIRONMENT}")
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 300 ${arg_PROPERTIES})
endfunction()

add_library(fake_cuda SHARED fake_cuda/driver.cpp fake_cuda/kernels.cpp fake_cuda/ladder.cpp
  fake_cuda/runs.cpp)
target_link_libraries(fake_cuda PRIVATE redux_reference)
set(fake_cuda_dir "${CMAKE_CURRENT_BINARY_DIR}/fake_cuda")
set_target_properties(fake_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${fake_cuda_dir}")

find_library(REDUX_NVRTC_LIBRARY nvrtc HINTS "${CUDAToolkit_LIBRARY_DIR}" REQUIRED)
set(with_fake_cuda "LD_LIBRARY_PATH=${fake_cuda_dir}")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS db/*.cpp runtime/*.cpp tuner/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(machine|recipes|survey|per_thread)_test\\.cpp$")  # see below
redux_add_tests(host-tests SOURCES ${sources}
  LIBRARIES redux::redux "${REDUX_NVRTC_LIBRARY}"
  ENVIRONMENT "${with_fake_cuda}")
string(COMPARE NOTEQUAL "${REDUX_SANITIZE}" "" is_sanitized)
target_compile_definitions(host-tests PRIVATE
  "REDUX_ROOT=\"${PROJECT_SOURCE_DIR}\"" "REDUX_IS_SANITIZED=${is_sanitized}")
add_dependencies(host-tests fake_cuda redux-tune)

add_library(stand_in_nvrtc MODULE fake_cuda/nvrtc.cpp)
target_include_directories(stand_in_nvrtc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(stand_in_nvrtc PRIVATE redux_options ${CMAKE_DL_LIBS})
set_target_properties(stand_in_nvrtc PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${fake_cuda_dir}")
set(with_stand_in_nvrtc "REDUX_STAND_IN_NVRTC=\"$<TARGET_FILE:stand_in_nvrtc>\"")
redux_add_tests(machine-tests SOURCES tuner/search/machine_test.cpp tuner/deploy/recipes_test.cpp
  tuner/survey/survey_test.cpp
  LIBRARIES redux::redux ENVIRONMENT "${with_fake_cuda}")
target_compile_definitions(machine-tests PRIVATE
  "REDUX_ROOT=\"${PROJECT_SOURCE_DIR}\"" "${with_stand_in_nvrtc}")
add_dependencies(machine-tests fake_cuda stand_in_nvrtc redux-tune)

redux_add_tests(per-thread-tests SOURCES runtime/api/per_thread_test.cpp)

# An instrumented library serves only instrumented programs, which a user's and Python are not.
if(NOT REDUX_SANITIZE)
  foreach(way tarball deb pkg-config git)
    add_test(NAME Package.ServesAConsumer/${way}
      COMMAND env ${test_environment} "${with_fake_cuda}" "CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/.."
              "${CMAKE_CURRENT_SOURCE_DIR}/package/consumer_test.sh" ${way} "${PROJECT_BINARY_DIR}")
    set_tests_properties(Package.ServesAConsumer/${way} PROPERTIES
      SKIP_RETURN_CODE 77 RESOURCE_LOCK cpack)
  endforeach()
endif()

if(REDUX_BUILD_PYTHON AND NOT REDUX_SANITIZE)
  set(pytest env ${test_environment} "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    "${Python_EXECUTABLE}" -B -m pytest -p no:cacheprovider -q -rs)
  set(python_tests "${CMAKE_CURRENT_SOURCE_DIR}/python")
  add_test(NAME Python.OverTheScriptedDriver COMMAND env "${with_fake_cuda}" ${pytest} "${python_tests}")
  add_test(NAME Python.OnAGpu COMMAND ${pytest} "${python_tests}")
  set_tests_properties(Python.OnAGpu PROPERTIES SKIP_RETURN_CODE 77)
  foreach(way git wheel)
    add_test(NAME Python.Installs/${way}
      COMMAND env ${test_environment} "${with_fake_cuda}" "CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/.."
              "${python_tests}/install_test.sh" "${Python_EXECUTABLE}" ${way})
    set_tests_properties(Python.Installs/${way} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK pip)
  endforeach()
  add_test(NAME Bench.Tables COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/bench")
  add_subdirectory(docs)
  add_subdirectory(faults)
endif()

add_test(NAME Report.WorksInABrowser
  COMMAND env ${test_environment} "${with_fake_cuda}"
          "${CMAKE_CURRENT_SOURCE_DIR}/report/page_test.sh" $<TARGET_FILE:redux-tune>)
set_tests_properties(Report.WorksInABrowser PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

if(TARGET rapidcheck)
  add_subdirectory(fuzz)
  redux_add_tests(property-tests SOURCES properties_test.cpp LIBRARIES rapidcheck redux_fuzzed
    ENVIRONMENT "RC_PARAMS=seed=1 max_success=2000")
else()
  message(STATUS "redux: leaving out the property tests, which need RapidCheck")
endif()

if(REDUX_HAS_NVCC)
  foreach(arch 80 90)
    add_library(sorts_${arch} OBJECT gpu/sorts.cu)
    set_target_properties(sorts_${arch} PROPERTIES CUDA_ARCHITECTURES ${arch})
    target_compile_definitions(sorts_${arch} PRIVATE SORTS=sorts_${arch})
    target_link_libraries(sorts_${arch} PRIVATE redux_options)
  endforeach()

  redux_add_tests(gpu-tests
    SOURCES gpu/callers_test.cpp gpu/exact_test.cpp gpu/format_1_test.cpp gpu/green_context_test.cpp
            gpu/kernels.cu gpu/ladder_test.cpp gpu/operators_test.cpp gpu/shapes_test.cpp
            gpu/values_test.cpp gpu/consumers_test.cpp gpu/memory_test.cpp gpu/maps_test.cpp
            gpu/ragged_test.cpp gpu/invariant_test.cpp
    LIBRARIES redux::redux CUDA::cudart_static sorts_80 sorts_90
    ENVIRONMENT "REDUX_REPOSITORY=${PROJECT_SOURCE_DIR}")
  add_dependencies(gpu-tests redux-tune)

  # These count the GPU's memory or time it, so they need it to themselves.
  redux_add_tests(gpu-fault-tests
    SOURCES gpu/kernels.cu gpu/soak_test.cpp gpu/tuner_faults_test.cpp
    LIBRARIES redux::redux CUDA::cudart_static
    PROPERTIES RUN_SERIAL ON)
  add_dependencies(gpu-fault-tests redux-tune)
endif()

# The rest always have ASan and UBSan, and their fibers cannot take TSan.
if(REDUX_SANITIZE)
  return()
endif()

add_subdirectory(templates)
add_subdirectory(examples)
add_subdirectory(release)
