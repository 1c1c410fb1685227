redux_add_tests(release-tests SOURCES abi_test.cpp config_keys_test.cpp formats_test.cpp
  upgrade_test.cpp
  LIBRARIES redux::redux
  ENVIRONMENT "${with_fake_cuda}" "REDUX_REPOSITORY=${PROJECT_SOURCE_DIR}")
target_compile_definitions(release-tests PRIVATE
  "REDUX_TUNE=\"$<TARGET_FILE:redux-tune>\"" "REDUX_SHARED_LIBRARY=\"$<TARGET_FILE:redux>\""
  "${with_stand_in_nvrtc}")
add_dependencies(release-tests fake_cuda stand_in_nvrtc redux-tune)

add_executable(seal-table seal_table.cpp)
target_link_libraries(seal-table PRIVATE redux_core)
