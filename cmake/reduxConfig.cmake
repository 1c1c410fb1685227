include("${CMAKE_CURRENT_LIST_DIR}/reduxTargets.cmake")
