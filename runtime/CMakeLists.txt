# All of the runtime but its C entry points. The tuner and the tests link this too.
add_library(redux_core STATIC
  src/cuda/context.cpp src/cuda/driver.cpp src/cuda/gpu.cpp src/cuda/memory.cpp src/cuda/module.cpp
  src/environment.cpp src/files.cpp
  src/jit/compiler.cpp src/jit/nvrtc.cpp src/jit/source.cpp
  src/launch/buffers.cpp src/launch/kernel_store.cpp src/launch/launch.cpp src/launch/library.cpp
  src/launch/plan.cpp src/launch/recycler.cpp src/launch/sources.cpp
  src/launch/stream_workspaces.cpp src/launch/workspace.cpp
  src/model/catalog.cpp src/model/config.cpp src/model/geometry.cpp src/model/lookup.cpp
  src/model/problem.cpp src/model/rule.cpp)

file(GLOB_RECURSE templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/*.cuh")
redux_embed_text(redux_core embedded_templates ${templates})

# Only CUDA's headers: the driver and NVRTC are opened at run time.
target_include_directories(redux_core PUBLIC include)
target_include_directories(redux_core SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(redux_core PRIVATE "REDUX_TOOLKIT_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
target_link_libraries(redux_core PUBLIC
  redux_db fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

add_library(redux SHARED src/api/api.cpp src/api/boundary.cpp)
add_library(redux::redux ALIAS redux)
target_compile_definitions(redux PRIVATE "REDUX_VERSION=\"${PROJECT_VERSION}\"")
target_compile_features(redux INTERFACE cxx_std_17)
target_include_directories(redux PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(redux PRIVATE redux_core)
# nodelete: a graph may call back into the library after dlclose.
target_link_options(redux PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/api/exports.map" "LINKER:-z,nodelete")
set_target_properties(redux PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
