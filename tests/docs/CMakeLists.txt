foreach(kind Blocks Rules Links Names Includes Slurm)
  string(TOLOWER "test_${kind}.py" file)
  add_test(NAME Docs.${kind}
    COMMAND env "${with_fake_cuda}" "REDUX_BUILD_DIR=${PROJECT_BINARY_DIR}" "CXX=${CMAKE_CXX_COMPILER}"
            "CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/.." ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_tests_properties(Docs.${kind} PROPERTIES TIMEOUT 900)
endforeach()

if(TARGET example-exact-mpi AND MPIEXEC_EXECUTABLE)
  add_test(NAME Docs.ExactMpiOnAGpu
    COMMAND env ${test_environment} "${CMAKE_CURRENT_SOURCE_DIR}/exact_mpi_test.sh"
            $<TARGET_FILE:redux-tune> "${MPIEXEC_EXECUTABLE}" $<TARGET_FILE:example-exact-mpi>)
  set_tests_properties(Docs.ExactMpiOnAGpu PROPERTIES SKIP_RETURN_CODE 77)
endif()
