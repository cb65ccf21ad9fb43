//===- Build.cpp - Carry out a request ------------------------------------===//
//
// Sources become objects, in a temporary folder unless they are what was asked for. Those then go
// to the device link and to the host's linker or archiver.
//
//===----------------------------------------------------------------------===//

#include "Build.h"

#include "DeviceLink.h"
#include "FileImage.h"
#include "HostArguments.h"
#include "weft/Support/InputFiles.h"
#include "weft/Support/Installation.h"
#include "weft/Support/OutputFiles.h"
#include "weft/Support/Subprocess.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft::nvcc {
namespace {

std::string withExtension(StringRef path, StringRef extension) {
  SmallString<256> result(path);
  sys::path::replace_extension(result, extension);
  return std::string(result);
}

class Builder {
public:
  Builder(const Request &request, StringRef temporaryFolder)
      : request(request), temporaryFolder(temporaryFolder) {}

  Error run() {
    switch (request.action) {
    case Action::Preprocess:
    case Action::ListDependencies:
      return forEachSource([&](const Input &input) { return preprocess(input); });
    case Action::Compile:
      return forEachSource([&](const Input &input) {
        std::string object = outputOr(objectName(input));
        return compile(input, object, object);
      });
    default:
      return compileAndCombine();
    }
  }

private:
  Error forEachSource(function_ref<Error(const Input &)> step) {
    auto sources = to_vector(make_filter_range(
        request.inputs, [](const Input &input) { return input.language != Language::Linkable; }));
    if (sources.size() > 1 && !request.output.empty())
      return createStringError("'-o' names one file, but there are several to compile");
    for (const Input &input : sources)
      if (Error error = step(input))
        return error;
    return Error::success();
  }

  Error compileAndCombine() {
    Arguments objects;
    for (const Input &input : request.inputs) {
      if (input.language == Language::Linkable) {
        objects.push_back(input.path);
        continue;
      }
      objects.push_back(temporaryPath(objectName(input)));
      if (Error error = compile(input, objects.back(), inOutputFolder(objectName(input))))
        return error;
    }
    if (request.action == Action::DeviceLink)
      return deviceLink(objects, outputOr("a_dlink.o"), /*evenIfEmpty=*/true).takeError();
    if (request.action == Action::Archive)
      return archive(objects, outputOr("a.a"));
    return link(objects, outputOr("a.out"));
  }

  Error preprocess(const Input &input) {
    bool onlyRule = request.action == Action::ListDependencies;
    std::string output = request.output.empty() ? "-" : request.output;
    Arguments dependencies =
        dependencyArguments(request.dependencies, inOutputFolder(objectName(input)),
                            onlyRule ? output : withExtension(objectName(input), "d"));
    if (input.language != Language::Cuda)
      return runHostCompiler(input, dependencies, "-E", onlyRule ? "/dev/null" : output);

    Expected<CudaSource> source = open(input, dependencies);
    Expected<std::string> text = source ? source->preprocess() : source.takeError();
    if (!text)
      return text.takeError();
    return onlyRule ? Error::success() : writeFiles({{output, *text}});
  }

  /// `ruleTarget` is what a dependency file calls the object.
  Error compile(const Input &input, const std::string &object, const std::string &ruleTarget) {
    Arguments dependencies =
        dependencyArguments(request.dependencies, ruleTarget, withExtension(ruleTarget, "d"));
    if (input.language != Language::Cuda)
      return runHostCompiler(input, dependencies, "-c", object);

    // CMake learns the default architecture from this line.
    announce({"weftcc", "-arch", "compute_" + std::to_string(request.frontend.computeCapability),
              "-c", input.path, "-o", object});
    Expected<CudaSource> source = open(input, dependencies);
    Expected<FileImage> image = source ? buildImage(*source, request) : source.takeError();
    if (!image)
      return image.takeError();
    Expected<std::string> code =
        source->emitHostObject(image->bytes, image->omittedKernels, tableOf(image->pack));
    return code ? writeObject(object, *code, image->pack) : code.takeError();
  }

  static std::string tableOf(const std::optional<cpu::Pack> &pack) {
    return pack ? pack->tableSymbol() : "";
  }

