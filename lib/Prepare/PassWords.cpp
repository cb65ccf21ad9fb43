//===- PassWords.cpp - Give a called function a signature that fits registers -===//
//
//   {i1, double} @f(ptr byval(float2) %a, i64 %b)  ->  <4 x i32> @f(i32, i32, i64)
//
// A pointer or a scalar of one or two words is passed as it is, and anything else as the words of
// its image in memory. What does not fit goes in a struct of the caller's, whose address comes
// last. Both sides of the call are written with local variables, which SROA later removes.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// A larger struct is passed by the address of the caller's copy.
constexpr unsigned maxStructWords = 8, pointerWords = 2;

/// How a parameter or the result travels.
struct Passage {
  enum Kind : uint8_t { Direct, Words, Memory };
  Kind kind;
  Type *type;
  /// Whether the value is the address of a `type`, which travels in its place.
  bool isIndirect = false;
  /// How many words, or the field of the struct in memory.
  unsigned number = 0;
};

class Convention {
public:
  explicit Convention(Function &function) : layout(function.getDataLayout()) {
    unsigned room = maxCallWords;
    result = plan(function.getReturnType(), /*isIndirect=*/false, room);
    room = maxCallWords - pointerWords;
    for (Argument &argument : function.args()) {
      Type *copied = argument.getParamByValType();
      bool isIndirect = copied && countWords(copied) <= std::min(maxStructWords, room);
      parameters.push_back(plan(isIndirect ? copied : argument.getType(), isIndirect, room));
    }
    overflow = StructType::get(function.getContext(), overflowFields);
  }

  FunctionType *signature() const {
    IRBuilder<> builder(overflow->getContext());
    SmallVector<Type *> types;
    for (const Passage &passage : parameters) {
      if (passage.kind == Passage::Direct)
        types.push_back(passage.type);
      else if (passage.kind == Passage::Words)
        types.append(passage.number, builder.getInt32Ty());
    }
    if (!overflowFields.empty())
      types.push_back(builder.getPtrTy());
    return FunctionType::get(resultType(builder), types, /*isVarArg=*/false);
  }

  /// Fills `stub`, which has the original signature, with a call of `callee`.
  void defineCaller(Function &stub, Function &callee) const {
    IRBuilder<> builder(BasicBlock::Create(stub.getContext(), "entry", &stub));
    Value *memory = builder.CreateAlloca(overflow);
    SmallVector<Value *> arguments;
    for (auto [passage, argument] : zip_equal(parameters, stub.args())) {
      if (passage.kind == Passage::Direct) {
        arguments.push_back(&argument);
        continue;
      }
      Value *image = placeFor(builder, passage, memory);
      if (passage.isIndirect)
        builder.CreateMemCpy(image, Align(4), &argument, argument.getParamAlign(),
                             layout.getTypeAllocSize(passage.type));
      else
        builder.CreateStore(&argument, image);
      for (unsigned word = 0; passage.kind == Passage::Words && word < passage.number; ++word)
        arguments.push_back(builder.CreateLoad(builder.getInt32Ty(), wordOf(builder, image, word)));
    }
    if (!overflowFields.empty())
      arguments.push_back(memory);
    Value *returned = builder.CreateCall(&callee, arguments);
    if (result.kind != Passage::Direct) {
      Value *image = placeFor(builder, result, memory);
      for (unsigned word = 0; result.kind == Passage::Words && word < result.number; ++word)
        builder.CreateStore(builder.CreateExtractElement(returned, word),
                            wordOf(builder, image, word));
      returned = builder.CreateLoad(result.type, image);
    }
    createReturn(builder, returned);
  }

