// A block's exact sum, in shared memory.
//
// An element's sign and the top bits of its exponent pick a bin, and the low five bits shift its
// significand, which is then added as an integer. Each lane has a column of its own, so no two
// threads of a warp meet in a bank, and the speed does not depend on the data.
#pragma once

#include "templates/core/block.cuh"
#include "templates/core/convert.cuh"
#include "templates/exact/digits.cuh"

namespace redux::kernel {

template <class Float>
class Bins {
 public:
  static Bins& of_block() { return block_shared<Bins>(); }

  // By all the block's threads. A barrier must follow.
  template <int block_size>
  void clear() {
    auto* words = reinterpret_cast<u32*>(this);
#pragma unroll 4
    for (u32 i = thread_index(); i < sizeof(Bins) / 4; i += block_size) words[i] = 0;
  }

  // Step by step for all the numbers, so that their atomics are in flight together.
  template <int count>
  void add(const Float (&numbers)[count]) {
    u32* column = &rows_[0][thread_index() % warp_size];
    u32* lows[count];
    u32 middles[count];
    u32 highs[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const auto raw = bit_cast<Raw>(numbers[i]);
      const auto shift = u32(raw >> fraction_bits);
      // A subnormal has no leading 1, and is doubled instead, as its exponent field is one short.
      const u64 significand = (raw & (leading_one - 1)) + magnitude_up_to(raw);
      const u32 low = funnel_shift(0, u32(significand), shift);
      middles[i] = funnel_shift(u32(significand), u32(significand >> 32), shift);
      highs[i] = is_wide ? funnel_shift(u32(significand >> 32), 0, shift) : middles[i];
      lows[i] = column + low_row(numbers[i]) * warp_size;
      // Only this block uses the words, and its barriers give all the order that is needed.
      const u32 before = add_in_block(lows[i], low);
      if constexpr (is_wide) {
        const u64 upper = (u64{highs[i]} << 32 | middles[i]) + plus_carry(0, before, low);
        middles[i] = u32(upper);
        highs[i] = u32(upper >> 32);
      } else {
        highs[i] = plus_carry(highs[i], before, low);
      }
    }
    if constexpr (is_wide) {
#pragma unroll
      for (int i = 0; i < count; ++i) {
        highs[i] = plus_carry(highs[i], add_in_block(lows[i] + warp_size, middles[i]), middles[i]);
      }
    }
    u32 befores[count];
    u32 fullest = 0;
    Float nan_if_special = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      befores[i] = add_in_block(lows[i] + low_rows * warp_size, highs[i]);
      fullest = greater(fullest, befores[i]);
      nan_if_special += numbers[i] * 0;
    }
    if ((fullest >= ~most_high) | is_nan(nan_if_special)) {
#pragma unroll
      for (int i = 0; i < count; ++i) note_rarities(numbers[i], befores[i] > ~highs[i]);
    }
  }

  // A lane's share of a word of the block's tally, once a barrier has followed every add().
  i64 share(int word, u32 lane) const {
    if (word < first_digit) return specials_[word][lane];
    const auto share_of_sign = [&](int negative) {
      const int low = word - first_digit;
      const int high = low - low_words;
      const int top = high - 1;
      const int first = negative * rows_a_sign;
      i64 sum = low < rows_a_sign ? rows_[first + low][lane] : 0;
      if (high >= 0 && high < bins) sum += rows_[low_rows + first + high][lane];
      if (top >= 0 && top < bins && lane == 0) sum += overflows_[first + top];
      return sum;
    };
    return share_of_sign(0) - share_of_sign(1);
  }

 private:
  using Raw = Bits<Float>;

  static constexpr bool is_wide = sizeof(Float) == 8;
  static constexpr int fraction_bits = is_wide ? 52 : 23;
  static constexpr int bins = is_wide ? 64 : 8;      // of each sign
  static constexpr int low_words = is_wide ? 2 : 1;  // that a shifted significand fills
  static constexpr Raw leading_one = Raw{1} << fraction_bits;
  static constexpr int rows_a_sign = bins + low_words - 1;
  static constexpr int low_rows = 2 * rows_a_sign;
  static constexpr u32 most_high = 1 << 23;

  static u32 low_row(Float number) {
    const auto bin = u32(bit_cast<Raw>(number) >> (fraction_bits + 5));
    return bin + bin / bins * (low_words - 1);
  }

  // The bits of the magnitude, or of the least normal number if that is less.
  static Raw magnitude_up_to(Raw raw) {
    if constexpr (is_wide)
      return lesser(raw << 1 >> 1, leading_one);
    else
      return bit_cast<u32>(lesser_magnitude(bit_cast<f32>(raw), 0x1p-126F));
  }

  // NaN and the infinities have been added as numbers too, but then the digits count for nothing.
  void note_rarities(Float number, bool has_overflowed) {
    if (has_overflowed) add_in_block(&overflows_[low_row(number)], 1);
    if (!is_nan(number * 0)) return;
    const int kind = is_nan(number) ? nans : number > 0 ? plus_infinities : minus_infinities;
    add_in_block(&specials_[kind][thread_index() % warp_size], 1);
  }

  // The low words, where a bin's second is the next one's first; then a high word for each bin,
  // which takes so few bits at a time that it seldom overflows.
  u32 rows_[2 * low_rows][warp_size];
  u32 overflows_[low_rows];
  u32 specials_[first_digit][warp_size];
};

}  // namespace redux::kernel
