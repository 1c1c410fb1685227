add_library(redux_fuzzed STATIC EXCLUDE_FROM_ALL
  configs.cpp json.cpp samples.cpp sizes.cpp tables.cpp workloads.cpp)
target_link_libraries(redux_fuzzed PUBLIC redux_forms)

if(NOT REDUX_BUILD_FUZZERS)
  target_link_libraries(redux_fuzzed PUBLIC redux_tuner)
  return()
endif()

# Only what the readers need: the rest would take minutes to build under the sanitizers.
set(readers tuner/parse/csv.cpp tuner/parse/shapes.cpp tuner/parse/sizes.cpp tuner/parse/text.cpp
  tuner/parse/text_file.cpp tuner/parse/values.cpp tuner/parse/workload.cpp tuner/parse/winner.cpp
  runtime/src/system/files.cpp)
list(TRANSFORM readers PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(redux_readers STATIC ${readers})
target_link_libraries(redux_readers PUBLIC redux_model redux_db)
target_link_libraries(redux_fuzzed PUBLIC redux_readers)

foreach(reader sizes workloads configs json tables)
  add_executable(fuzz-${reader} main.cpp)
  target_compile_definitions(fuzz-${reader} PRIVATE REDUX_READER=${reader})
  target_link_libraries(fuzz-${reader} PRIVATE redux_fuzzed)
  target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
