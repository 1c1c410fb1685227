# All of the tuner but its command line's grammar. The tests link this too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(app|main)\\.cpp$")
add_library(redux_tuner STATIC ${sources})
redux_embed_text(redux_tuner embedded_helpers "${CMAKE_CURRENT_SOURCE_DIR}/measure/helpers.cuh"
  "${CMAKE_CURRENT_SOURCE_DIR}/verify/sequential.cuh" "${CMAKE_CURRENT_SOURCE_DIR}/verify/write_out.cuh")
file(GLOB ladder CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/templates/ladder/*.cuh")
redux_embed_text(redux_tuner embedded_ladder ${ladder})
file(GLOB_RECURSE page CONFIGURE_DEPENDS report/page/*.html report/page/*.css report/page/*.js)
redux_embed_text(redux_tuner embedded_page ${page})
target_link_libraries(redux_tuner PUBLIC redux_forms redux_core)

add_executable(redux-tune cli/app.cpp main.cpp)
add_executable(redux::tune ALIAS redux-tune)
set_target_properties(redux-tune PROPERTIES EXPORT_NAME tune)
target_compile_definitions(redux-tune PRIVATE "REDUX_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(redux-tune PRIVATE redux_tuner CLI11::CLI11)
