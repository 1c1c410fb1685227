// The operands of a reduction, read side by side. The stages see one element type and one cursor,
// however many operands there are, and an operator's map makes one number of each element.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/vector.cuh"

namespace redux::kernel {

// The elements that several operands have at one index.
template <class T, int count>
struct Zip {
  T part[count];
};

template <class T, int count, int size>
struct Vector<Zip<T, count>, size> {
  static constexpr int bytes = size;  // of each part
  static constexpr int lanes = size / sizeof(T);

  Vector<T, size> part[count];

  Zip<T, count> operator[](int lane) const {
    Zip<T, count> elements;
#pragma unroll
    for (int k = 0; k < count; ++k) elements.part[k] = part[k][lane];
    return elements;
  }
};

// An element of an operand whose elements are not neighbours.
template <class T>
struct Spaced {
  T value;
};

template <class T>
inline constexpr bool is_spaced = false;
template <class T>
inline constexpr bool is_spaced<Spaced<T>> = true;
template <class T, int count>
inline constexpr bool is_spaced<Zip<T, count>> = is_spaced<T>;

// What each operand holds of an element or a vector.
template <class Unit>
struct PartsOf {
  using Part = Unit;
};
template <class T, int count>
struct PartsOf<Zip<T, count>> {
  using Part = T;
};
template <class T, int count, int size>
struct PartsOf<Vector<Zip<T, count>, size>> {
  using Part = Vector<T, size>;
};

// In the memory of one operand.
template <class Unit>
inline constexpr u32 width_of = sizeof(typename PartsOf<Unit>::Part);
template <class Unit>
inline constexpr int operands_of = sizeof(Unit) / width_of<Unit>;

// Whether its kernels keep their rarer paths short. A user's map is compiled while a call waits.
template <class T>
inline constexpr bool wants_short_code = false;

template <class T>
inline constexpr bool is_zip = false;
template <class T, int count>
inline constexpr bool is_zip<Zip<T, count>> = true;

// Calls visit(k, part_of) for each operand, where part_of(element) is that operand's part.
template <class T>
inline void for_each_operand(const T*, auto visit) {
  visit(0, [](T& element) -> T& { return element; });
}
template <class T, int count>
inline void for_each_operand(const Zip<T, count>*, auto visit) {
#pragma unroll
  for (int k = 0; k < count; ++k) visit(k, [k](Zip<T, count>& zip) -> T& { return zip.part[k]; });
}

// A vector whose first lane is `element`.
template <class T>
inline auto alone(T element) {
  return Lanes<T>::alone(element);
}
template <class T, int count>
inline auto alone(Zip<T, count> elements) {
  Vector<Zip<T, count>, decltype(alone(T{}))::bytes> vector;
#pragma unroll
  for (int k = 0; k < count; ++k) vector.part[k] = alone(elements.part[k]);
  return vector;
}

// A move by a different number of elements in each operand.
template <int operands>
struct Steps {
  i64 in_operand[operands];
  i64 place;  // in the outputs, or in the index

  void add(const Loop<operands>& loop, u64 turns) {
#pragma unroll
    for (int k = 0; k < operands; ++k) in_operand[k] += i64(turns) * loop.strides[k];
    place += i64(turns) * loop.place_stride;
  }
};

// A pointer to an element or a vector of each operand.
template <class Unit>
struct Cursor {
  using Part = typename PartsOf<Unit>::Part;
  static constexpr int operands = operands_of<Unit>;

  const Part* at[operands];
  i64 spacing = 1;  // of Spaced elements

  static Cursor to(const void* const* addresses, i64 spacing = 1) {
    Cursor cursor{{}, spacing};
#pragma unroll
    for (int k = 0; k < operands; ++k) cursor.at[k] = static_cast<const Part*>(addresses[k]);
    return cursor;
  }

  static Cursor at_body(const Arguments& arguments) { return to(arguments.sweep.bodies); }
  static Cursor at_start(const TiledArguments& arguments) {
    return to(arguments.tiling.operands, i64(arguments.tiling.length_stride));
  }

  template <class Other>
  Cursor<Other> as() const {
    const void* addresses[operands];
#pragma unroll
    for (int k = 0; k < operands; ++k) addresses[k] = at[k];
    return Cursor<Other>::to(addresses);
  }

  Cursor operator+(auto units) const {
    if constexpr (is_spaced<Unit>) return each([&](int k) { return at[k] + i64(units) * spacing; });
    return each([&](int k) { return at[k] + units; });
  }
  Cursor operator+(const Steps<operands>& steps) const {
    return each([&](int k) { return at[k] + steps.in_operand[k]; });
  }
  Cursor computed_now() const {
    return each([&](int k) { return compute_now(at[k]); });
  }

  // Of the first operand.
  u64 address() const { return reinterpret_cast<u64>(at[0]); }

  // Calls visit(k, address, width) for each operand whose elements are worth a prefetch.
  void for_each_stream(auto visit) const {
    if constexpr (!is_spaced<Unit>) {
#pragma unroll
      for (int k = 0; k < operands; ++k) visit(k, at[k], u32{sizeof(Part)});
    }
  }

  // Whether a vector that is aligned in the first operand can be loaded from them all.
  bool has_vectors_of(u32 bytes) const {
    u64 differences = 0;
#pragma unroll
    for (int k = 1; k < operands; ++k) differences |= reinterpret_cast<u64>(at[k]) - address();
    return !is_spaced<Unit> && differences % bytes == 0;
  }

  Unit load() const {
    return gather([&](int k) { return load_element(at[k]); });
  }

  // Unless `wanted`, it reads nothing and gives zeros. The hint is for vectors.
  template <LoadHint hint = LoadHint::plain>
  Unit load_if(bool wanted) const {
    return gather([&](int k) {
      if constexpr (requires { Part::lanes; }) {
        return load_vector_if<hint>(wanted, at[k]);
      } else {
        return load_element_if(wanted, at[k]);
      }
    });
  }

 private:
  Cursor each(auto pointer) const {
    Cursor moved = *this;
#pragma unroll
    for (int k = 0; k < operands; ++k) moved.at[k] = pointer(k);
    return moved;
  }

  static Unit gather(auto load_part) {
    if constexpr (operands == 1) {
      return load_part(0);
    } else {
      Unit unit;
#pragma unroll
      for (int k = 0; k < operands; ++k) unit.part[k] = load_part(k);
      return unit;
    }
  }
};

// Fills each to[i] from cursor_of(i), with all the loads in flight at once. A map's arrays may be
// askew, and a test of that at each load would wait for the load before. So one test serves them
// all.
template <LoadHint hint, class Unit, int count>
inline void load_together(Unit (&to)[count], auto cursor_of, auto is_wanted) {
  if constexpr (requires { cursor_of(0).skew(); }) {
    u32 skews = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) skews |= cursor_of(i).skew();
    if (skews == 0) {
#pragma unroll
      for (int i = 0; i < count; ++i)
        to[i] = cursor_of(i).template load_if<hint, /*is_aligned=*/true>(is_wanted(i));
      return;
    }
  }
#pragma unroll
  for (int i = 0; i < count; ++i) to[i] = cursor_of(i).template load_if<hint>(is_wanted(i));
}

// The operands that are the same all along a run. They are loaded once, from the run's start, and
// fill() puts them into what a cursor loads. Only a map has any.
template <class Unit>
struct RunConstants {
  static RunConstants at(const Cursor<Unit>&, bool) { return {}; }
  const Unit& fill(const Unit& unit) const { return unit; }
};

}  // namespace redux::kernel
