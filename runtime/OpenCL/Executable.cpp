//===- Executable.cpp - One OpenCL kernel, and how a launch becomes its arguments ===//
//
// The rules here are those that weft/Format/Manifest.h states.
//
//===----------------------------------------------------------------------===//
#include "OpenCL/Executable.h"

#include "Compile/Compiler.h"
#include "OpenCL/Binaries.h"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

using Form = Argument::Form;

const void *asPointer(uint64_t word) { return reinterpret_cast<const void *>(word); }

uint32_t sizeOf(const Argument &argument) {
  if (argument.form == Form::Image)
    return argument.type == "i32x4" ? 4 : 1;
  // The name of a scalar type ends in its bits.
  const std::string &type = argument.type;
  return std::max(std::stoi(type.substr(type.find_first_of("123456789"))) / 8, 1);
}

} // namespace

Executable::Executable(Session &session, const CompiledKernel &kernel, const OpenClTarget &target)
    : session(session), target(target), plan(kernel.manifest),
      name(demangle(kernel.manifest.kernel)), workGroup(kernel.manifest.workGroup),
      staticSharedBytes(kernel.manifest.staticSharedBytes),
      followsPointers(kernel.manifest.followsPointers),
      function(buildKernel(session.context, session.hardware, kernel)), words(plan.argumentCount()),
      arenaStarts(target.windows) {
  for (const Argument &argument : kernel.manifest.arguments) {
    const bool isSvmPointer = argument.form == Form::Value && argument.type.starts_with('*');
    const bool isPointer =
        isSvmPointer || argument.form == Form::Buffer || argument.form == Form::Image;
    const bool hasSize =
        argument.form == Form::Image || (argument.form == Form::Value && !isSvmPointer);
    passings.push_back({argument.form, isPointer && argument.kind != Argument::Kind::Window,
                        isSvmPointer, hasSize ? sizeOf(argument) : 0});
  }
}

std::optional<OpenClTarget> Executable::prepare(const Launch &launch, void *globals) {
  auto changed = [&](auto field, auto value) {
    OpenClTarget other = target;
    other.*field = value;
    return other;
  };
  const size_t arenaCount = session.arenas.all().size();
  if (followsPointers && target.windows && arenaCount > target.windows) {
    if (arenaCount > OpenClTarget::maxWindows)
      fail(cudaErrorLaunchOutOfResources,
           "kernel '" + name + "' follows pointers, so it can reach at most " +
               std::to_string(OpenClTarget::maxWindows) + " buffers, and memory is in " +
               std::to_string(arenaCount));
    return changed(&OpenClTarget::windows, OpenClTarget::maxWindows);
  }
  if (followsPointers && generation != session.arenas.generation())
    listArenas();
  plan.fillArguments(words.data(), launch, {.globals = globals, .windows = arenaStarts.data()});

  if (!target.windows && !staysInSvm())
    return changed(&OpenClTarget::windows, Hardware::usualWindows);

  if (!session.mirrors.empty()) {
    if (followsPointers)
      session.mirrors.lendAll();
    for (size_t index = 0; index < words.size(); ++index)
      if (passings[index].isProgramPointer)
        session.mirrors.lend(asPointer(words[index]));
  }

  for (cl_uint index = 0; index < words.size(); ++index) {
    const Passing &passing = passings[index];
    if (passing.form == Form::Image && !session.images.find(asPointer(words[index]), passing.size))
      return changed(&OpenClTarget::hasImages, false);
    expect(pass(index), "pass an argument to a kernel");
  }
  return std::nullopt;
}

// An SVM argument must point into an allocation. OpenCL allows a null one too, but NVIDIA's driver
// then keeps the argument's previous value.
bool Executable::staysInSvm() const {
  for (size_t index = 0; index < words.size(); ++index) {
    if (!passings[index].isProgramPointer)
      continue;
    const Arena *arena = session.arenas.containing(asPointer(words[index]));
    if (!arena || arena->kind == Arena::Kind::Mirrored)
      return false;
  }
  return !followsPointers || !session.mirrors.anyNeedsBuffer();
}

