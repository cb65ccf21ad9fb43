//===- Probes.cpp - One instruction from each optional feature ------------===//
//
// A program tries these when it starts. Asking the system would not do: older Linux kernels and
// emulators list few of RISC-V's extensions, and some call the draft vector extension 'v' too.
//
// The tables leave out what LLVM selects only for intrinsics that the back end never calls.
//
//===----------------------------------------------------------------------===//

#include "Probes.h"

#include "Machine.h"

#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;

namespace weft::cpu {
namespace {

struct Row {
  StringLiteral feature, assembly;
};

constexpr Row x86Rows[] = {
    {"sse3", "movshdup %xmm0, %xmm0"},
    {"ssse3", "pshufb %xmm0, %xmm0"},
    {"sse4.1", "pmulld %xmm0, %xmm0"},
    {"sse4.2", "pcmpgtq %xmm0, %xmm0"},
    {"sse4a", "extrq %xmm0, %xmm0"},
    {"popcnt", "popcnt $0, $0"},
    // Without the feature this runs as `bsr`, which gives zero.
    {"lzcnt", "lzcnt $0, $0"},
    {"movbe", "movbe (%rsp), %r11"},
    {"bmi", "andn %r11, %r11, %r11"},
    {"bmi2", "shlx %r11, %r11, %r11"},
    {"tbm", "blcfill %r11, %r11"},
    {"egpr", "movq %r16, %r11"},
    {"gfni", "gf2p8mulb %xmm0, %xmm0"},
    {"avx", "vpxor %xmm0, %xmm0, %xmm0"},
    {"f16c", "vcvtph2ps %xmm0, %xmm0"},
    {"fma", "vfmadd231ps %xmm0, %xmm0, %xmm0"},
    {"fma4", "vfmaddps %xmm0, %xmm0, %xmm0, %xmm0"},
    {"xop", "vprotd %xmm0, %xmm0, %xmm0"},
    {"avx2", "vpbroadcastd %xmm0, %xmm0"},
    {"avxvnni", "{vex} vpdpwssd %xmm0, %xmm0, %xmm0"},
    {"avxifma", "{vex} vpmadd52luq %xmm0, %xmm0, %xmm0"},
    {"avx512f", "kxorw %k1, %k1, %k1"},
    {"avx512bw", "kxord %k1, %k1, %k1"},
    {"avx512dq", "kxorb %k1, %k1, %k1"},
    {"avx512vl", "vpxord %xmm16, %xmm16, %xmm16"},
    {"avx512cd", "vplzcntd %zmm16, %zmm16"},
    {"avx512vbmi", "vpermb %zmm16, %zmm16, %zmm16"},
    {"avx512vbmi2", "vpshldvd %zmm16, %zmm16, %zmm16"},
    {"avx512vnni", "vpdpwssd %zmm16, %zmm16, %zmm16"},
    {"avx512ifma", "vpmadd52luq %zmm16, %zmm16, %zmm16"},
    {"avx512bitalg", "vpopcntb %zmm16, %zmm16"},
    {"avx512vpopcntdq", "vpopcntd %zmm16, %zmm16"},
    {"avx512bf16", "vcvtne2ps2bf16 %zmm16, %zmm16, %zmm16"},
    {"avx512fp16", "vmovw %r11d, %xmm16"},
    {"avx10.2", "vcvttps2dqs %xmm16, %xmm16"},
};

constexpr Row aarch64Rows[] = {
    {"lse", "stadd xzr, [sp]"},
    {"rcpc", "ldapr x15, [sp]"},
    {"rcpc-immo", "ldapur x15, [sp]"},
    {"cssc", "abs x15, x15"},
    {"rdm", "sqrdmlah v0.4s, v0.4s, v0.4s"},
    {"dotprod", "udot v0.4s, v0.16b, v0.16b"},
    {"i8mm", "usdot v0.4s, v0.16b, v0.16b"},
    {"sha3", "eor3 v0.16b, v0.16b, v0.16b, v0.16b"},
    {"fullfp16", "fabs h0, h0"},
    {"fp16fml", "fmlal v0.4s, v0.4h, v0.4h"},
    {"bf16", "bfcvtn v0.4h, v0.4s"},
    {"complxnum", "fcadd v0.4s, v0.4s, v0.4s, #90"},
    {"fptoint", "frint32z s0, s0"},
    {"sve", "cntb x15"},
    {"sve2", "mul z0.s, z0.s, z0.s"},
    {"sve2p1", "zipq1 z0.s, z0.s, z0.s"},
};

/// The bytes in a register. To the draft extension this type is illegal, so there it gives zero.
constexpr StringLiteral readVectorBytes = "vsetvli $0, zero, e8, m1, ta, ma";

#define WEFT_VECTOR(instruction) "vsetivli zero, 1, e16, m1, ta, ma\n" instruction
constexpr Row riscVRows[] = {
    {"v", readVectorBytes},
    {"zba", "sh1add t6, t6, t6"},
    {"zbb", "clz t6, t6"},
    {"zbs", "bset t6, t6, t6"},
    {"zbkb", "pack t6, t6, t6"},
    {"zcb", "c.not a5\nc.not a5"},
    {"zicond", "czero.eqz t6, t6, t6"},
    {"zabha", "amoadd.b zero, zero, (sp)"},
    {"zacas", "amocas.d zero, zero, (sp)"},
    {"zalasr", "ld.aq t6, (sp)"},
    {"zfa", "fli.s ft0, 1.0"},
    {"zfhmin", "fmv.h.x ft0, zero"},
    {"zfh", "fsgnj.h ft0, ft0, ft0"},
    {"zvfhmin", WEFT_VECTOR("vfwcvt.f.f.v v2, v1")},
    {"zvfh", WEFT_VECTOR("vfsgnj.vv v1, v1, v1")},
    {"zvkb", WEFT_VECTOR("vandn.vv v1, v1, v1")},
    {"zvbb", WEFT_VECTOR("vclz.v v1, v1")},
    {"xandesperf", "nds.lea.h t6, t6, t6"},
    {"xtheadba", "th.addsl t6, t6, t6, 1"},
    {"xtheadbb", "th.ff1 t6, t6"},
    {"xtheadbs", "th.tst t6, t6, 1"},
    {"xtheadcondmov", "th.mveqz t6, t6, t6"},
    {"xtheadmac", "th.mula t6, t6, t6"},
    {"xtheadmemidx", "th.lrd t6, sp, zero, 0"},
    {"xventanacondops", "vt.maskc t6, t6, t6"},
    {"xmipscmov", "mips.ccmov t6, t6, t6, t6"},
};
#undef WEFT_VECTOR

/// In the order of `Architecture`.
constexpr ArrayRef<Row> tables[] = {x86Rows, aarch64Rows, riscVRows};

} // namespace

std::vector<Probe> listProbes(const Processor &processor) {
  std::unique_ptr<MCSubtargetInfo> instructions = describeInstructions(processor);
  std::vector<Probe> probes;
  for (const Row &row : tables[static_cast<size_t>(processor.architecture)])
    if (hasFeature(*instructions, row.feature))
      probes.push_back({row.feature.str(), row.assembly});
  if (processor.hasRvv)
    probes.push_back({"zvl" + std::to_string(processor.vectorBits) + "b", readVectorBytes,
                      processor.vectorBits / 8});
  return probes;
}

} // namespace weft::cpu