  static Error writeObject(const std::string &path, const std::string &hostCode,
                           const std::optional<cpu::Pack> &pack) {
    Expected<std::string> code = pack ? pack->mergeWith(hostCode) : hostCode;
    return code ? writeFiles({{path, *code}}) : code.takeError();
  }

  Expected<CudaSource> open(const Input &input, const Arguments &dependencies) const {
    FrontendOptions options = frontendOptions(request);
    append_range(options.hostArguments, dependencies);
    return CudaSource::open(input.path, options);
  }

  /// Returns whether it wrote `output`.
  Expected<bool> deviceLink(const Arguments &objects, const std::string &output, bool evenIfEmpty) {
    LLVMContext context;
    std::optional<LinkedDeviceCode> linked;
    if (Error error = linkDeviceCode(request, objects, context).moveInto(linked))
      return error;
    if (!linked && !evenIfEmpty)
      return false;
    std::optional<cpu::Pack> pack;
    if (linked)
      if (Error error = prepareKernels(linked->module, request).moveInto(pack))
        return error;

    std::string source = temporaryPath("device_link.cpp"), object = temporaryPath("registration.o");
    if (Error error =
            writeFiles({{source, linked ? registrationSource(*linked, tableOf(pack)) : ""}}))
      return error;
    if (Error error = execute({request.frontend.hostCompiler, "-std=gnu++11", "-fPIC", "-w",
                               "-I" + installedPath("include"), "-c", source, "-o", object}))
      return error;
    Expected<std::string> code = readFile(object);
    if (!code)
      return code.takeError();
    if (Error error = writeObject(output, *code, pack))
      return error;
    return true;
  }

  Error archive(const Arguments &objects, const std::string &output) {
    // `ar` adds to an archive that exists.
    if (std::error_code code = sys::fs::remove(output))
      return createFileError(output, code);
    Arguments command = {"ar", "qcs", output};
    append_range(command, objects);
    return execute(command);
  }

  Error link(Arguments objects, const std::string &output) {
    if (Error error = checkTargetLibraries(request))
      return error;
    if (request.linkDeviceCode) {
      std::string linked = temporaryPath("device_link.o");
      Expected<bool> written = deviceLink(objects, linked, /*evenIfEmpty=*/false);
      if (!written)
        return written.takeError();
      if (*written)
        objects.push_back(linked);
    }
    if (Error error = execute(linkCommand(request, objects, output)); error || !request.run)
      return error;
    Arguments command = {sys::path::has_parent_path(output) ? output : "./" + output};
    append_range(command, request.runArguments);
    return execute(command);
  }

  Error runHostCompiler(const Input &input, const Arguments &dependencies, StringRef action,
                        const std::string &output) {
    Arguments command = hostCompileCommand(request, input.language);
    append_range(command, dependencies);
    append_values(command, action.str(), input.path, "-o", output);
    return execute(command);
  }

  Error execute(const Arguments &command) {
    announce(command);
    return runProgram(command);
  }

  void announce(const Arguments &command) const {
    if (request.verbose)
      printCommand(command, errs());
  }

  static std::string objectName(const Input &input) {
    return withExtension(sys::path::filename(input.path), "o");
  }

  std::string inOutputFolder(StringRef name) const {
    SmallString<256> path(request.outputFolder);
    sys::path::append(path, name);
    return std::string(path);
  }

  std::string outputOr(StringRef defaultName) const {
    return request.output.empty() ? inOutputFolder(defaultName) : request.output;
  }

  /// Numbered, since sources in different folders may share a name.
  std::string temporaryPath(StringRef name) {
    return formatv("{0}/{1}-{2}", temporaryFolder, temporaryCount++, name);
  }

  const Request &request;
  StringRef temporaryFolder;
  unsigned temporaryCount = 0;
};

} // namespace

Error build(const Request &request) {
  if (request.inputs.empty() && request.libraries.empty())
    return createStringError("no input files; see 'weftcc --help'");
  for (const Input &input : request.inputs)
    if (Error error = checkKeepsInput(request.output, input.path))
      return error;

  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("weftcc", folder))
    return createStringError("cannot create a temporary folder: " + code.message());
  Error result = Builder(request, folder).run();
  return joinErrors(std::move(result), errorCodeToError(sys::fs::remove_directories(folder)));
}

} // namespace weft::nvcc
