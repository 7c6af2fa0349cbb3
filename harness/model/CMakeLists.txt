clgate_library(model clgate_os nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CLGATE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(pattern.cpp PROPERTIES COMPILE_OPTIONS -O3)
