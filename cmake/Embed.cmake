# redux_embed_text(TARGET FUNCTION FILE...) adds to TARGET a source file that holds the text files
# and defines `std::span<const EmbeddedFile> redux::core::FUNCTION()`.

if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(file IN LISTS FILES)
    file(READ "${file}" text)
    file(RELATIVE_PATH name "${ROOT}" "${file}")
    string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "// Made by cmake/Embed.cmake.
#include \"runtime/src/jit/embedded.hpp\"

namespace redux::core {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {\n${rows}  };
  return files;
}
}  // namespace redux::core
")
  return()
endif()

function(redux_embed_text target function)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${ARGN}" "-DROOT=${PROJECT_SOURCE_DIR}"
            "-DFUNCTION=${function}" "-DOUTPUT=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
