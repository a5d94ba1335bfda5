find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
lw_component(tuner USES lw_engine lw_runner
  PRIVATE nlohmann_json::nlohmann_json SQLite::SQLite3 Threads::Threads ${CMAKE_DL_LIBS})

# Only its header: the library is loaded when a search needs it, so other commands start as fast.
find_path(XGBOOST_INCLUDE_DIR xgboost/c_api.h REQUIRED)
target_include_directories(lw_tuner SYSTEM PRIVATE ${XGBOOST_INCLUDE_DIR})
