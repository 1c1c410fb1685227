// A block's exact sums, in shared memory.
//
// A term's sign and the top bits of its exponent pick a bin, and the low five bits shift its
// significand, which is then added as an integer. Each lane has a column of its own, so no two
// threads of a warp meet in a bank, and the speed does not depend on the data.
#pragma once

#include "templates/core/block.cuh"
#include "templates/exact/terms.cuh"

namespace redux::kernel {

template <class Tally>
class Bins {
 public:
  // A tally, and then the count of its elements.
  static constexpr int words = Tally::words + 1;

  static Bins& of_block() { return block_shared<Bins>(); }

  // By all the block's threads. A barrier must follow.
  template <int block_size>
  void clear() {
    auto* all = reinterpret_cast<u32*>(this);
#pragma unroll 4
    for (u32 i = thread_index(); i < sizeof(Bins) / 4; i += block_size) all[i] = 0;
  }

  // Step by step for all the terms, so that their atomics are in flight together.
  template <int count>
  void add(const Term<Tally> (&terms)[count]) {
    u32* own = &rows_[0][column()];
    u32* lows[count];
    u32 middles[count];
    u32 highs[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const u64 significand = terms[i].significand;
      const u32 shift = terms[i].field;
      const u32 low = funnel_shift(0, u32(significand), shift);
      middles[i] = funnel_shift(u32(significand), u32(significand >> 32), shift);
      highs[i] = is_wide ? funnel_shift(u32(significand >> 32), 0, shift) : middles[i];
      lows[i] = own + low_row(shift / 32) * columns;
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
        highs[i] = plus_carry(highs[i], add_in_block(lows[i] + columns, middles[i]), middles[i]);
      }
    }
    u32 befores[count];
    u32 fullest = 0;
    Float nan_if_special = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      befores[i] = add_in_block(lows[i] + low_rows * columns, highs[i]);
      fullest = greater(fullest, befores[i]);
      nan_if_special = fma(terms[i].special, Float{0}, nan_if_special);
    }
    if ((fullest >= ~most_high) | is_nan(nan_if_special)) {
#pragma unroll
      for (int i = 0; i < count; ++i) note_rarities(terms[i], befores[i] > ~highs[i]);
    }
  }

  // Once, by each thread.
  void add_count(u64 count) {
    add_in_block(&counts_[0][column()], u16(count));
    add_in_block(&counts_[1][column()], u32(count >> 16));
  }

  // This lane's share of a word, once a barrier has followed every add().
  i64 share(int word) const {
    const u32 own = column();
    if (thread_index() % (warp_size / columns) != 0) return 0;
    if (word < first_digit) return specials_[word][own];
    if (word == Tally::words) return counts_[0][own] + (i64{counts_[1][own]} << 16);
    const auto share_of_sign = [&](int negative) {
      const int low = word - first_digit;
      const int high = low - low_words;
      const int first = negative * rows_a_sign;
      i64 sum = low < rows_a_sign ? rows_[first + low][own] : 0;
      if (high >= 0 && high < bins) sum += rows_[low_rows + first + high][own];
      if (high == bins) sum += tops_[negative][own];
      return sum;
    };
    return share_of_sign(0) - share_of_sign(1);
  }

 private:
  using Float = typename Tally::Float;

  static constexpr int bins = Tally::bins;
  static constexpr int low_words = Tally::low_words;
  static constexpr bool is_wide = low_words == 2;
  static constexpr int rows_a_sign = bins + low_words - 1;
  static constexpr int low_rows = 2 * rows_a_sign;
  static constexpr u32 most_high = 1 << 23;

  // Products of f64 have room only for a column to each pair of lanes.
  static constexpr u32 columns = bins > 64 ? warp_size / 2 : warp_size;

  static u32 column() { return thread_index() % warp_size / (warp_size / columns); }
  static u32 low_row(u32 bin) { return bin + (is_wide && bin >= bins); }

  // NaN and the infinities have been added as numbers too, but then the digits count for nothing.
  void note_rarities(Term<Tally> term, bool has_overflowed) {
    // A turn of a loop around an atomic splits the warp for good, so the first is kept out of it.
    if (u32 bin = term.field / 32; has_overflowed && carry_out_of(bin)) {
#pragma unroll 1
      while (carry_out_of(++bin)) {
      }
    }
    const auto number = term.special;
    if (!is_nan(number * 0)) return;
    const int kind = is_nan(number) ? nans : number > 0 ? plus_infinities : minus_infinities;
    add_in_block(&specials_[kind][column()], 1);
  }

  // From its high word, into that of the next bin. Gives whether that overflowed too.
  bool carry_out_of(u32 bin) {
    u32* row = (bin + 1) % bins == 0 ? tops_[bin / bins] : rows_[low_rows + low_row(bin + 1)];
    return add_in_block(row + column(), 1) == ~0U;
  }

  // The low words, where a bin's second is the next one's first; then a high word for each bin,
  // which takes so few bits at a time that it seldom overflows.
  u32 rows_[2 * low_rows][columns];
  u32 tops_[2][columns];
  u32 specials_[first_digit][columns];
  u32 counts_[2][columns];
};

}  // namespace redux::kernel
