# All of the tuner but its command line's grammar. The tests link this too.
add_library(redux_tuner STATIC
  cli/compile_command.cpp cli/csv.cpp cli/devices_command.cpp cli/explain_command.cpp
  cli/export_command.cpp cli/files.cpp cli/filter.cpp cli/flags.cpp cli/import_command.cpp cli/shapes.cpp
  cli/ladder_command.cpp cli/refresh_command.cpp cli/report_command.cpp cli/show_command.cpp
  cli/sizes.cpp cli/text.cpp cli/text_file.cpp cli/tune_command.cpp cli/values.cpp
  cli/verify_command.cpp cli/vet.cpp cli/workload.cpp
  deploy/footprints.cpp deploy/inspection.cpp deploy/needs.cpp
  child.cpp interrupt.cpp worker.cpp
  ladder/climb.cpp ladder/kernels.cpp ladder/steps.cpp
  measure/dataset.cpp measure/heat.cpp measure/offsets.cpp measure/protocol.cpp
  measure/reference.cpp measure/results.cpp
  measure/scalar.cpp measure/sequential_fold.cpp measure/supervisor.cpp
  measure/testbed.cpp
  report/explanation.cpp report/findings.cpp report/json.cpp report/ladder_table.cpp
  report/page.cpp report/page_data.cpp
  report/progress.cpp report/receipt.cpp report/summary.cpp report/text_table.cpp
  search/compile_pool.cpp search/compiler_process.cpp
  search/fleet.cpp search/lane.cpp search/ledger.cpp search/race.cpp
  search/sense.cpp search/share.cpp search/space.cpp search/tune.cpp search/verdict.cpp)
redux_embed_text(redux_tuner embedded_helpers "${CMAKE_CURRENT_SOURCE_DIR}/measure/helpers.cuh"
  "${CMAKE_CURRENT_SOURCE_DIR}/measure/sequential.cuh")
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
