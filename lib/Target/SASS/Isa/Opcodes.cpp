//===- Opcodes.cpp - The table of instructions and their encodings --------===//
//
// A row gives the bits that never vary, where the operands go, and a field for each `{}` in the
// mnemonic. `make check-sass` has nvdisasm read back every opcode in every form.
//
//===----------------------------------------------------------------------===//

#include "Isa/Opcodes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// The suffixes that a field stands for, by value. "." is no suffix, and "-" an unused value.
struct Field {
  unsigned position;
  StringLiteral suffixes;
};

constexpr Field integerCompare{76, "- .LT .EQ .LE .GT .NE .GE"};
constexpr Field floatCompare{76,
                             "- .LT .EQ .LE .GT .NE .GE .NUM .NAN .LTU .EQU .LEU .GTU .NEU .GEU"};
constexpr Field combine{74, ".AND .OR"};
constexpr Field sign{73, ".U32 ."};
constexpr Field flush{80, ". .FTZ"};
constexpr Field rounding{78, ". .RM .RP .RZ"};
constexpr Field toInteger{78, ". .FLOOR .CEIL .TRUNC"};
constexpr Field fromSigned32{74, ".U32 ."}, fromSigned64{74, ".U64 .S64"};
constexpr Field toSigned32{72, ".U32 ."}, toSigned64{72, ".U64 .S64"};
constexpr Field loadSize{73, ".U8 .S8 .U16 .S16 . .64 .128"};
constexpr Field storeSize{73, ".U8 - .U16 - . .64 .128"};
constexpr Field load70{77, "- - - .CONSTANT.SYS - - - .SYS .STRONG.CTA - .STRONG.GPU .STRONG.SYS"};
constexpr Field load80{77, ". - - - .CONSTANT .STRONG.SM - .STRONG.GPU - - .STRONG.SYS"};
constexpr Field store70{77, "- - - - - - - .SYS .STRONG.CTA - .STRONG.GPU .STRONG.SYS"};
constexpr Field store80{77, ". - - - - .STRONG.SM - .STRONG.GPU - - .STRONG.SYS"};
constexpr Field scope70{77, "- - - - - - - - .STRONG.CTA - .STRONG.GPU .STRONG.SYS"};
constexpr Field scope80{77, "- - - - - .STRONG.SM - .STRONG.GPU - - .STRONG.SYS"};
constexpr Field update{87, ".ADD .MIN .MAX - - .AND .OR .XOR .EXCH"};
constexpr Field reduction{87, ".ADD .MIN .MAX - - .AND .OR .XOR"};
constexpr Field integers70{73, ". .S32 .64 - - .S64"}, integers90{73, ". .S32 .64 .S64"};
constexpr Field floats70{73, "- - - .F32.FTZ.RN - - .F64.RN"};
constexpr Field floats90{73, "- - - - - - - - - .F32.FTZ.RN - - - - - .F64.RN"};
constexpr Field transposed{78, ".M88 .MT88"};
constexpr Field swapSize{73, ". - .64"};

constexpr uint8_t sized = 0;
constexpr Slot result(uint8_t width) { return {Slot::Result, 16, width}; }
constexpr Slot source(uint8_t position, uint8_t width) { return {Slot::Register, position, width}; }
constexpr Slot number(uint8_t position, uint8_t bits) { return {Slot::Number, position, bits}; }
constexpr Slot predicate(uint8_t at) { return {Slot::Predicate, at, 1, Slot::Integer, '!'}; }
constexpr Slot literal(const char *text) { return {.kind = Slot::Literal, .text = text}; }
constexpr Slot negatable(Slot::Kind kind, char prefix = '-') {
  return {kind, 0, 1, Slot::Integer, prefix};
}
constexpr Slot f32(Slot::Kind kind) { return {kind, 0, 1, Slot::Float, '-', true}; }
constexpr Slot f64(Slot::Kind kind) { return {kind, 0, 2, Slot::Double, '-', true}; }

