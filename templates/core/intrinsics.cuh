// Everything that is specific to the GPU: thread indices, inline PTX and its fallbacks.
// The other templates are plain C++, so the tests run them on the host by replacing this file.
#pragma once

#include "templates/core/tuning.cuh"
#include "templates/core/types.cuh"

namespace redux::kernel {

template <class To, class From>
inline To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Keeps the compiler from putting off the work on a value until its first use.
template <class T>
inline const T* compute_now(const T* pointer) {
  const void* address = pointer;  // NVRTC 13.0 fails on a pointer to a struct of one byte
  asm volatile("" : "+l"(address));
  return static_cast<const T*>(address);
}

inline i32 compute_now(i32 number) {
  asm volatile("" : "+r"(number));
  return number;
}

inline void trap_if(bool condition) {
  if (condition) __trap();
}

// Threads and blocks

inline u32 thread_index() { return threadIdx.x; }
inline u32 block_index() { return blockIdx.x; }
inline void sync_block() { __syncthreads(); }
inline bool sync_block_any(bool vote) { return __syncthreads_or(vote); }

// The block's one instance of T in shared memory, uninitialised.
template <class T>
inline T& block_shared() {
  alignas(greater<u64>(alignof(T), 16))
      __shared__ u8 bytes[sizeof(T)];  // as bytes, since T may have initialisers
  return *reinterpret_cast<T*>(bytes);
}

// Programmatic dependent launch lets a kernel start before the one ahead of it has ended. Every
// thread calls this before its first global access.
inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Only where our own second pass is next. A caller's kernel may be launched as a dependent one and
// never wait, as CUB's merge sort is when it is built for an older GPU.
inline void let_second_pass_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Warps. All 32 lanes take part, and all get the result.

inline u32 shuffle_xor(u32 word, int mask) { return __shfl_xor_sync(~0U, word, mask); }

inline u32 shuffle_from(u32 word, u32 lane) { return __shfl_sync(~0U, word, lane); }

// The first lanes get their own.
inline u32 shuffle_up(u32 word, u32 apart) { return __shfl_up_sync(~0U, word, apart); }

inline bool warp_all(bool vote) { return __all_sync(~0U, vote); }

// A bit for each lane that votes yes, and for each that has the same word.
inline u32 warp_ballot(bool vote) { return __ballot_sync(~0U, vote); }
inline u32 warp_match(u32 word) { return __match_any_sync(~0U, word); }

inline u32 warp_add(u32 word) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, word);
#else
  for (int mask = 16; mask > 0; mask /= 2) word += shuffle_xor(word, mask);
  return word;
#endif
}

inline u32 warp_max(u32 word) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, word);
#else
  for (int mask = 16; mask > 0; mask /= 2) word = greater(word, shuffle_xor(word, mask));
  return word;
#endif
}

// Loads of the input. None is `.nc`: that path may miss what the kernel before has just written.

// Address and size are multiples of 16. Safe before await_previous_kernel(), as L2 is coherent.
inline void prefetch_to_l2(const void* address, u32 bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(address), "r"(bytes));
#endif
}

#if __CUDA_ARCH__ >= 800
#define REDUX_NO_ALLOCATE "ld.global.L1::no_allocate.L2::256B"
#else
#define REDUX_NO_ALLOCATE "ld.global.L1::no_allocate"
#endif

#define REDUX_IF "{ .reg .pred p; setp.ne.u32 p, "

#define REDUX_LOAD(instruction)                                                           \
  if constexpr (sizeof(T) == 16) {                                                        \
    asm volatile(REDUX_IF "%5, 0; @p " instruction ".v4.u32 {%0, %1, %2, %3}, [%4]; }"    \
                 : "+r"(to.word[0]), "+r"(to.word[1]), "+r"(to.word[2]), "+r"(to.word[3]) \
                 : "l"(from), "r"(u32{wanted}));                                          \
  } else if constexpr (sizeof(T) == 8) {                                                  \
    asm volatile(REDUX_IF "%3, 0; @p " instruction ".v2.u32 {%0, %1}, [%2]; }"            \
                 : "+r"(to.word[0]), "+r"(to.word[1])                                     \
                 : "l"(from), "r"(u32{wanted}));                                          \
  } else {                                                                                \
    asm volatile(REDUX_IF "%2, 0; @p " instruction ".u32 %0, [%1]; }"                     \
                 : "+r"(to.word[0])                                                       \
                 : "l"(from), "r"(u32{wanted}));                                          \
  }

