# redux_embed_table(TARGET FILE) links a table into TARGET, where libredux finds it by itself.
# FILE is a table in either form, a database or JSON. The build exports it, which compiles the
# kernels that it lacks or that are from another release.
function(redux_embed_table target file)
  get_filename_component(file "${file}" ABSOLUTE)
  get_filename_component(name "${file}" NAME)
  string(MD5 key "${target} ${file}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/redux-${key}/${name}.cpp")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/redux-${key}")
  add_custom_command(OUTPUT "${source}"
    COMMAND "$<TARGET_FILE:redux::tune>" export --db "${file}" -o "${source}"
    DEPENDS "${file}" "$<TARGET_FILE:redux::tune>" VERBATIM)

  # A library of its own, so that TARGET may belong to any folder.
  set(table redux_table_${key})
  add_library(${table} OBJECT "${source}")
  target_include_directories(${table} PRIVATE
    "$<TARGET_PROPERTY:redux::redux,INTERFACE_INCLUDE_DIRECTORIES>")
  set_target_properties(${table} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    set_source_files_properties("${source}" PROPERTIES LANGUAGE C)
  endif()

  # A linker takes from an archive only what is called, so the table goes to whatever links it.
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT|INTERFACE)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:$<TARGET_OBJECTS:${table}>>")
    add_dependencies(${target} ${table})
  else()
    target_sources(${target} PRIVATE "$<TARGET_OBJECTS:${table}>")
  endif()
endfunction()
