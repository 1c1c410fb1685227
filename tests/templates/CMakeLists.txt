add_library(redux_hosted STATIC hosted.cpp)
target_link_libraries(redux_hosted PUBLIC redux_core)
add_executable(write-hosted write_hosted.cpp)
target_link_libraries(write-hosted PRIVATE redux_hosted)

# Two files, so that they compile side by side.
set(generated hosted_1.cpp hosted_2.cpp)
list(TRANSFORM generated PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_custom_command(OUTPUT ${generated} COMMAND write-hosted ${generated} DEPENDS write-hosted VERBATIM)

# Most of the tests' time is in here, so it is optimised, and has no sanitizer.
add_library(redux_fibers STATIC fibers.cpp)
target_compile_options(redux_fibers PRIVATE -O2)
target_link_libraries(redux_fibers PRIVATE redux_options GTest::gtest)

redux_add_tests(template-tests
  SOURCES emulated.cpp exact_test.cpp kernels_test.cpp keys_test.cpp ladder_test.cpp lists_test.cpp
          maps_test.cpp shapes_test.cpp ${generated}
  LIBRARIES redux_hosted redux_fibers
  ENVIRONMENT "${with_fake_cuda}")
add_dependencies(template-tests fake_cuda)
# These define CUDA's words as macros.
set_source_files_properties(ladder_test.cpp ${generated} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The stand-ins for the GPU's own headers come first.
target_include_directories(template-tests BEFORE PRIVATE host)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(template-tests PRIVATE ${sanitizers} -fno-strict-aliasing -Wno-psabi)
target_link_options(template-tests PRIVATE ${sanitizers})
