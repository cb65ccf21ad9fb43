weft_library(WeftFormat SOURCES Assumptions.cpp Manifest.cpp ModuleImage.cpp OpenClTarget.cpp)
target_link_libraries(WeftFormat PRIVATE nlohmann_json::nlohmann_json)
