# GoogleTest suites for the runtime's parts. The lit tests here run whole programs.

find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

# It has the real driver's name, so the runtime opens it instead.
add_library(WeftMockDriver SHARED MockDriver.cpp MockDriverDefaults.cpp)
set_target_properties(WeftMockDriver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(WeftMockDriver PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(WeftMockDriver SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/headers)

add_library(WeftDisguiseLayer MODULE OpenCL/DisguiseLayer.cpp)

add_executable(WeftRuntimeTests ApiTest.cpp CacheTest.cpp CpuTest.cpp FormatTest.cpp GraphTest.cpp
                                NvidiaTest.cpp PrintfFormatTest.cpp SpecialisationTest.cpp
                                ThreadsTest.cpp)
target_compile_options(WeftRuntimeTests PRIVATE -O0 "SHELL:-Xclang -fno-pch-timestamp")
target_precompile_headers(WeftRuntimeTests PRIVATE <gtest/gtest.h> <filesystem> <thread>)
target_link_libraries(WeftRuntimeTests PRIVATE WeftRuntime WeftMockDriver GTest::gtest_main)
gtest_discover_tests(WeftRuntimeTests DISCOVERY_MODE PRE_TEST
                     PROPERTIES ENVIRONMENT WEFT_BACKEND=cpu)
