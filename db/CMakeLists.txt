add_library(redux_db STATIC database.cpp schema.cpp sqlite.cpp)
target_link_libraries(redux_db PUBLIC redux_options PRIVATE SQLite::SQLite3)
