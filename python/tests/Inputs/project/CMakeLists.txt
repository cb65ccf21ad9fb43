cmake_minimum_required(VERSION 3.20)
project(App LANGUAGES CXX)
find_package(Weft 0.1 REQUIRED)
enable_language(CUDA)

add_executable(app main.cpp store.cu)
target_link_libraries(app PRIVATE Weft::blas)

add_custom_target(ir ALL
  Weft::weft compile ${PROJECT_SOURCE_DIR}/store.cu --kernel store -o store.ttir)
