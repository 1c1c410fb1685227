# What needs no CUDA and no files.
file(GLOB sources CONFIGURE_DEPENDS src/problem/*.cpp src/strategies/*.cpp src/select/*.cpp)
add_library(redux_model OBJECT ${sources})
target_include_directories(redux_model PUBLIC include)
target_link_libraries(redux_model PUBLIC
  redux_options fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_executable(redux_pack_shipped src/pack_shipped.cpp)
target_link_libraries(redux_pack_shipped PRIVATE redux_model redux_forms redux_db)
set_target_properties(redux_pack_shipped PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
file(GLOB shipped CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/db/shipped/*.json")
add_custom_command(
  OUTPUT shipped.cpp
  COMMAND redux_pack_shipped shipped.cpp ${shipped}
  DEPENDS redux_pack_shipped ${shipped}
  VERBATIM)
add_library(redux_shipped OBJECT "${CMAKE_CURRENT_BINARY_DIR}/shipped.cpp")
target_link_libraries(redux_shipped PRIVATE redux_model)
set_target_properties(redux_shipped PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

# The rest of the runtime, but for its C entry points.
file(GLOB sources CONFIGURE_DEPENDS
  src/system/*.cpp src/cuda/*.cpp src/jit/*.cpp src/launch/*.cpp src/scratch/*.cpp src/library/*.cpp)
add_library(redux_runtime OBJECT ${sources})
file(GLOB_RECURSE templates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/*.cuh")
list(FILTER templates EXCLUDE REGEX "/templates/ladder/[^/]*$")  # those are the tuner's
redux_embed_text(redux_runtime embedded_templates ${templates})

# Only CUDA's headers: the driver and NVRTC are opened at run time.
target_include_directories(redux_runtime SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(redux_runtime PRIVATE
  "REDUX_TOOLKIT_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
target_link_libraries(redux_runtime PUBLIC redux_model redux_db Threads::Threads ${CMAKE_DL_LIBS})

# All of those together, for the tuner and the tests.
set(core_objects $<TARGET_OBJECTS:redux_model>
  $<TARGET_OBJECTS:redux_runtime> $<TARGET_OBJECTS:redux_db> $<TARGET_OBJECTS:redux_shipped>)
add_library(redux_core STATIC ${core_objects})
target_link_libraries(redux_core INTERFACE redux_runtime)

file(GLOB sources CONFIGURE_DEPENDS src/api/*.cpp)
add_library(redux_api OBJECT ${sources})
target_compile_definitions(redux_api PRIVATE "REDUX_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(redux_api PRIVATE redux_runtime)

function(redux_add_library target type)
  add_library(${target} ${type} $<TARGET_OBJECTS:redux_api> ${core_objects})
  add_library(redux::${target} ALIAS ${target})
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_compile_features(${target} INTERFACE cxx_std_17)
  # By plain name once installed, so that a user needs no find_package of ours but redux.
  target_link_libraries(${target} PRIVATE
    "$<BUILD_INTERFACE:SQLite::SQLite3>" "$<INSTALL_INTERFACE:sqlite3>" pthread ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME redux)
endfunction()

redux_add_library(redux SHARED)
# nodelete: a graph may call back into the library after dlclose.
target_link_options(redux PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/api/exports.map" "LINKER:-z,nodelete")
set_target_properties(redux PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)

redux_add_library(redux_static STATIC)
target_link_libraries(redux_static INTERFACE "$<$<LINK_LANGUAGE:C>:stdc++;m>")