constexpr Slot::Kind inA = Slot::A, inB = Slot::B, inC = Slot::C, inBOrC = Slot::BOrC;
constexpr Slot d = result(1), d2 = result(2), dSized = result(sized);
constexpr Slot a{inA}, b{inB}, c{inC};
constexpr Slot b2{inB, 0, 2, Slot::NoImmediate}, c2{inC, 0, 2, Slot::NoImmediate};
constexpr Slot pd{Slot::PredicateResult, 81}, p = predicate(87);
constexpr Slot pt = literal("PT"), notPt = literal("!PT");
constexpr Slot address{Slot::Address, 24, 1}, address64{Slot::Address, 24, 2};
constexpr Slot copyTarget{
    .kind = Slot::Address, .position = 16, .offsetPosition = 44, .offsetBits = 20};
constexpr Slot copySource{
    .kind = Slot::Address, .position = 24, .width = 2, .offsetPosition = 32, .offsetBits = 12};
constexpr Slot data = source(32, sized), moreData = source(64, sized);
constexpr Slot barrier{Slot::ConvergenceBarrier, 16, 4}, target{Slot::Target};
constexpr Slot movedBarrier{Slot::ConvergenceBarrier, 24, 4};
constexpr Slot lowHalf{.kind = Slot::Register, .position = 32, .text = ".H0_H0"};
constexpr Slot byRows{.kind = Slot::Register, .position = 24, .width = 4, .text = ".ROW"};
constexpr Slot byColumns{.kind = Slot::Register, .position = 32, .width = 2, .text = ".COL"};

/// UR4, which holds the descriptor of global memory, in the field at bit 32.
constexpr uint64_t descriptor = uint64_t{4} << 32;
/// Marks the instructions that name it in either field.
constexpr uint64_t usesDescriptor = 1 << 27;

struct Row {
  unsigned firstSm, lastSm;
  StringLiteral mnemonic;
  Unit unit;
  uint64_t low, high;
  std::initializer_list<Slot> syntax;
  std::initializer_list<Field> fields = {};
};

using enum Unit;

