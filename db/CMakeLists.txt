# What libredux needs.
add_library(redux_db OBJECT
  database.cpp memory_file.cpp reader.cpp schema.cpp sqlite.cpp writer.cpp)
target_link_libraries(redux_db PUBLIC redux_options SQLite::SQLite3)

# What only import and export need.
add_library(redux_forms STATIC
  forms/csv.cpp forms/json.cpp forms/json_object.cpp forms/source.cpp merge.cpp)
target_link_libraries(redux_forms PUBLIC redux_options nlohmann_json::nlohmann_json)

add_executable(redux_pack_shipped pack_shipped.cpp)
target_link_libraries(redux_pack_shipped PRIVATE redux_forms redux_db)
set_target_properties(redux_pack_shipped PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB shipped CONFIGURE_DEPENDS shipped/*.json)
add_custom_command(
  OUTPUT shipped.cpp
  COMMAND redux_pack_shipped shipped.cpp ${shipped}
  DEPENDS redux_pack_shipped ${shipped}
  VERBATIM)
add_library(redux_shipped OBJECT "${CMAKE_CURRENT_BINARY_DIR}/shipped.cpp")
target_link_libraries(redux_shipped PRIVATE redux_options)
set_target_properties(redux_shipped PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