// One load of 1, 2 or 4 words, aligned to its size. Unless `wanted`, it reads nothing and gives
// zeros.
template <LoadHint hint, class T>
inline T load_vector_if(bool wanted, const T* from) {
  T to = {};
  if constexpr (hint == LoadHint::no_allocate) {
    REDUX_LOAD(REDUX_NO_ALLOCATE)
  } else if constexpr (hint == LoadHint::evict_first) {
    REDUX_LOAD("ld.global.cs")
  } else {
    REDUX_LOAD("ld.global")
  }
  return to;
}

template <class T>
inline T load_element(const T* from) {
  // NVRTC 13.0 fails on this for a pair of structs of one byte.
  if constexpr (sizeof(T) > 1) __builtin_assume(__isGlobal(from));
  return *from;
}

// Unless `wanted`, it reads nothing and gives zero.
template <class T>
inline T load_element_if(bool wanted, const T* from) {
  if constexpr (sizeof(T) >= 4) {
    return bit_cast<T>(
        load_vector_if<LoadHint::plain>(wanted, reinterpret_cast<const Words<T>*>(from)));
  } else {
    u32 bits = 0;
    const void* address = from;
#define REDUX_LOAD_SMALL(type)                                     \
  asm volatile(REDUX_IF "%2, 0; @p ld.global." type " %0, [%1]; }" \
               : "+r"(bits)                                        \
               : "l"(address), "r"(u32{wanted}))
    if constexpr (sizeof(T) == 1) REDUX_LOAD_SMALL("u8");
    if constexpr (sizeof(T) == 2) REDUX_LOAD_SMALL("u16");
    return bit_cast<T>(Bits<T>(bits));
  }
}

// Communication between blocks, all at the scope of the GPU.

inline u64 load_relaxed(const u64* from) {
  u64 word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
  return word;
}

inline void store_relaxed(u64* to, u64 word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}

inline void store_release(u64* to, u64 word) {
  asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}

// Counts from 0 to `last` and wraps to 0. Returns the count before.
inline u32 increment_acq_rel(u32* counter, u32 last) {
  u32 before;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(last)
               : "memory");
  return before;
}

inline bool try_lock_acquire(u32* lock) {
  u32 before;
  asm volatile("atom.acquire.gpu.global.cas.b32 %0, [%1], 0, 1;"
               : "=r"(before)
               : "l"(lock)
               : "memory");
  return before == 0;
}

inline void unlock_release(u32* lock) {
  asm volatile("st.release.gpu.global.u32 [%0], 0;" ::"l"(lock) : "memory");
}

template <class T>
inline void add_relaxed(T* cell, T value) {
  atomicAdd(cell, value);
}

template <class T>
inline void max_relaxed(T* cell, T value) {
  atomicMax(cell, value);
}

// On shared memory. Returns the word before.
inline u32 add_in_block(u32* word, u32 addend) { return atomicAdd(word, addend); }

// Arithmetic

inline u32 count_bits(u32 word) { return __popc(word); }
inline u32 bit_width(u32 word) { return 32 - __clz(word); }

// The upper half of the product.
inline u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }

#define REDUX_DOT(instruction) asm(instruction " %0, %1, 0x01010101, %0;" : "+r"(sum) : "r"(word))

// `sum` plus the two or four integers of type T that are packed in `word`. In PTX, since NVRTC 12.0
// cannot link __dp4a.
template <class T>
inline i32 add_packed(u32 word, i32 sum) {
  if constexpr (is_same<T, i8>) REDUX_DOT("dp4a.s32.s32");
  if constexpr (is_same<T, u8> || is_same<T, bool>) REDUX_DOT("dp4a.u32.u32");
  if constexpr (is_same<T, i16>) REDUX_DOT("dp2a.lo.s32.s32");
  if constexpr (is_same<T, u16>) REDUX_DOT("dp2a.lo.u32.u32");
  return sum;
}