// clang-format off
const Row rows[] = {
  // Integers.
  {70, 90, "MOV",               Alu, 0x002, 0xf00,     {d, b}},
  {70, 90, "SEL",               Alu, 0x007, 0,         {d, a, b, p}},
  {70, 90, "IADD3",             Alu, 0x010, 0x7ffe000, {d, negatable(inA), negatable(inB), {Slot::Register, 64, 1, Slot::Integer, '-'}}},
  {70, 90, "IADD3",             Alu, 0x010, 0x7f1e000, {d, pd, negatable(inA), negatable(inB), source(64, 1)}},
  {70, 90, "IADD3.X",           Alu, 0x010, 0x07fe4ff, {d, negatable(inA, '~'), negatable(inB, '~'), literal("RZ"), p, notPt}},
  {70, 90, "LEA",               Alu, 0x011, 0x78e00ff, {d, a, b, number(75, 5)}},
  {70, 90, "LEA",               Alu, 0x011, 0x78000ff, {d, pd, a, b, number(75, 5)}},
  {70, 90, "LEA.HI.X",          Alu, 0x011, 0x00f0400, {d, a, b, source(64, 1), number(75, 5), p}},
  {70, 90, "LOP3.LUT",          Alu, 0x012, 0x78e0000, {d, a, b, source(64, 1), number(72, 8), notPt}},
  {70, 90, "IABS",              Alu, 0x013, 0,         {d, b}},
  {70, 90, "PRMT",              Alu, 0x016, 0,         {d, a, b, c}},
  {75, 89, "IMNMX{}",           Alu, 0x017, 0,         {d, a, b, p}, {sign}},
  {90, 90, "VIMNMX{}",          Alu, 0x048, 0x07e0000, {d, a, b, p}, {{72, ".U32 ."}}},
  {70, 90, "SHF{}{}{}{}",       Alu, 0x019, 0,         {d, a, b, c}, {{76, ".L .R"}, {75, ". .W"}, {73, ".S64 .U64 .S32 .U32"}, {80, ". .HI"}}},
  {70, 90, "ISETP{}{}{}",       Alu, 0x00c, 0x0700070, {pd, pt, a, b, p}, {integerCompare, sign, combine}},
  {70, 90, "ISETP{}{}{}.EX",    Alu, 0x00c, 0x0700100, {pd, pt, a, b, p, predicate(68)}, {integerCompare, sign, combine}},
  {70, 90, "PLOP3.LUT",         Alu, 0x81c, 0x0700000, {pd, pt, p, predicate(77), predicate(68), {Slot::SplitNumber, 64, 8}, literal("0x0")}},
  {70, 90, "IMAD",              Fma, 0x024, 0x78e0200, {d, a, b, negatable(inC)}},
  {70, 90, "IMAD.WIDE{}",       WideProduct, 0x025, 0x78e0000, {d2, a, b, c2}, {sign}},
  {70, 90, "FLO.U32",           Transcendental, 0x100, 0xe0000, {d, b}},
  {70, 90, "BREV",              Transcendental, 0x101, 0,       {d, b}},
  {70, 90, "POPC",              Transcendental, 0x109, 0,       {d, b}},

  // Floating point.
  {70, 90, "FSEL",              Alu, 0x008, 0,        {d, f32(inA), f32(inB), p}},
  {70, 90, "FMNMX",             Alu, 0x009, 0,        {d, f32(inA), f32(inB), p}},
  {70, 90, "FSETP{}{}",         Alu, 0x00b, 0x700000, {pd, pt, f32(inA), f32(inB), p}, {floatCompare, combine}},
  {70, 90, "FMUL{}{}",          Fma, 0x020, 0x400000, {d, f32(inA), f32(inB)}, {flush, rounding}},
  {70, 90, "FADD{}{}",          Fma, 0x021, 0,        {d, f32(inA), f32(inBOrC)}, {flush, rounding}},
  {70, 90, "FFMA{}{}",          Fma, 0x023, 0,        {d, f32(inA), f32(inB), f32(inC)}, {flush, rounding}},
  {70, 90, "FFMA.SAT",          Fma, 0x023, 0x2000,   {d, f32(inA), f32(inB), f32(inC)}},
  {70, 90, "DMUL{}",            Double, 0x028, 0,        {d2, f64(inA), f64(inB)}, {rounding}},
  {70, 90, "DADD{}",            Double, 0x029, 0,        {d2, f64(inA), f64(inC)}, {rounding}},
  {70, 90, "DSETP{}{}",         Double, 0x02a, 0x700000, {pd, pt, f64(inA), f64(inBOrC), p}, {floatCompare, combine}},
  {70, 90, "DSETP{}.AND",       Double, 0x02a, 0x700000, {pd, pt, f64(inA), f64(inBOrC), p}, {{76, ".MIN - - - - - - - - - - - - - - .MAX"}}},
  {70, 90, "DFMA{}",            Double, 0x02b, 0,        {d2, f64(inA), f64(inB), f64(inC)}, {rounding}},
  {70, 90, "HADD2",             Half, 0x230, 0,        {d, source(24, 1), source(32, 1)}},
  {70, 90, "HFMA2",             Half, 0x231, 0,        {d, source(24, 1), source(32, 1), source(64, 1)}},
  {80, 90, "HFMA2.BF16_V2",     Half, 0x231, 0x200000, {d, source(24, 1), source(32, 1), source(64, 1)}},
  {70, 90, "HMUL2",             Half, 0x232, 0,        {d, source(24, 1), source(32, 1)}},
  {80, 90, "HMNMX2{}",          Half, 0x240, 0,        {d, source(24, 1), source(32, 1), p}, {{85, ". .BF16_V2"}}},
  {70, 90, "FCHK",              Transcendental, 0x302, 0, {pd, source(24, 1), source(32, 1)}},
  {70, 90, "MUFU{}",            Transcendental, 0x108, 0, {d, f32(inB)}, {{74, ".COS .SIN .EX2 .LG2 .RCP .RSQ"}}},
  {70, 90, "MUFU{}",            Transcendental, 0x308, 0, {d, source(32, 1)}, {{74, "- - - - - - .RCP64H .RSQ64H"}}},

  // Conversions.
  {70, 75, "HADD2.F32",         Half, 0x20000000'ff000230, 0x4900, {d, literal("-RZ.H0_H0"), lowHalf}},
  {80, 90, "HADD2.F32",         Half, 0x20000000'ff000230, 0x4100, {d, literal("-RZ"), lowHalf}},
  {80, 86, "F2FP{}.PACK_AB",    Alu,  0x03e, 0xff,     {d, source(24, 1), {inB, 0, 1, Slot::Float}}, {{76, ". .BF16"}}},
  {89, 90, "F2FP{}.F32.PACK_AB", Alu, 0x03e, 0xff,     {d, source(24, 1), {inB, 0, 1, Slot::Float}}, {{76, ".F16 .BF16"}}},
  {86, 90, "I2FP.F32{}",        Alu,  0x045, 0x201000, {d, b}, {{74, ".U32 .S32"}}},
  {70, 90, "F2F.F16.F32",       Transcendental, 0x104, 0x200800, {d, f32(inB)}},
  {70, 90, "F2F.F16.F64",       Transcendental, 0x110, 0x300800, {d, f64(inB)}},
  {70, 90, "F2F.F32.F64",       Transcendental, 0x110, 0x301000, {d, f64(inB)}},
  {70, 90, "F2F.F64.F32",       Transcendental, 0x110, 0x201800, {d2, f32(inB)}},
  {70, 90, "F2I{}{}{}.NTZ",     Transcendental, 0x105, 0x203000, {d, f32(inB)}, {flush, toSigned32, toInteger}},
  {70, 90, "F2I{}{}",           Transcendental, 0x111, 0x201800, {d2, f32(inB)}, {toSigned64, toInteger}},
  {70, 90, "F2I{}.F64{}",       Transcendental, 0x111, 0x301000, {d, f64(inB)}, {toSigned32, toInteger}},
  {70, 90, "F2I{}.F64{}",       Transcendental, 0x111, 0x301800, {d2, f64(inB)}, {toSigned64, toInteger}},
  {70, 90, "I2F{}{}",           Transcendental, 0x106, 0x201000, {d, b}, {fromSigned32, rounding}},
  {70, 90, "I2F{}",             Transcendental, 0x112, 0x301000, {d, b2}, {fromSigned64}},
  {70, 90, "I2F.F64{}",         Transcendental, 0x112, 0x201800, {d2, b}, {fromSigned32}},
  {70, 90, "I2F.F64{}",         Transcendental, 0x112, 0x301800, {d2, b2}, {fromSigned64}},
  {70, 90, "FRND{}",            Transcendental, 0x107, 0x201000, {d, f32(inB)}, {toInteger}},
  {70, 90, "FRND.F64{}",        Transcendental, 0x113, 0x301800, {d2, f64(inB)}, {toInteger}},

  // Constants and special registers.
  {70, 90, "S2R",               Special, 0x919, 0,        {d, {Slot::SpecialRegister, 72, 8}}},
  // A clock's value comes as late as a vote's.
  {70, 90, "CS2R",              Vote,    0x805, 0x10000, {d2, {Slot::SpecialRegister, 72, 8}}},
  {70, 90, "LDC",               Special, 0xff000b82, 0x800, {d, {Slot::Constant}}},
  {75, 90, "ULDC{}",            Uniform, 0xab9, 0,        {{Slot::UniformResult, 16, sized}, {Slot::Constant, 0, sized}}, {{73, "- - - - . .64"}}},

  // Loads and stores.
  {70, 75, "LDG.E{}{}",         Global, 0x381,              0x01e0100, {dSized, address64}, {loadSize, load70}},
  {80, 90, "LDG.E{}{}",         Global, 0x981 | descriptor, 0xc1e1100, {dSized, address64}, {loadSize, load80}},
  {70, 75, "STG.E{}{}",         Global, 0x386,              0x0100100, {address64, data}, {storeSize, store70}},
  {80, 90, "STG.E{}{}",         Global, 0x986,              0xc101104, {address64, data}, {storeSize, store80}},
  {70, 90, "LDL{}",             Global, 0x983,              0x0100000, {dSized, address}, {loadSize}},
  {70, 90, "STL{}",             Global, 0x387,              0x0100000, {address, data}, {storeSize}},
  {70, 90, "LDS{}",             Shared, 0x984,              0,         {dSized, address}, {loadSize}},
  {70, 90, "STS{}",             Shared, 0x388,              0,         {address, data}, {storeSize}},

  {75, 90, "LDSM.16{}",         Shared, 0x83b,              0,         {d, address}, {transposed}},
  {75, 90, "LDSM.16{}.2",       Shared, 0x83b,              0x100,     {d2, address}, {transposed}},
  {75, 90, "LDSM.16{}.4",       Shared, 0x83b,              0x200,     {result(4), address}, {transposed}},

  // Asynchronous copies. A group's scoreboard counts until its copies have arrived.
  {80, 90, "LDGSTS.E{}",          Global, 0xfae, 0xb921044, {copyTarget, copySource}, {{73, "- - - - . .64"}}},
  {80, 90, "LDGSTS.E.BYPASS.128", Global, 0xfae, 0xb901c44, {copyTarget, copySource}},
  {80, 90, "LDGDEPBAR",           Global, 0x9af, 0,         {}},
  {80, 90, "DEPBAR.LE",           Fence,  0x8000'0000091a, 0, {literal("SB0"), number(38, 6)}},

  // Atomics.
  {70, 75, "ATOMG.E{}{}{}",     Global, 0x3a8, 0x01e01ff, {pt, dSized, address64, data}, {update, integers70, scope70}},
  {80, 89, "ATOMG.E{}{}{}",     Global, 0x9a8, 0x81e01c4, {pt, dSized, address64, data}, {update, integers70, scope80}},
  {90, 90, "ATOMG.E{}{}{}",     Global, 0x9a8, 0x81e01c4, {pt, dSized, address64, data}, {update, integers90, scope80}},
  {70, 75, "ATOMG.E.ADD{}{}",   Global, 0x3a8, 0x01e01ff, {pt, dSized, address64, data}, {floats70, scope70}},
  {80, 89, "ATOMG.E.ADD{}{}",   Global, 0x9a8, 0x81e01c4, {pt, dSized, address64, data}, {floats70, scope80}},
  {90, 90, "ATOMG.E.ADD{}{}",   Global, 0x9a3, 0x81e01c4, {pt, dSized, address64, data}, {floats90, scope80}},
  {70, 75, "RED.E{}{}{}",       Global, 0x98e, 0x0100100, {address64, data}, {reduction, integers70, scope70}},
  {80, 89, "RED.E{}{}{}",       Global, 0x98e, 0xc100184, {address64, data}, {reduction, integers70, scope80}},
  {90, 90, "REDG.E{}{}{}",      Global, 0x98e, 0xc100184, {address64, data}, {reduction, integers90, scope80}},
  {70, 75, "RED.E.ADD{}{}",     Global, 0x98e, 0x0100100, {address64, data}, {floats70, scope70}},
  {80, 89, "RED.E.ADD{}{}",     Global, 0x98e, 0xc100184, {address64, data}, {floats70, scope80}},
  {90, 90, "REDG.E.ADD{}{}",    Global, 0x9a6, 0xc100184, {address64, data}, {floats90, scope80}},
  {70, 75, "ATOMG.E.CAS{}{}",   Global, 0x3a9, 0x01e0100, {pt, dSized, address64, data, moreData}, {swapSize, scope70}},
  {80, 90, "ATOMG.E.CAS{}{}",   Global, 0x3a9, 0x01e0100, {pt, dSized, address64, data, moreData}, {swapSize, scope80}},
  {70, 90, "ATOMS{}{}",         Shared, 0x38c, 0,         {d, address, source(32, 1)}, {update, {73, ". .S32"}}},
  {70, 90, "ATOMS.EXCH.64",     Shared, 0x38c, 0x4000400, {d2, address, source(32, 2)}},
  {70, 90, "ATOMS.CAS{}",       Shared, 0x38d, 0,         {dSized, address, data, moreData}, {swapSize}},

  // Warps and tensor cores.
  {70, 90, "VOTE.ANY",          Vote,   0x806, 0xe0100, {d, pt, p}},
  {70, 90, "SHFL.IDX",          Shared, 0x00001f00'00000589, 0xe0000, {pt, d, source(24, 1), source(32, 1), literal("0x1f")}},
  {70, 90, "SHFL{}",            Shared, 0x00001f00'00000f89, 0xe0000, {pt, d, source(24, 1), number(53, 5), literal("0x1f")}, {{58, "- - .DOWN .BFLY"}}},
  {75, 90, "HMMA.1688.F32",       Tensor, 0x23c, 0x01000,  {result(4), source(24, 2), source(32, 1), source(64, 4)}},
  {80, 90, "HMMA.16816.F32{}",    Tensor, 0x23c, 0x01800,  {result(4), source(24, 4), source(32, 2), source(64, 4)}, {{82, ". .BF16"}}},
  {80, 90, "HMMA.1688.F32.TF32",  Tensor, 0x23c, 0x81000,  {result(4), source(24, 4), source(32, 2), source(64, 4)}},
  {80, 90, "IMMA.16832{}{}",      Tensor, 0x237, 0x400c00, {result(4), byRows, byColumns, source(64, 4)}, {{76, ".U8 .S8"}, {78, ".U8 .S8"}}},

  // Barriers and fences.
  {70, 75, "BAR.SYNC",                    Fence, 0xb1d, 0,       {literal("0x0")}},
  {80, 90, "BAR.SYNC.DEFER_BLOCKING",     Fence, 0xb1d, 0x10000, {literal("0x0")}},
  {70, 75, "BAR.RED.POPC",                Fence, 0xb1d, 0x04000, {literal("0x0"), p}},
  {80, 90, "BAR.RED.POPC.DEFER_BLOCKING", Fence, 0xb1d, 0x14000, {literal("0x0"), p}},
  {70, 90, "B2R.RESULT",        Special, 0x31c, 0xe4000, {d}},
  {70, 90, "MEMBAR.SC{}",       Fence, 0x992, 0, {}, {{76, ".CTA - .GPU .SYS"}}},
  {70, 90, "ERRBAR",            Fence, 0x9ab, 0, {}},
  {90, 90, "CGAERRBAR",         Fence, 0x5ab, 0, {}},
  {70, 90, "CCTL.IVALL",        Fence, 0xff00098f, 0x2000000, {}},

  // Control.
  {70, 90, "NOP",               Alu,    0x918, 0,         {}},
  {70, 90, "BSSY",              Alu,    0x945, 0x3800000, {barrier, target}},
  {70, 90, "BMOV.32.CLEAR",     Special, 0x355, 0x100000, {d, movedBarrier}},
  {70, 90, "BMOV.32",           Special, 0x356, 0,        {movedBarrier, source(32, 1)}},
  {70, 90, "BSYNC",             Branch, 0x941, 0x3800000, {barrier}},
  {70, 90, "BREAK",             Branch, 0x942, 0x3800000, {barrier}},
  {70, 90, "BRA",               Branch, 0x947, 0x3800000, {target}},
  {70, 89, "WARPSYNC",          Branch, 0x348, 0x3800000, {source(32, 1)}},
  {90, 90, "WARPSYNC",          Branch, 0x348, 0x3800000, {source(24, 1)}},
  {70, 90, "YIELD",             Branch, 0x946, 0x3800000, {}},
  {70, 90, "MOV.LABEL",         Alu,    0x802, 0xf00,     {d, target}},
  {70, 90, "CALL.REL.NOINC",    Branch, 0x944, 0x3c00000, {target}},
  {70, 90, "RET.REL.NODEC",     Branch, 0x950, 0x3c00000, {source(24, 2), target}},
  {70, 90, "EXIT",              Branch, 0x94d, 0x3800000, {}},
};

constexpr SpecialRegister specialRegisterTable[] = {
  {"SR_LANEID", laneIdRegister}, {"SR_CLOCKLO", clockRegister}, {"SR_GLOBALTIMERLO", nanosecondsRegister},
  {"SR_TID.X", threadIdxRegister},  {"SR_TID.Y", threadIdxRegister + 1},  {"SR_TID.Z", threadIdxRegister + 2},
  {"SR_CTAID.X", blockIdxRegister}, {"SR_CTAID.Y", blockIdxRegister + 1}, {"SR_CTAID.Z", blockIdxRegister + 2},
};
// clang-format on

Opcode makeOpcode(const Row &row, StringRef name, Word bits) {
  Opcode opcode{name.str(), bits, row.unit, row.syntax, {}};
  opcode.readsDescriptor = row.unit == Global && (row.high & usesDescriptor);
  for (Slot &slot : opcode.syntax) {
    if (slot.width == sized)
      slot.width = name.contains("128") ? 4 : name.contains("64") ? 2 : 1;
    if (slot.kind != Slot::Literal)
      opcode.slots.push_back(slot);
    opcode.results += slot.kind <= Slot::UniformResult;
  }
  return opcode;
}

/// Adds an opcode for each way to fill the `{}` in `rest` from `fields`.
void expand(const Row &row, const std::string &start, StringRef rest, ArrayRef<Field> fields,
            Word bits, std::deque<Opcode> &opcodes) {
  if (fields.empty())
    return opcodes.push_back(makeOpcode(row, start + rest.str(), bits));
  auto [before, after] = rest.split("{}");
  for (auto [value, suffix] : enumerate(to_vector(split(fields.front().suffixes, ' ')))) {
    if (suffix == "-")
      continue;
    Word chosen = bits;
    chosen.set(fields.front().position, 4, value);
    expand(row, (start + before + (suffix == "." ? "" : suffix)).str(), after, fields.drop_front(),
           chosen, opcodes);
  }
}

} // namespace

void Word::set(unsigned position, unsigned bits, uint64_t value) {
  value &= maskTrailingOnes<uint64_t>(bits);
  if (position >= 64) {
    high |= value << (position - 64);
    return;
  }
  low |= value << position;
  if (position + bits > 64)
    high |= value >> (64 - position);
}

InstructionSet::InstructionSet(const Architecture &architecture) : architecture(architecture) {
  for (const Row &row : rows)
    if (row.firstSm <= architecture.sm && architecture.sm <= row.lastSm)
      expand(row, "", row.mnemonic, row.fields, {row.low, row.high}, opcodes);
  for (const Opcode &opcode : opcodes)
    byName[opcode.name].push_back(&opcode);
}

ArrayRef<const Opcode *> InstructionSet::forms(StringRef name) const {
  auto found = byName.find(name);
  return found == byName.end() ? ArrayRef<const Opcode *>() : found->second;
}

const Opcode &InstructionSet::get(StringRef name, unsigned operands) const {
  for (const Opcode *opcode : forms(name))
    if (opcode->slots.size() == operands)
      return *opcode;
  reportFatalInternalError("the SASS back end has no '" + name + "' with " + Twine(operands) +
                           " operands");
}

ArrayRef<SpecialRegister> specialRegisters() { return specialRegisterTable; }

} // namespace weft::sass
