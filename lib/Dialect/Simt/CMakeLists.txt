weft_tablegen(WeftSimtIncGen include/weft/Dialect/Simt/SimtDialect.td
  SimtDialect.h.inc=-gen-dialect-decls SimtDialect.cpp.inc=-gen-dialect-defs
  SimtTypes.h.inc=-gen-typedef-decls SimtTypes.cpp.inc=-gen-typedef-defs
  SimtEnums.h.inc=-gen-enum-decls SimtEnums.cpp.inc=-gen-enum-defs
  SimtInterfaces.h.inc=-gen-op-interface-decls SimtInterfaces.cpp.inc=-gen-op-interface-defs
  SimtOps.h.inc=-gen-op-decls SimtOps.cpp.inc=-gen-op-defs)

weft_library(WeftSimtDialect
  SOURCES Kernel.cpp ScalarBuilder.cpp SimtDialect.cpp
  USES MLIR
  LINKS WeftSupport
  DEPENDS WeftSimtIncGen)
