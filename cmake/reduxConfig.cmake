include("${CMAKE_CURRENT_LIST_DIR}/reduxTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/EmbedTable.cmake")
