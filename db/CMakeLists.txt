# What libredux needs.
add_library(redux_db OBJECT
  bounds.cpp database.cpp memory_file.cpp reader.cpp schema.cpp sqlite.cpp writer.cpp)
target_link_libraries(redux_db PUBLIC redux_options SQLite::SQLite3)

# What only import and export need.
add_library(redux_forms STATIC
  forms/csv.cpp forms/json.cpp forms/json_object.cpp forms/json_size.cpp forms/source.cpp
  merge.cpp)
target_link_libraries(redux_forms PUBLIC redux_options nlohmann_json::nlohmann_json)
