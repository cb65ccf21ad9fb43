//===- Interface.cpp - A file's kernels and variables, as C++ sees them ---===//
//
// A stored module knows only the sizes of parameters. A caller in another language also needs their
// names, what pointers point to, and how structs are laid out. Only the compiler and the Python
// package read this, and they are released together, so this is not a stored format.
//
// A variable `__weft_instance_N = &kernel<...>` makes Clang instantiate a template, and settles
// which kernel that spelling means. Such a kernel lists N among its "instances".
//
//===----------------------------------------------------------------------===//

#include "Interface.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Expr.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace weft {
namespace {

/// Number formats that CUDA's headers wrap in a class.
constexpr std::pair<StringLiteral, StringLiteral> wrappedFormats[] = {
    {"__half", "float"},
    {"__nv_bfloat16", "bfloat"},
    {"__nv_fp8_e4m3", "e4m3"},
    {"__nv_fp8_e5m2", "e5m2"},
};

json::Value text(StringRef bytes) { return json::fixUTF8(bytes); }

class TypeDescriber {
public:
  explicit TypeDescriber(clang::ASTContext &context) : context(context) {}

  /// A struct may point to itself, so pointers are followed only once.
  json::Object describe(clang::QualType type, bool followsPointers = true) {
    json::Object result{{"spelling", text(type.getAsString(context.getPrintingPolicy()))},
                        {"const", context.getBaseElementType(type).isConstQualified()},
                        {"kind", "opaque"}};
    if (type->isIncompleteType() || type->isFunctionType())
      return result;
    if (type->isReferenceType())
      type = context.getPointerType(type.getNonReferenceType());
    result["bytes"] = context.getTypeSizeInChars(type).getQuantity();
    result["alignment"] = context.getTypeAlignInChars(type).getQuantity();

    if (type->isPointerType() && followsPointers) {
      result["kind"] = "pointer";
      result["element"] = describe(type->getPointeeType(), /*followsPointers=*/false);
    } else if (StringRef kind = scalarKind(type); !kind.empty()) {
      result["kind"] = kind;
    } else if (const auto *array = context.getAsConstantArrayType(type)) {
      result["kind"] = "array";
      result["count"] = array->getZExtSize();
      result["element"] = describe(array->getElementType(), followsPointers);
    } else if (const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
      json::Array fields;
      if (addFields(*record, 0, followsPointers, fields)) {
        result["kind"] = "struct";
        result["fields"] = std::move(fields);
      }
    }
    return result;
  }

private:
  static StringRef scalarKind(clang::QualType type) {
    if (const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl())
      for (auto [name, kind] : wrappedFormats)
        if (record->getIdentifier() && record->getName() == name)
          return kind;
    if (type->isBooleanType())
      return "bool";
    // The source does not say whether these are signed.
    if (type->isSpecificBuiltinType(clang::BuiltinType::Char_S) ||
        type->isSpecificBuiltinType(clang::BuiltinType::Char_U) || type->isEnumeralType() ||
        type->isPointerType())
      return "bits";
    if (type->isIntegerType())
      return type->isSignedIntegerType() ? "int" : "uint";
    if (type->isBFloat16Type())
      return "bfloat";
    return type->isRealFloatingType() ? "float" : "";
  }

  /// Returns whether the record is no more than a list of fields.
  bool addFields(const clang::CXXRecordDecl &record, int64_t startBytes, bool followsPointers,
                 json::Array &fields) {
    if (record.isUnion() || record.isDynamicClass())
      return false;
    const clang::ASTRecordLayout &layout = context.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier &specifier : record.bases()) {
      const clang::CXXRecordDecl *base = specifier.getType()->getAsCXXRecordDecl();
      if (!addFields(*base, startBytes + layout.getBaseClassOffset(base).getQuantity(),
                     followsPointers, fields))
        return false;
    }
    for (const clang::FieldDecl *field : record.fields()) {
      if (field->isBitField() || field->getType()->isIncompleteType())
        return false;
      int64_t offsetBytes = static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
      fields.push_back(json::Object{{"name", text(field->getName())},
                                    {"offset", startBytes + offsetBytes},
                                    {"type", describe(field->getType(), followsPointers)}});
    }
    return true;
  }

  clang::ASTContext &context;
};

json::Value qualifiedName(const clang::NamedDecl &declaration) {
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  raw_string_ostream os(name);
  declaration.getNameForDiagnostic(os, policy, /*Qualified=*/true);
  return text(name);
}

json::Array findInstances(const clang::FunctionDecl &kernel) {
  clang::ASTContext &context = kernel.getASTContext();
  json::Array numbers;
  for (unsigned number = 0;; ++number) {
    clang::IdentifierInfo &name = context.Idents.get("__weft_instance_" + std::to_string(number));
    const auto *variable =
        context.getTranslationUnitDecl()->lookup(&name).find_first<clang::VarDecl>();
    if (!variable || !variable->hasInit())
      return numbers;
    const auto *address = dyn_cast<clang::UnaryOperator>(variable->getInit()->IgnoreParenCasts());
    const clang::Decl *named =
        address ? address->getSubExpr()->getReferencedDeclOfCallee() : nullptr;
    if (named && named->getCanonicalDecl() == kernel.getCanonicalDecl())
      numbers.push_back(number);
  }
}

