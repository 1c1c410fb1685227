# The peer is called through the interface that CUB has had since CUDA 12.9.
if(CUDAToolkit_VERSION VERSION_LESS 12.9)
  message(STATUS "redux: leaving out the benchmark, which needs CUDA 12.9 or later")
  return()
endif()

add_executable(redux-bench cub_call.cu kernels.cu main.cpp redux_call.cpp stopwatch.cpp)
target_link_libraries(redux-bench PRIVATE
  redux::redux redux_options CUDA::cudart_static CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
