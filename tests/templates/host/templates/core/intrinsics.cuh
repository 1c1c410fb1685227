// Stands in for templates/core/intrinsics.cuh, so that the host compiler can build the real
// templates.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "templates/core/tuning.cuh"
#include "templates/core/types.cuh"
#include "tests/templates/fibers.hpp"
#include "tuner/verify/scalar.hpp"

namespace redux::kernel {

namespace fibers = test::fibers;
using fibers::block_index;
using fibers::thread_index;
using std::fma;

template <class To, class From>
To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

template <class T>
T compute_now(T value) {
  return value;
}

inline void trap_if(bool condition) {
  if (condition) std::abort();
}
inline void sync_block() { fibers::sync_block(false); }
inline bool sync_block_any(bool vote) { return fibers::sync_block(vote); }
inline void await_previous_kernel() { fibers::note_wait(); }
inline void let_second_pass_start() { fibers::note_trigger(); }

template <class T>
T& block_shared() {
  static char key = 0;
  return *static_cast<T*>(fibers::block_shared(&key, sizeof(T)));
}

inline u32 shuffle_xor(u32 word, int mask) {
  return fibers::gather_warp(word)[thread_index() % 32 ^ mask];
}
inline u32 shuffle_from(u32 word, u32 lane) { return fibers::gather_warp(word).at(lane); }
inline u32 shuffle_up(u32 word, u32 apart) {
  const u32 lane = thread_index() % 32;
  return shuffle_from(word, lane < apart ? lane : lane - apart);
}
inline u32 warp_match(u32 word) {
  const auto words = fibers::gather_warp(word);
  u32 lanes = 0;
  for (u32 lane = 0; lane < words.size(); ++lane) lanes |= u32{words[lane] == word} << lane;
  return lanes;
}
inline u32 warp_ballot(bool vote) { return warp_match(vote) ^ (vote ? 0 : ~0U); }
inline bool warp_all(bool vote) { return std::ranges::min(fibers::gather_warp(vote)) != 0; }
inline u32 warp_max(u32 word) { return std::ranges::max(fibers::gather_warp(word)); }
inline u32 warp_add(u32 word) {
  const auto words = fibers::gather_warp(word);
  return std::accumulate(words.begin(), words.end(), 0U);
}

// The sanitizers check the bounds and the alignment of these reads.
template <class T>
T read_aligned(const T* from) {
  return *static_cast<const T*>(__builtin_assume_aligned(from, sizeof(T)));
}

inline void prefetch_to_l2(const void* address, u32 bytes) {
  const auto* units = static_cast<const __int128*>(address);
  const volatile auto ends =
      units[0] ^
      read_aligned(reinterpret_cast<const __int128*>(static_cast<const char*>(address) + bytes) -
                   1);
  static_cast<void>(ends);
}

template <class T>
T load_element(const T* from) {
  fibers::note_global_access();
  return read_aligned(from);
}

template <LoadHint, class T>
T load_vector_if(bool wanted, const T* from) {
  return wanted ? load_element(from) : T{};
}

template <class T>
T load_element_if(bool wanted, const T* from) {
  return wanted ? load_element(from) : T{};
}

// Any other thread may run before each access that blocks share.
template <class T>
T& shared_word(T* address) {
  fibers::note_global_access();
  fibers::yield();
  return *address;
}

inline u64 load_relaxed(const u64* from) { return shared_word(from); }
inline void store_relaxed(u64* to, u64 word) { shared_word(to) = word; }
inline void store_release(u64* to, u64 word) { shared_word(to) = word; }
inline bool try_lock_acquire(u32* lock) {
  const bool is_mine = std::exchange(shared_word(lock), 1) == 0;
  fibers::yield();
  return is_mine;
}
inline void unlock_release(u32* lock) { shared_word(lock) = 0; }

inline u32 increment_acq_rel(u32* counter, u32 last) {
  u32& count = shared_word(counter);
  return std::exchange(count, count >= last ? 0 : count + 1);
}

template <class T>
void add_relaxed(T* cell, T value) {
  shared_word(cell) += value;
}

template <class T>
void max_relaxed(T* cell, T value) {
  T& best = shared_word(cell);
  best = std::max(best, value);
}

inline f32 f16_to_f32(f16 half) { return f32(tuner::decode(REDUX_DTYPE_F16, half.bits)); }
inline f16 f32_to_f16(f32 value) { return {u16(tuner::encode(REDUX_DTYPE_F16, value))}; }

inline u32 add_in_block(u32* word, u32 addend) {
  if (addend % 7 == 3) fibers::yield();
  return std::exchange(*word, *word + addend);
}

inline u32 e4m3_pair_to_f16(u16 pair) {
  const auto half = [](u8 bits) {
    return tuner::encode(REDUX_DTYPE_F16, tuner::decode(REDUX_DTYPE_F8E4M3, bits));
  };
  return u32(half(pair) | half(pair >> 8) << 16);
}

inline u32 count_bits(u32 word) { return std::popcount(word); }
inline u32 bit_width(u32 word) { return std::bit_width(word); }
inline u64 multiply_high(u64 a, u64 b) { return u64(__uint128_t{a} * b >> 64); }
inline u32 funnel_shift(u32 low, u32 high, u32 shift) {
  return (u64{high} << 32 | low) << shift % 32 >> 32;
}
inline u32 plus_carry(u32 word, u32 a, u32 b) { return word + (a + b < a ? 1 : 0); }
inline f32 lesser_magnitude(f32 x, f32 limit) {
  return std::fabs(x) < limit ? std::fabs(x) : limit;
}

inline auto greater_number(auto a, auto b) { return b > a ? b : a; }
inline auto exponential(auto x) { return std::exp(x); }
inline auto log_of_one_plus(auto x) { return std::log1p(x); }
inline f64 square_root(f64 x) { return std::sqrt(x); }
inline f64 times_power_of_two(f64 x, i32 exponent) { return std::ldexp(x, exponent); }

template <class T>
using Packed = std::array<T, 4 / sizeof(T)>;

template <class T>
i32 add_packed(u32 word, i32 sum) {
  for (const T lane : bit_cast<Packed<T>>(word)) sum += lane;
  return sum;
}

// bf16 is left out, to try the path that older GPUs take for every float.
template <class T>
inline constexpr bool has_extreme_packed =
    is_same<T, i16> || is_same<T, u16> || is_same<T, f16> || is_same<T, f32>;

template <class T, bool largest, bool skips_nan>
u32 extreme_packed(u32 a, u32 b) {
  const auto order = [](T lane) {
    double number = 0;
    if constexpr (is_same<T, f16>) {
      number = f16_to_f32(lane);
    } else {
      number = lane;
    }
    const double signed_number = largest ? number : -number;
    return std::tuple(std::isnan(number) != skips_nan, signed_number, !std::signbit(signed_number));
  };
  auto lanes = bit_cast<Packed<T>>(a);
  const auto others = bit_cast<Packed<T>>(b);
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    if (order(others[i]) > order(lanes[i])) lanes[i] = others[i];
  }
  return bit_cast<u32>(lanes);
}

}  // namespace redux::kernel
