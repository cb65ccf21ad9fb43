// The helpers that a translated kernel may need. A file gets only the sections that it uses, and
// those that they name. Of two sections with one name, the first that suits the device is taken:
// `ptx>=N` asks for NVIDIA's compiler and that compute capability. In a pattern, $0 is the name of
// the copy and $1 a type; for atomics, $1 is the space, $2 the type, $3 the new value, $4 the
// integer of that width and $5 its compare-and-swap.

// A function that takes a `__local` pointer is always inlined. If an array's address were
// propagated into it instead, PoCL would leave that array as one variable for all work-groups.

//--- any
// The source may reach the same bytes at several types.
typedef $1 __attribute__((may_alias)) $0;

//--- weft_half_to_float
static float weft_half_to_float(ushort bits) { return vload_half(0, (const half *)&bits); }

//--- weft_float_to_half ptx>=1
static ushort weft_float_to_half(float x) {
  ushort bits;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

//--- weft_float_to_half
static ushort weft_float_to_half(float x) {
  ushort __attribute__((may_alias)) bits;
  vstore_half_rte(x, 0, (half *)&bits);
  return isnan(x) ? 0x7FFF : bits;
}

//--- weft_bfloat_to_float
static float weft_bfloat_to_float(ushort bits) { return as_float((uint)bits << 16); }

//--- weft_float_to_bfloat
static ushort weft_float_to_bfloat(float x) {
  uint bits = as_uint(x);
  return isnan(x) ? 0x7FFF : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

//--- weft_round_to_odd
// A float that rounds to 16 bits as x itself would.
static float weft_round_to_odd(double x) {
  float nearest = (float)x;
  if (!islessgreater((double)nearest, x))
    return nearest;
  return as_float((as_uint(nearest) - (fabs((double)nearest) > fabs(x))) | 1);
}

//--- weft_fma_to_odd
// A float that rounds to 16 bits as a * b + c would, given that the product is exact.
static float weft_fma_to_odd(float a, float b, float c) {
  float product = a * b, sum = fma(a, b, c), part = sum - product;
  float error = (product - (sum - part)) + (c - part);
  if (!islessgreater(error, 0.0f))
    return sum;
  return as_float((as_uint(sum) - ((as_int(error) ^ as_int(sum)) < 0)) | 1);
}

//--- weft_multiply_float ptx>=1
// A product that the assembler may not fuse with a sum.
static float weft_multiply_float(float a, float b) {
  __asm__("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

//--- weft_multiply_double ptx>=1
// A product that the assembler may not fuse with a sum.
static double weft_multiply_double(double a, double b) {
  __asm__("mul.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
  return a;
}

//--- magnitude
static u$1 $0($1 x) { return x < 0 ? -(u$1)x : x; }

//--- count_trailing_zeros
static $1 $0($1 x) { return popcount(($1)(~x & (x - 1))); }

//--- weft_rank
// The work-item's number in its group. Each 32 in a row are a warp.
static int weft_rank(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

//--- weft_lane ptx>=1
static int weft_lane(void) {
  int lane;
  __asm__("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

//--- weft_lane
static int weft_lane(void) { return weft_rank() & 31; }

//--- weft_sync_warp ptx>=1
static void weft_sync_warp(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

//--- weft_fence ptx>=1
static void weft_fence(void) { __asm__ volatile("membar.gl;" ::: "memory"); }

//--- clock
static long $0(void) {
  long time;
  __asm__ volatile("mov.u64 %0, %%$1;" : "=l"(time) : : "memory");
  return time;
}

//--- weft_shuffle ptx>=1
// The value that another lane of the warp holds. The whole warp calls this.
static int weft_shuffle(int value, int lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane) : "memory");
  return value;
}

//--- weft_shuffle
// The value that another lane of the warp holds. The whole group calls this.
__attribute__((always_inline))
static int weft_shuffle(int value, int lane, __local int *exchange) {
  exchange[weft_rank()] = value;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  value = exchange[(weft_rank() & ~31) | (lane & 31)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

//--- weft_ballot ptx>=1
// A bit for each lane of the warp that votes true. The whole warp calls this.
static int weft_ballot(int vote) {
  __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "+r"(vote) : : "memory");
  return vote;
}

//--- weft_warp_or ptx>=1
// The union of the bits of a warp's lanes, each of which may set only its own.
static int weft_warp_or(int bit) { return weft_ballot(bit); }

//--- weft_warp_or
// The union of the bits of a warp's lanes. The whole group calls this.
__attribute__((always_inline))
static int weft_warp_or(int bits, __local int *exchange) {
  int first = weft_rank() & ~31;
  int end = min(first + 32, (int)(get_local_size(0) * get_local_size(1) * get_local_size(2)));
  exchange[weft_rank()] = bits;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int lane = first; lane < end; ++lane)
    bits |= exchange[lane];
  barrier(CLK_LOCAL_MEM_FENCE);
  return bits;
}

//--- weft_group_count ptx>=1
// How many work-items of the group vote true. The whole group calls this.
static int weft_group_count(int vote) {
  __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %0, 0; bar.red.popc.u32 %0, 0, p; }"
               : "+r"(vote) : : "memory");
  return vote;
}

//--- weft_group_count
// How many work-items of the group vote true. The whole group calls this.
__attribute__((always_inline))
static int weft_group_count(int vote, __local int *exchange) {
  if (weft_rank() == 0)
    exchange[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (vote)
    atomic_inc(exchange);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  int count = exchange[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return count;
}

//--- mma
// Adds a product of matrices to sums, all of which are spread over the warp.
static float4 $0(int a0, int a1, int a2, int a3, int b0, int b1, float c0, float c1,
    float c2, float c3) {
  __asm__ volatile("mma.sync.aligned.m16n8k$2.row.col.f32.$1.$1.f32 "
                   "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
                   : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
  return (float4)(c0, c1, c2, c3);
}

//--- weft_atomic_fadd_global_float ptx>=1
static float weft_atomic_fadd_global_float(volatile __global void *address, float value) {
  __asm__ volatile("atom.global.add.f32 %0, [%1], %0;" : "+f"(value) : "l"(address) : "memory");
  return value;
}

//--- weft_atomic_fadd_global_double ptx>=60
static double weft_atomic_fadd_global_double(volatile __global void *address, double value) {
  __asm__ volatile("atom.global.add.f64 %0, [%1], %0;" : "+d"(value) : "l"(address) : "memory");
  return value;
}

//--- atomic_by_swapping
static $2 $0(volatile $1 void *address, $2 value) {
  volatile $1 $4 *word = (volatile $1 $4 *)address;
  for ($4 seen = *word;;) {
    $2 old = as_$2(seen);
    $4 found = $5(word, seen, as_$4($3));
    if (found == seen)
      return old;
    seen = found;
  }
}

//--- atomic_in_half_word
static ushort $0(volatile $1 void *address, ushort value) {
  uint misalignment = (size_t)address & 2, shift = 8 * misalignment;
  volatile $1 uint *word = (volatile $1 uint *)((volatile $1 char *)address - misalignment);
  for (uint seen = *word;;) {
    ushort old = seen >> shift;
    uint found = atomic_cmpxchg(word, seen, seen ^ ((uint)(old ^ $3) << shift));
    if (found == seen)
      return old;
    seen = found;
  }
}

//--- atomic_in_private
static $2 $0(volatile void *address, $2 value) {
  $2 old = *(volatile $2 *)address;
  *(volatile $2 *)address = $3;
  return old;
}

//--- swap_in_private
static $1 $0(volatile $1 *address, $1 expected, $1 value) {
  $1 old = *address;
  *address = old == expected ? value : old;
  return old;
}

//--- log1p
// Some libraries lose the sign of a result that is zero.
static $1 $0($1 x) { return copysign(log1p(x), x); }

//--- sinpi
// Some libraries lose the sign of a result that is zero.
static $1 $0($1 x) { return x == rint(x) && isfinite(x) ? 0 * x : sinpi(x); }

//--- cospi
// Some libraries give a result that is zero a sign.
static $1 $0($1 x) { return cospi(x) + 0; }

//--- tgamma
// Some libraries lose the sign of a result that is zero.
static $1 $0($1 x) {
  $1 value = tgamma(x);
  return value == 0 && fmod(floor(x), ($1)2) != 0 ? -fabs(value) : value;
}

//--- weft_rcbrt
static double weft_rcbrt(double x) {
  double y = 1 / cbrt(x);
  if (!isnormal(y))
    return y;
  double square = y * y, product = x * y;
  double error = fma(product, square, -1.0) + (fma(x, y, -product) * square + product * fma(y, y, -square));
  return fma(y, error / -3, y);
}

//--- weft_rhypot
static double weft_rhypot(double x, double y) {
  double large = fmax(fabs(x), fabs(y));
  if (!isfinite(x) || !isfinite(y) || large == 0)
    return 1 / hypot(x, y);
  int exponent = ilogb(large);
  double a = ldexp(large, -exponent), b = ldexp(fmin(fabs(x), fabs(y)), -exponent);
  double sum = fma(a, a, b * b), low = (fma(a, a, -sum) + b * b) + fma(b, b, -(b * b));
  double root = 1 / sqrt(sum), square = root * root;
  double error = fma(sum, square, -1.0) + (low * square + sum * fma(root, root, -square));
  return ldexp(fma(root, error / -2, root), -exponent);
}

//--- weft_erfcx
static double weft_erfcx(double x) {
  if (x > 3) {
    // Laplace's continued fraction.
    double denominator = x;
    for (int depth = 60; depth > 0; --depth)
      denominator = x + 0.5 * depth / denominator;
    return M_2_SQRTPI / 2 / denominator;
  }
  double value = exp(x * x) * erfc(x);
  return isinf(value) ? value : fma(value, fma(x, x, -(x * x)), value);
}

//--- weft_invert_erf
// The t >= 0 at which erf is p and erfc is q. The caller knows the smaller one exactly.
static double weft_invert_erf(double p, double q) {
  if (!(q > 0))
    return q == 0 ? HUGE_VAL : NAN;
  // Winitzki's approximation, then Newton's method; in the tail, on the logarithm of erfc.
  double logarithm = log(q * (1 + p)), middle = M_2_PI / 0.147 + logarithm / 2;
  double t = p < 0.5 ? p / M_2_SQRTPI : sqrt(sqrt(middle * middle - logarithm / 0.147) - middle);
  for (int trip = 0; trip < 5; ++trip) {
    if (p < 0.5)
      t += (p - erf(t)) * exp(t * t) / M_2_SQRTPI;
    else if (t < 3)
      t += log(erfc(t) / q) * weft_erfcx(t) / M_2_SQRTPI;
    else
      t += (fma(-t, t, -log(q)) + log(weft_erfcx(t))) * weft_erfcx(t) / M_2_SQRTPI;
  }
  return t;
}

//--- weft_erfinv
static double weft_erfinv(double x) { return copysign(weft_invert_erf(fabs(x), 1 - fabs(x)), x); }

//--- weft_erfcinv
static double weft_erfcinv(double x) {
  return copysign(weft_invert_erf(fabs(1 - x), x > 1 ? 2 - x : x), 1 - x);
}

//--- weft_normcdf
static double weft_normcdf(double x) {
  double t = -x * M_SQRT1_2, value = erfc(t) / 2;
  // In the tail, the rounding of t matters.
  double rest = fma(-x, M_SQRT1_2, -t) + x * 4.833646656726457e-17;
  return t > 0 && t < 30 ? value - rest * exp(-t * t) * (M_2_SQRTPI / 2) : value;
}

//--- weft_normcdfinv
static double weft_normcdfinv(double x) { return 0 - M_SQRT2 * weft_erfcinv(2 * x); }

//--- weft_bessel_i
// The power series of I0 or I1, whose terms all have one sign. Past the clamp, both overflow.
static double weft_bessel_i(double x, int order) {
  if (isnan(x))
    return x;
  // Each term is kept with its rounding error, which would otherwise build up.
  double h = clamp(x, -720.0, 720.0) / 2, term = order ? h : 1, low = 0, sum = term, lost = 0;
  for (int k = 1; fabs(term) > fabs(sum) * 0x1p-60; ++k) {
    for (int divisor = k, factor = 0; factor < 2; divisor += order, ++factor) {
      double ratio = h / divisor, next = term * ratio;
      low = fma(term, ratio, -next) + (term * (fma(-ratio, (double)divisor, h) / divisor) + low * ratio);
      term = next;
    }
    double total = sum + term, part = total - sum;
    lost += (sum - (total - part)) + (term - part) + low;
    sum = total;
  }
  return isinf(sum) || sum == 0 ? sum : sum + lost;
}

//--- weft_cyl_bessel_i0
static double weft_cyl_bessel_i0(double x) { return weft_bessel_i(x, 0); }

//--- weft_cyl_bessel_i1
static double weft_cyl_bessel_i1(double x) { return copysign(weft_bessel_i(x, 1), x); }

//--- weft_bessel_far
// Hankel's expansion of J and Y of order 0 or 1.
static double2 weft_bessel_far(double x, int order) {
  double2 sum = (double2)(1, 0), term = sum;
  for (int k = 1; k < 24; ++k) {
    term = (double2)(-term.y, term.x) * ((4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x));
    sum += term;
  }
  double2 phase = (double2)(sin(x) + cos(x), sin(x) - cos(x));
  if (order)
    phase = (double2)(phase.y, -phase.x);
  return (sum.x * phase + sum.y * (double2)(-phase.y, phase.x)) * (M_2_SQRTPI / 2 / sqrt(x));
}

//--- weft_bessel
// J0, J1, Y0 and Y1 of an x that is not negative.
static double4 weft_bessel(double x) {
  if (isnan(x) || isinf(x))
    return (double4)(1 / x);
  if (x == 0)
    return (double4)(1, 0, -HUGE_VAL, -HUGE_VAL);
  if (x > 25)
    return (double4)(weft_bessel_far(x, 0), weft_bessel_far(x, 1)).xzyw;
  double j0 = 1 - x * x / 4, j1 = x / 2 * (1 - x * x / 8), even = -x * x / 8, odd = -x / 2;
  if (x > 1e-6) {
    // Miller's recurrence, which also sums Neumann's series.
    double scale = 0;
    j0 = 1, j1 = even = odd = 0;
    for (int k = (int)x + 14; k > 0; --k) {
      double below = 4 * k / x * j0 - j1, weight = (k % 2 ? -1.0 : 1.0) / k;
      scale += 2 * j0, even += weight * j0, odd += weight * (below - j1);
      j1 = below;
      j0 = (4 * k - 2) / x * j1 - j0;
    }
    scale += j0;
    j0 /= scale, j1 /= scale, even /= scale, odd /= scale;
  }
  double logarithm = log(x) - 0.11593151565841245;
  return (double4)(j0, j1, M_2_PI * (logarithm * j0 - 2 * even),
                   M_2_PI * (logarithm * j1 + odd) - M_2_PI * j0 / x);
}

//--- weft_j0
static double weft_j0(double x) { return weft_bessel(fabs(x)).x; }

//--- weft_j1
static double weft_j1(double x) { return copysign(1.0, x) * weft_bessel(fabs(x)).y; }

//--- weft_y0
static double weft_y0(double x) { return x < 0 ? NAN : weft_bessel(x).z; }

//--- weft_y1
static double weft_y1(double x) { return x < 0 ? NAN : weft_bessel(x).w; }
