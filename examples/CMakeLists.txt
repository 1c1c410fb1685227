# Also a project of its own, against an installed redux:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
if(NOT TARGET redux::redux)
  cmake_minimum_required(VERSION 3.22)
  project(redux_examples LANGUAGES CXX)
  find_package(redux 1.0 REQUIRED)
  find_package(CUDAToolkit REQUIRED)
endif()

add_executable(example-sum sum.cpp)
target_link_libraries(example-sum PRIVATE redux::redux CUDA::cudart_static)