// Whether extreme_packed() takes elements of type T.
template <class T>
inline constexpr bool has_extreme_packed = is_same<T, i16> || is_same<T, u16> ||
                                           (__CUDA_ARCH__ >= 800 && is_float<T> && sizeof(T) < 8);

#define REDUX_APPLY(instruction) asm(instruction " %0, %0, %1;" : "+r"(a) : "r"(b))
#define REDUX_EXTREME(type)                                          \
  if constexpr (largest && skips_nan) REDUX_APPLY("max." type);      \
  if constexpr (largest && !skips_nan) REDUX_APPLY("max.NaN." type); \
  if constexpr (!largest && skips_nan) REDUX_APPLY("min." type);     \
  if constexpr (!largest && !skips_nan) REDUX_APPLY("min.NaN." type);

// The lane-wise maximum or minimum of two words of T. NaN wins unless it is skipped, and -0 is
// below +0.
template <class T, bool largest, bool skips_nan>
inline u32 extreme_packed(u32 a, u32 b) {
  if constexpr (is_same<T, i16>) {
    a = largest ? __vmaxs2(a, b) : __vmins2(a, b);
  } else if constexpr (is_same<T, u16>) {
    a = largest ? __vmaxu2(a, b) : __vminu2(a, b);
  } else if constexpr (is_same<T, f16>) {
    REDUX_EXTREME("f16x2")
  } else if constexpr (is_same<T, bf16>) {
    REDUX_EXTREME("bf16x2")
  } else {
    REDUX_EXTREME("f32")
  }
  return a;
}

inline f32 f16_to_f32(f16 half) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
  return value;
}

inline f16 f32_to_f16(f32 value) {
  f16 half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
  return half;
}

inline u32 e4m3_pair_to_f16(u16 pair) {
  u32 halves = 0;
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(pair));
#else
  // In an f16's place, the bits are worth 256 times too little. All ones is NaN.
  const u32 spread = (pair & 0xffU) << 8 | (pair & 0xff00U) << 16;
  const u32 magnitudes = spread >> 1 & 0x3f803f80;
  const u32 nans = ((magnitudes + 0x00800080) >> 14 & 0x00010001) * 0x7fff;
  asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(halves) : "r"(magnitudes), "r"(0x5c005c00));
  halves |= nans | (spread & 0x80008000);
#endif
  return halves;
}

// The high word of high:low, shifted left by `shift` modulo 32.
inline u32 funnel_shift(u32 low, u32 high, u32 shift) {
  asm("shf.l.wrap.b32 %0, %1, %0, %2;" : "+r"(high) : "r"(low), "r"(shift));
  return high;
}

// `word`, and one more if a + b carries.
inline u32 plus_carry(u32 word, u32 a, u32 b) {
  asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, 0; }"
      : "+r"(word)
      : "r"(a), "r"(b));
  return word;
}

// The lesser of |x| and `limit`; `limit` for NaN.
inline f32 lesser_magnitude(f32 x, f32 limit) { return fminf(fabsf(x), limit); }

// NaN loses.
inline f32 greater_number(f32 a, f32 b) { return fmaxf(a, b); }
inline f64 greater_number(f64 a, f64 b) { return fmax(a, b); }

// For x <= 0. The instruction flushes subnormals, so it works 2^24 times too large.
inline f32 exponential(f32 x) {
  f32 power = x * 1.44269504F + 24;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return power * 0x1p-24F;
}

inline f64 exponential(f64 x) { return exp(x); }
inline f32 log_of_one_plus(f32 x) { return log1pf(x); }
inline f64 log_of_one_plus(f64 x) { return log1p(x); }
inline f64 square_root(f64 x) { return sqrt(x); }
inline f64 times_power_of_two(f64 x, i32 exponent) { return ldexp(x, exponent); }

}  // namespace redux::kernel
