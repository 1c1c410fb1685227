set(REDUX_BENCH_TABLE "" CACHE FILEPATH "A table to embed in redux-bench and redux-first-call")
set(REDUX_BENCH_CUB "" CACHE PATH "The include folder of CCCL 3.5 or later, with the CUB to compare with")

add_executable(redux-open-table open_table.cpp)
target_link_libraries(redux-open-table PRIVATE redux::redux redux_options fmt::fmt-header-only)

function(redux_add_gpu_bench target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE
    redux::redux redux_options CUDA::cudart_static fmt::fmt-header-only)
  if(REDUX_BENCH_TABLE)
    redux_embed_table(${target} "${REDUX_BENCH_TABLE}")
  endif()
endfunction()

redux_add_gpu_bench(redux-first-call first_call.cpp)
redux_add_gpu_bench(redux-growing-batch growing_batch.cpp)
redux_add_gpu_bench(redux-host-time host_time.cpp)
redux_add_gpu_bench(redux-host-results host_results.cu)

# The toolkit's own CUB is older, and lacks the routes that are its best.
if(NOT REDUX_BENCH_CUB)
  message(STATUS "redux: leaving out the benchmarks against CUB, which need REDUX_BENCH_CUB")
  return()
endif()
include_directories(BEFORE "${REDUX_BENCH_CUB}")
add_library(redux_stopwatch STATIC kernels.cu stopwatch.cpp)
target_link_libraries(redux_stopwatch PUBLIC
  redux::redux redux_options CUDA::cudart_static CLI11::CLI11 nlohmann_json::nlohmann_json)

redux_add_gpu_bench(redux-bench
  comparison.cpp cub_call.cu cub_transform.cu cublas_call.cpp main.cpp redux_call.cpp)
target_link_libraries(redux-bench PRIVATE redux_stopwatch CUDA::cublas)

redux_add_gpu_bench(redux-bench-shapes
  shapes/case.cpp shapes/comparison.cpp shapes/cub_segments.cu shapes/main.cpp)
target_link_libraries(redux-bench-shapes PRIVATE redux_stopwatch)

redux_add_gpu_bench(redux-bench-keys keys.cu)
target_link_libraries(redux-bench-keys PRIVATE redux_stopwatch)
