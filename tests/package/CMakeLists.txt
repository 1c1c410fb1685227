# A user's project: C99 and C++17 programs, with no CUDA toolkit in sight. It finds an installed
# redux, or fetches one from REDUX_GIT, and embeds the table TABLE.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

if(REDUX_GIT)
  include(FetchContent)
  # Laid out as a checkout and its build are, so that a compiler cache knows the files.
  FetchContent_Declare(redux GIT_REPOSITORY "${REDUX_GIT}" GIT_TAG main
    SOURCE_DIR "${PROJECT_BINARY_DIR}/redux" BINARY_DIR "${PROJECT_BINARY_DIR}/redux/build")
  FetchContent_MakeAvailable(redux)
else()
  find_package(redux 1.0 REQUIRED)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

add_executable(consumer-cpp consumer.cpp)
target_link_libraries(consumer-cpp PRIVATE redux::redux ${CMAKE_DL_LIBS})
redux_embed_table(consumer-cpp "${TABLE}")

# This one gets the table through two static libraries, and redux itself is static too.
add_library(consumer-library STATIC consumer.c)
target_link_libraries(consumer-library PRIVATE redux::redux_static)
redux_embed_table(consumer-library "${TABLE}")
file(CONFIGURE OUTPUT program.c CONTENT "typedef int main_is_in_the_library;\n")
add_library(consumer-middle STATIC "${CMAKE_CURRENT_BINARY_DIR}/program.c")
target_link_libraries(consumer-middle PRIVATE consumer-library)
add_executable(consumer-c "${CMAKE_CURRENT_BINARY_DIR}/program.c")
target_link_libraries(consumer-c PRIVATE consumer-middle)
