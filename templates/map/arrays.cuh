// The operands of a map that move along with its elements. Each has a dtype and a stride of its
// own, and loads the same number of lanes in the widest way that it can.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/convert.cuh"

namespace redux::kernel {

template <class T>
inline const T* pointer_to(u64 address) {
  return reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// A vector of the elements that element_at(lane) gives.
template <class T, int lanes>
inline auto vector_of(auto element_at) {
  constexpr int bytes = greater<int>(lanes * sizeof(T), 4);
  T elements[bytes / sizeof(T)] = {};
#pragma unroll
  for (int lane = 0; lane < lanes; ++lane) elements[lane] = element_at(lane);
  return bit_cast<Vector<T, bytes>>(elements);
}

// What the kinds of array share. `k` is the operand's place among the map's bindings.
template <int k, Access its_access, bool per_run, i64 width>
struct Moving {
  static constexpr int index = k;
  static constexpr Access access = its_access;
  static constexpr bool is_per_run = per_run;
  static constexpr i64 unit = width;  // what one element adds to an address
  static constexpr bool is_streamed = false;

  template <int>
  static u32 skew(u64) {
    return 0;
  }

  // From one lane's address to the next.
  static i64 step(i64 stride) {
    return access == Access::fixed ? 0 : access == Access::spaced ? stride * unit : unit;
  }
};

template <int k, class T, Access access, bool per_run = false>
struct Array : Moving<k, access, per_run, sizeof(T)> {
  static constexpr bool is_streamed = access == Access::dense;

  template <int lanes>
  using Part =
      If<lanes == 1 || access == Access::fixed, T, Vector<T, greater<int>(lanes * sizeof(T), 4)>>;

  static T lane_of(T element, int) { return element; }
  template <int bytes>
  static T lane_of(const Vector<T, bytes>& vector, int lane) {
    return vector[lane];
  }

  // The strategies keep the first operand's vectors aligned. Any other's may be askew.
  template <int lanes>
  static u32 skew(u64 at) {
    const bool is_at_risk = k > 0 && access != Access::spaced && !is_same<Part<lanes>, T>;
    return is_at_risk ? at % lesser<u32>(lanes * sizeof(T), 16) : 0;
  }

  template <int lanes, LoadHint hint, bool is_aligned = false>
  static Part<lanes> load_if(bool wanted, u64 at, i64 stride) {
    if constexpr (is_same<Part<lanes>, T>) {
      return load_element_if(wanted, pointer_to<T>(at));
    } else {
      constexpr u32 bytes = lesser<u32>(lanes * sizeof(T), 16);
      if (access != Access::spaced && (is_aligned || skew<lanes>(at) == 0)) {
        // What is repeated will be read again, so it should stay in the cache.
        return load_wide < Part<lanes>, bytes, is_streamed ? hint : LoadHint::plain > (wanted, at);
      }
      return vector_of<T, lanes>([&](int lane) {
        return load_element_if(wanted, pointer_to<T>(at + lane * Array::step(stride)));
      });
    }
  }

 private:
  template <class Whole, u32 bytes, LoadHint hint>
  static Whole load_wide(bool wanted, u64 at) {
    if constexpr (bytes < 4) {
      return {load_element_if(wanted, pointer_to<u16>(at))};
    } else {
      Vector<T, bytes> pieces[Whole::bytes / bytes];
#pragma unroll
      for (auto& piece : pieces) {
        piece = load_vector_if<hint>(wanted, pointer_to<Vector<T, bytes>>(at));
        at += bytes;
      }
      return bit_cast<Whole>(pieces);
    }
  }
};

// A mask as Arrow lays it out: element i is bit i % 8 of byte i / 8. Its addresses count bits.
template <int k, Access access, bool per_run = false>
struct Bitmask : Moving<k, access, per_run, 1> {
  template <int>
  using Part = u32;

  static bool lane_of(u32 bits, int lane) { return (bits >> (lane * moves) & 1) != 0; }

  template <int lanes, LoadHint, bool = false>
  static u32 load_if(bool wanted, u64 at, i64 stride) {
    const auto byte = [](bool is_needed, u64 bit) -> u32 {
      return load_element_if(is_needed, pointer_to<u8>(bit / 8));
    };
    u32 bits = 0;
    if constexpr (access == Access::spaced) {
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane, at += stride) {
        bits |= (byte(wanted, at) >> at % 8 & 1) << lane;
      }
      return bits;
    } else {
      constexpr u32 last = (lanes - 1) * moves;
#pragma unroll
      for (u32 skipped = 0; skipped < last + 8; skipped += 8) {
        bits |= byte(wanted && skipped <= at % 8 + last, at + skipped) << skipped;
      }
      return bits >> at % 8;
    }
  }

 private:
  static constexpr int moves = access == Access::fixed ? 0 : 1;
};

// Stands first in a map that has no array to lead the way. It is never loaded.
struct Counter : Moving<0, Access::dense, false, 4> {
  template <int>
  using Part = bool;

  static bool lane_of(bool, int) { return false; }

  template <int, LoadHint, bool = false>
  static bool load_if(bool, u64, i64) {
    return false;
  }
};

}  // namespace redux::kernel
