# A user's project: one C99 program and one C++17 program, with no CUDA toolkit in sight.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)
find_package(redux 1.0 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_executable(consumer-c consumer.c)
add_executable(consumer-cpp consumer.cpp)
foreach(program consumer-c consumer-cpp)
  target_link_libraries(${program} PRIVATE redux::redux ${CMAKE_DL_LIBS})
endforeach()