void Executable::listArenas() {
  arenaStarts.clear();
  for (const auto &[start, arena] : session.arenas.all())
    if (target.windows || arena.kind != Arena::Kind::Mirrored)
      arenaStarts.push_back(reinterpret_cast<uintptr_t>(start));
  if (target.windows)
    arenaStarts.resize(target.windows, arenaStarts.empty() ? 0 : arenaStarts.back());
  else if (!arenaStarts.empty())
    expect(cl().clSetKernelExecInfo(function, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                    arenaStarts.size() * sizeof(void *), arenaStarts.data()),
           "tell a kernel of shared virtual memory");
  generation = session.arenas.generation();
}

cl_int Executable::pass(cl_uint index) {
  const Passing &passing = passings[index];
  const void *pointer = asPointer(words[index]);
  auto passValue = [&](auto value) {
    return cl().clSetKernelArg(function, index, sizeof(decltype(value)), &value);
  };
  switch (passing.form) {
  case Form::Value:
    return passing.isSvmPointer ? cl().clSetKernelArgSVMPointer(function, index, pointer)
                                : cl().clSetKernelArg(function, index, passing.size, &words[index]);
  case Form::Buffer: {
    const Arena *arena = session.arenas.nearest(pointer);
    return passValue(arena ? cl_mem{arena->buffer} : nullptr);
  }
  case Form::BufferOffset: {
    const Arena *arena = session.arenas.nearest(pointer);
    return passValue(cl_ulong{arena ? arena->offsetOf(pointer) : 0});
  }
  case Form::Image:
    return passValue(session.images.find(pointer, passing.size));
  case Form::LocalMemory:
    return cl().clSetKernelArg(function, index,
                               std::max<size_t>(16, staticSharedBytes + words[index]), nullptr);
  }
  __builtin_unreachable();
}

void Executable::enqueue(const Launch &launch) {
  const ProgramGrid groups = plan.programs(launch.grid);
  if (launch.cooperative)
    checkCooperative(groups.total());
  std::array<size_t, 3> local, global;
  for (unsigned axis = 0; axis < 3; ++axis) {
    local[axis] = workGroup.value_or(axes(launch.block))[axis];
    global[axis] = local[axis] * groups.counts[axis];
  }
  cl_command_queue queue = session.streams.extend(launch.stream);
  Event first;
  const bool isWatched = session.hardware.compilesAtLaunch && !std::exchange(wasLaunched, true);
  if (cl_int status =
          cl().clEnqueueNDRangeKernel(queue, function, 3, nullptr, global.data(), local.data(), 0,
                                      nullptr, isWatched ? first.address() : nullptr))
    explainRefusal(status, local[0] * local[1] * local[2]);
  if (isWatched)
    session.firstLaunches.push_back(first);
  session.streams.start(queue);
}

void Executable::checkCooperative(uint64_t groups) const {
  const Hardware &hardware = session.hardware;
  if (groups > 1 && !hardware.runsGroupsTogether)
    fail(cudaErrorNotSupported,
         "a cooperative launch of kernel '" + name +
             "' needs forward progress between work-groups, which OpenCL does not guarantee and '" +
             hardware.name + "' is not known to give");
  if (groups > hardware.computeUnits)
    fail(cudaErrorCooperativeLaunchTooLarge,
         "a cooperative launch of kernel '" + name + "' has " + std::to_string(groups) +
             " work-groups, but forward progress between work-groups holds only up to " +
             std::to_string(hardware.computeUnits) + " (CL_DEVICE_MAX_COMPUTE_UNITS)");
}

void Executable::explainRefusal(cl_int status, size_t workItems) const {
  const std::string problem =
      "OpenCL cannot launch kernel '" + name + "' (" + statusName(status) + ")";
  if (errorFor(status) != cudaErrorLaunchOutOfResources)
    fail(errorFor(status), problem);
  auto show = [&](cl_kernel_work_group_info question) {
    return std::to_string(
        info<size_t>(cl().clGetKernelWorkGroupInfo, function, session.hardware.id, question));
  };
  fail(cudaErrorLaunchOutOfResources,
       problem + ": a work-group has " + std::to_string(workItems) + " work-items of the " +
           show(CL_KERNEL_WORK_GROUP_SIZE) + " allowed (CL_KERNEL_WORK_GROUP_SIZE), and " +
           show(CL_KERNEL_LOCAL_MEM_SIZE) + " bytes of local memory of the " +
           std::to_string(target.localBytes) + " allowed (CL_DEVICE_LOCAL_MEM_SIZE)");
}

} // namespace weft::runtime::opencl
