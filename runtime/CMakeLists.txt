# The library that built programs link. It contains no LLVM, and opens drivers at run time.

set(WEFT_RUNTIME_OPTIMIZATION -O2 CACHE STRING "The level for the runtime, which is in every launch")

# The tests link these objects directly.
add_library(WeftRuntime OBJECT
  Api/Arrays.cpp Api/Devices.cpp Api/Errors.cpp Api/GraphNodes.cpp Api/Graphs.cpp Api/Hooks.cpp
  Api/Guest.cpp Api/Interprocess.cpp Api/StagedArrays.cpp
  Api/Kernels.cpp Api/Memory.cpp Api/Pools.cpp Api/Properties.cpp Api/Streams.cpp Api/Symbols.cpp
  Api/TextureReferences.cpp Api/Textures.cpp Api/Transfers.cpp Api/TritonKernels.cpp
  Compile/Cache.cpp Compile/Compiler.cpp Compile/Digest.cpp Compile/Files.cpp
  Compile/CacheEntry.cpp Compile/Eviction.cpp Compile/LockedFile.cpp
  Compile/Subprocess.cpp Compile/TritonWorker.cpp
  Core/ChildLaunches.cpp Core/Fork.cpp Core/Sanitizing.cpp
  Core/Allocations.cpp Core/Backend.cpp Core/Context.cpp Core/DataSegment.cpp Core/Error.cpp
  Core/Kernel.cpp Core/Launch.cpp Core/PrintfFormat.cpp Core/Registry.cpp Core/Reports.cpp
  Core/NominalAttributes.cpp Core/Settings.cpp Core/Specialisation.cpp Core/Timeline.cpp
  Cpu/CpuInterprocess.cpp Cpu/KernelLibrary.cpp
  Cpu/CpuProgram.cpp Cpu/Faults.cpp Cpu/Pages.cpp Cpu/Processor.cpp
  Cpu/Precompiled.cpp Cpu/SideBySide.cpp Cpu/ThreadPool.cpp
  Graph/Capture.cpp Graph/Graph.cpp Graph/Memory.cpp
  Host/CpuDevice.cpp
  Nvidia/Driver.cpp Nvidia/GpuFunction.cpp Nvidia/NvidiaDevice.cpp Nvidia/NvidiaProgram.cpp
  Nvidia/SassProgram.cpp
  OpenCL/Arenas.cpp OpenCL/Binaries.cpp OpenCL/Executable.cpp OpenCL/Hardware.cpp OpenCL/Images.cpp
  OpenCL/Loader.cpp OpenCL/Mirrors.cpp OpenCL/OpenClDevice.cpp OpenCL/OpenClProgram.cpp
  OpenCL/Session.cpp OpenCL/Streams.cpp OpenCL/Transfers.cpp
  Sanitize/BlockRunner.cpp Sanitize/Bounds.cpp Sanitize/Findings.cpp Sanitize/GuardedHeap.cpp
  Sanitize/Ordering.cpp Sanitize/SanitizedProgram.cpp Sanitize/SharedShadow.cpp
  Tune/Record.cpp Tune/Rehearsal.cpp Tune/Tuner.cpp)
target_include_directories(WeftRuntime PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(WeftRuntime SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/headers)
target_compile_options(WeftRuntime PRIVATE ${WEFT_RUNTIME_OPTIMIZATION}
                       -fvisibility=hidden "SHELL:-Xclang -fno-pch-timestamp")
target_precompile_headers(WeftRuntime PRIVATE <algorithm> <atomic> <chrono> <deque> <filesystem>
  <functional> <map> <memory> <mutex> <shared_mutex> <span> <thread> <unordered_map>)
target_link_libraries(WeftRuntime PUBLIC WeftFormat Threads::Threads ${CMAKE_DL_LIBS}
                                  PRIVATE nlohmann_json::nlohmann_json)

add_library(weftrt SHARED)
target_link_libraries(weftrt PRIVATE WeftRuntime)
# Its threads and signal handler outlive a `dlclose`, so it is never unloaded.
target_link_options(weftrt PRIVATE LINKER:-z,nodelete LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
install(TARGETS weftrt LIBRARY DESTINATION lib)

set(worker ${PROJECT_SOURCE_DIR}/python/weft/triton_worker.py)
configure_file(${worker} ${PROJECT_BINARY_DIR}/share/weft/triton_worker.py COPYONLY)
install(FILES ${worker} DESTINATION share/weft)
