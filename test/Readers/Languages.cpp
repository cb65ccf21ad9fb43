//===- Languages.cpp - Fuzz inline PTX, SASS listings and nvcc's options --===//
#include "Readers.h"

#include "Driver/Nvcc/Request.h"
#include "Prepare/Passes.h"
#include "weft/Target/SASS/Compile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace weft::readers {

/// The text is that of an `asm` statement with an output and an input of each type, and a constant.
void readPtx(std::string_view bytes) {
  LLVMContext context;
  Module module("ptx", context);
  IRBuilder<> b(context);
  SmallVector<Type *> outputs = {b.getInt32Ty(), b.getFloatTy(), b.getInt64Ty(), b.getInt16Ty(),
                                 b.getDoubleTy()};
  SmallVector<Type *> inputs = outputs;
  inputs.push_back(b.getPtrTy());
  Function *function =
      Function::Create(FunctionType::get(StructType::get(context, outputs), inputs, false),
                       GlobalValue::ExternalLinkage, "function", module);
  b.SetInsertPoint(BasicBlock::Create(context, "", function));
  SmallVector<Value *> operands(make_pointer_range(function->args()));
  operands.push_back(b.getInt32(4));
  inputs.push_back(b.getInt32Ty());
  InlineAsm *assembly = InlineAsm::get(FunctionType::get(function->getReturnType(), inputs, false),
                                       bytes, "=r,=f,=l,=h,=d,r,f,l,h,d,l,n", true);
  b.CreateRet(b.CreateCall(assembly, operands));
  if (!errorToBool(prepare::translateInlinePtx(module)))
    expect(!verifyModule(module, &errs()), "translated PTX is valid LLVM IR");
}

void readListing(std::string_view bytes) {
  std::optional<std::string> printed =
      expectedToOptional(sass::assemble(bytes, "", sass::Output::Listing));
  if (!printed)
    return;
  std::optional<std::string> cubin =
      expectedToOptional(sass::assemble(bytes, "", sass::Output::Cubin));
  expect(cubin && cubin == expectedToOptional(sass::assemble(*printed, "", sass::Output::Cubin)),
         "a printed listing assembles to the same cubin");
}

/// Each line is an argument.
void readCommandLine(std::string_view bytes) {
  // A file of options could be any file on the machine.
  if (StringRef text = bytes; text.contains('@') || text.contains("opt"))
    return;
  std::vector<std::string> words;
  for (StringRef word : split(bytes, '\n'))
    words.push_back(word.str());
  nvcc::Request request;
  consumeError(nvcc::parseCommandLine(
      map_to_vector(words, [](const std::string &word) { return word.c_str(); }), request));
}

} // namespace weft::readers