  /// Fills `callee` with a call of the original `function`.
  void defineCallee(Function &callee, Function &function) const {
    IRBuilder<> builder(BasicBlock::Create(callee.getContext(), "entry", &callee));
    if (DISubprogram *scope = callee.getSubprogram())
      builder.SetCurrentDebugLocation(
          DILocation::get(callee.getContext(), scope->getLine(), 0, scope));
    Value *memory = overflowFields.empty() ? nullptr : std::prev(callee.arg_end());
    Argument *next = callee.arg_begin();
    SmallVector<Value *> arguments;
    for (const Passage &passage : parameters) {
      if (passage.kind == Passage::Direct) {
        arguments.push_back(next++);
        continue;
      }
      Value *image = placeFor(builder, passage, memory);
      for (unsigned word = 0; passage.kind == Passage::Words && word < passage.number; ++word)
        builder.CreateStore(next++, wordOf(builder, image, word));
      arguments.push_back(passage.isIndirect ? image : builder.CreateLoad(passage.type, image));
    }
    Value *returned = builder.CreateCall(&function, arguments);
    if (result.kind != Passage::Direct) {
      Value *image = placeFor(builder, result, memory);
      Value *stored = builder.CreateStore(returned, image);
      returned = result.kind == Passage::Words ? PoisonValue::get(callee.getReturnType()) : stored;
      for (unsigned word = 0; result.kind == Passage::Words && word < result.number; ++word)
        returned = builder.CreateInsertElement(
            returned, builder.CreateLoad(builder.getInt32Ty(), wordOf(builder, image, word)), word);
    }
    createReturn(builder, returned);
  }

private:
  unsigned countWords(Type *type) const {
    return type->isVoidTy() ? 0 : divideCeil(layout.getTypeAllocSize(type), 4);
  }

  Passage plan(Type *type, bool isIndirect, unsigned &room) {
    unsigned words = countWords(type);
    if (words > room || (words == 0 && !type->isVoidTy() && !isIndirect)) {
      overflowFields.push_back(type);
      return {Passage::Memory, type, isIndirect, static_cast<unsigned>(overflowFields.size() - 1)};
    }
    room -= words;
    bool isDirect = type->isVoidTy() || type->isPointerTy() || type->isFloatTy() ||
                    type->isDoubleTy() || type->isIntegerTy(32) || type->isIntegerTy(64);
    return {isDirect && !isIndirect ? Passage::Direct : Passage::Words, type, isIndirect, words};
  }

  Type *resultType(IRBuilder<> &builder) const {
    if (result.kind == Passage::Words)
      return FixedVectorType::get(builder.getInt32Ty(), result.number);
    return result.kind == Passage::Direct ? result.type : builder.getVoidTy();
  }

  Value *placeFor(IRBuilder<> &builder, const Passage &passage, Value *memory) const {
    if (passage.kind == Passage::Memory)
      return builder.CreateStructGEP(overflow, memory, passage.number);
    // Local variables have to stay in the entry block, which is split at the call.
    BasicBlock *entry = builder.GetInsertBlock();
    AllocaInst *image = IRBuilder<>(entry, entry->begin())
                            .CreateAlloca(ArrayType::get(builder.getInt32Ty(), passage.number));
    // The source may have aligned a struct to more than its fields need.
    image->setAlignment(std::max(Align(16), layout.getABITypeAlign(passage.type)));
    return image;
  }

  static Value *wordOf(IRBuilder<> &builder, Value *image, unsigned word) {
    return builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), image, word);
  }

  static void createReturn(IRBuilder<> &builder, Value *value) {
    builder.CreateRet(value->getType()->isVoidTy() ? nullptr : value);
  }

  const DataLayout &layout;
  Passage result;
  SmallVector<Passage> parameters;
  SmallVector<Type *> overflowFields;
  StructType *overflow;
};

void checkStack(Function &callee) {
  CallInst *call = instructionsOf<CallInst>(callee).front();
  IRBuilder<> builder(call);
  Value *isFull = emitBuiltin(builder, "stack_is_full", builder.getInt1Ty());
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(isFull, call, /*Unreachable=*/false,
                                MDBuilder(callee.getContext()).createUnlikelyBranchWeights()));
  emitTrap(builder);
}

} // namespace

Function *passWords(Function &function) {
  Module &module = *function.getParent();
  const bool recurses = isRecursive(function);
  const Convention convention(function);
  Function *stub = Function::Create(function.getFunctionType(), GlobalValue::ExternalLinkage,
                                    function.getName() + ".stub", module);
  stub->setAttributes(function.getAttributes());
  function.replaceAllUsesWith(stub);
  // The copy of a struct is made once, where the stub is inlined.
  for (Argument &argument : function.args())
    argument.removeAttr(Attribute::ByVal);

  Function *callee = Function::Create(convention.signature(), GlobalValue::ExternalLinkage,
                                      function.getName() + ".called", module);
  if (DISubprogram *original = function.getSubprogram())
    callee->setSubprogram(MDNode::replaceWithDistinct(original->clone()));
  convention.defineCaller(*stub, *callee);
  convention.defineCallee(*callee, function);
  if (recurses)
    checkStack(*callee);
  return callee;
}

} // namespace weft::prepare