/// Like `float32`, `bool` or `bits8`: the one kind of number that a type is made of. May be empty.
std::string nameNumber(const json::Object &type) {
  StringRef kind = type.getString("kind").value_or("");
  if (kind == "array")
    return nameNumber(*type.getObject("element"));
  if (const json::Array *fields = type.getArray("fields")) {
    auto names = map_to_vector(*fields, [](const json::Value &field) {
      return nameNumber(*field.getAsObject()->getObject("type"));
    });
    return !names.empty() && all_equal(names) ? names.front() : "";
  }
  if (!is_contained({"int", "uint", "bits", "float", "bfloat"}, kind))
    return kind == "bool" ? "bool" : "";
  return kind.str() + std::to_string(8 * type.getInteger("bytes").value_or(0));
}

/// For launchers that take slots: maps `parameter:offset:bytes` to a "name" like `span.data`, and a
/// "type", which is the name of a number, after a `*` for a pointer.
void addScalars(const json::Object &type, const std::string &name, size_t parameter,
                int64_t offsetBytes, json::Object &scalars) {
  auto number = [](const json::Object &object, StringRef key) {
    return object.getInteger(key).value_or(0);
  };
  const json::Object *element = type.getObject("element");
  if (const json::Array *fields = type.getArray("fields")) {
    for (const json::Value &value : *fields) {
      const json::Object &field = *value.getAsObject();
      StringRef own = field.getString("name").value_or("");
      addScalars(*field.getObject("type"), own.empty() ? name : name + "." + own.str(), parameter,
                 offsetBytes + number(field, "offset"), scalars);
    }
  } else if (type.get("count")) {
    for (int64_t index = 0; index < number(type, "count"); ++index)
      addScalars(*element, formatv("{0}[{1}]", name, index), parameter,
                 offsetBytes + index * number(*element, "bytes"), scalars);
  } else {
    scalars[formatv("{0}:{1}:{2}", parameter, offsetBytes, number(type, "bytes")).str()] =
        json::Object{{"name", name},
                     {"type", element ? "*" + nameNumber(*element) : nameNumber(type)}};
  }
}

json::Object describeKernel(const clang::FunctionDecl &kernel, StringRef symbol) {
  TypeDescriber types(kernel.getASTContext());
  json::Array parameters;
  json::Object scalars;
  for (auto [index, parameter] : enumerate(kernel.parameters())) {
    json::Object type = types.describe(parameter->getType());
    addScalars(type, json::fixUTF8(parameter->getName()), index, 0, scalars);
    parameters.push_back(
        json::Object{{"name", text(parameter->getName())}, {"type", std::move(type)}});
  }
  return json::Object{{"symbol", text(symbol)},
                      {"name", qualifiedName(kernel)},
                      {"instances", findInstances(kernel)},
                      {"parameters", std::move(parameters)},
                      {"scalars", std::move(scalars)}};
}

/// Leaves out shared variables, constants, and those of Weft's own headers.
bool isReachableFromHost(const clang::VarDecl &variable) {
  const clang::SourceManager &sources = variable.getASTContext().getSourceManager();
  return !variable.hasAttr<clang::CUDASharedAttr>() && !variable.isStaticLocal() &&
         !variable.getType().isConstant(variable.getASTContext()) &&
         !sources.isInSystemHeader(variable.getLocation());
}

} // namespace

json::Object describeInterface(clang::CodeGenerator &generator) {
  json::Array kernels, variables;
  for (GlobalObject &global : generator.GetModule()->global_objects()) {
    if (global.isDeclaration())
      continue;
    const clang::Decl *declaration = generator.GetDeclForMangledName(global.getName());
    if (const auto *function = dyn_cast_or_null<clang::FunctionDecl>(declaration)) {
      if (function->hasAttr<clang::CUDAGlobalAttr>())
        kernels.push_back(describeKernel(*function, global.getName()));
    } else if (const auto *variable = dyn_cast_or_null<clang::VarDecl>(declaration);
               variable && isReachableFromHost(*variable)) {
      // No host code names a static variable here, so it would be taken for a constant.
      global.setLinkage(GlobalValue::ExternalLinkage);
      cast<GlobalVariable>(global).setExternallyInitialized(true);
      TypeDescriber types(variable->getASTContext());
      variables.push_back(
          json::Object{{"symbol", text(global.getName())},
                       {"name", qualifiedName(*variable)},
                       {"type", types.describe(variable->getType(), /*followsPointers=*/false)}});
    }
  }
  return json::Object{{"kernels", std::move(kernels)}, {"variables", std::move(variables)}};
}

} // namespace weft
