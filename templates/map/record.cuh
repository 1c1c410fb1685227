// A map's element, which holds what each of its arrays has at one index. With the vector and the
// cursor here, every strategy reads a map as it reads a plain array.
#pragma once

#include "templates/map/arrays.cuh"
#include "templates/source/operands.cuh"

namespace redux::kernel {

// A struct derives from one of these for each of its fields, and finds them by their keys.
template <class Key, class T>
struct Field {
  T value;
};

template <class Key, class T>
inline const T& field(const Field<Key, T>& fields) {
  return fields.value;
}
template <class Key, class T>
inline T& field(Field<Key, T>& fields) {
  return fields.value;
}

// So many lanes of each array. `Launch` is the type of the kernel's arguments.
template <int count, class Launch, class... Arrays>
struct Records : Field<Arrays, typename Arrays::template Part<count>>... {
  Records<1, Launch, Arrays...> operator[](int lane) const {
    return {{Arrays::lane_of(field<Arrays>(*this), lane)}...};
  }
};

template <class Launch, class... Arrays>
using Record = Records<1, Launch, Arrays...>;

// The strategies count in the first array's bytes.
template <class Launch, class First, class... Others>
inline constexpr u32 width_of<Record<Launch, First, Others...>> = First::unit;
template <class Launch, class... Arrays>
inline constexpr int operands_of<Record<Launch, Arrays...>> = sizeof...(Arrays);
template <class Launch, class First, class... Others>
inline constexpr bool is_spaced<Record<Launch, First, Others...>> =
    First::access == Access::spaced || First::access == Access::fixed;

template <class Launch, class... Arrays>
inline constexpr bool wants_short_code<Record<Launch, Arrays...>> = true;

template <class Array>
struct FieldOf {
  auto& operator()(auto& record) const { return field<Array>(record); }
};

template <class Launch, class... Arrays>
inline void for_each_operand(const Record<Launch, Arrays...>*, auto visit) {
  (visit(Arrays::index, FieldOf<Arrays>{}), ...);
}

template <class Launch, class... Arrays, int size>
struct Vector<Record<Launch, Arrays...>, size>
    : Records<size / width_of<Record<Launch, Arrays...>>, Launch, Arrays...> {
  static constexpr int bytes = size;
  static constexpr int lanes = size / width_of<Record<Launch, Arrays...>>;
};

// `Unit` is a Record, or a Vector of so many lanes.
template <class Unit, int lanes, class Launch, class... Arrays>
struct RecordCursor {
  static constexpr int operands = sizeof...(Arrays);

  u64 at[operands];
  i64 strides[operands];  // only those of spaced arrays take a register

  // Of arrays that are all dense.
  static Cursor<Unit> to(const void* const* addresses) {
    return {{{reinterpret_cast<u64>(addresses[Arrays::index])...}, {}}};
  }
  static Cursor<Unit> at_start(const Arguments& arguments) {
    const Binding* bindings = static_cast<const Launch&>(arguments).bindings;
    return {{{bindings[Arrays::index].bits...}, {bindings[Arrays::index].stride...}}};
  }
  static Cursor<Unit> at_body(const Arguments& arguments) {
    return at_start(arguments).past(arguments.sweep.head);
  }

  template <class Other>
  Cursor<Other> as() const {
    return {{{at[Arrays::index]...}, {strides[Arrays::index]...}}};
  }

  Cursor<Unit> past(i64 elements) const {
    return moved_by(elements * Arrays::step(strides[Arrays::index])...);
  }
  Cursor<Unit> operator+(auto units) const { return past(i64(units) * lanes); }
  Cursor<Unit> operator+(const Steps<operands>& steps) const {
    return moved_by(steps.in_operand[Arrays::index] * Arrays::unit...);
  }
  Cursor<Unit> computed_now() const {
    return {{{reinterpret_cast<u64>(compute_now(pointer_to<u8>(at[Arrays::index])))...},
             {strides[Arrays::index]...}}};
  }

  u64 address() const { return at[0]; }
  bool has_vectors_of(u32) const { return !is_spaced<Record<Launch, Arrays...>>; }

  void for_each_stream(auto visit) const {
    ((Arrays::is_streamed
          ? visit(Arrays::index, pointer_to<u8>(at[Arrays::index]), u32{lanes * Arrays::unit})
          : void()),
     ...);
  }

  Unit load() const { return load_if(true); }

  // 0 if every array that load_if() reads can be read in wide loads.
  u32 skew() const {
    return ((Arrays::is_per_run ? 0 : Arrays::template skew<lanes>(at[Arrays::index])) | ...);
  }

  // Of the arrays that are the same along a run, or of the others.
  template <LoadHint hint = LoadHint::plain, bool is_aligned = false, bool per_run = false>
  Unit load_if(bool wanted) const {
    Unit unit{};
    (load_into<Arrays, hint, is_aligned, per_run>(unit, wanted), ...);
    return unit;
  }

 private:
  Cursor<Unit> moved_by(auto... distances) const {
    return {{{at[Arrays::index] + distances...}, {strides[Arrays::index]...}}};
  }

  template <class Array, LoadHint hint, bool is_aligned, bool per_run>
  void load_into(Unit& unit, bool wanted) const {
    if constexpr (Array::is_per_run == per_run) {
      field<Array>(unit) = Array::template load_if<lanes, hint, is_aligned>(
          wanted, at[Array::index], strides[Array::index]);
    }
  }
};

template <class Launch, class... Arrays>
struct Cursor<Record<Launch, Arrays...>>
    : RecordCursor<Record<Launch, Arrays...>, 1, Launch, Arrays...> {};

template <class Launch, class... Arrays, int size>
struct Cursor<Vector<Record<Launch, Arrays...>, size>>
    : RecordCursor<Vector<Record<Launch, Arrays...>, size>,
                   Vector<Record<Launch, Arrays...>, size>::lanes, Launch, Arrays...> {};

template <class Unit, class... Arrays>
struct RecordConstants {
  Unit constants;

  static RunConstants<Unit> at(const Cursor<Unit>& start, bool has_elements) {
    return {{start.template load_if<LoadHint::plain, false, /*per_run=*/true>(has_elements)}};
  }

  Unit fill(Unit unit) const {
    ((field<Arrays>(unit) = field<Arrays>(Arrays::is_per_run ? constants : unit)), ...);
    return unit;
  }
};

template <class Launch, class... Arrays>
struct RunConstants<Record<Launch, Arrays...>>
    : RecordConstants<Record<Launch, Arrays...>, Arrays...> {};

template <class Launch, class... Arrays, int size>
struct RunConstants<Vector<Record<Launch, Arrays...>, size>>
    : RecordConstants<Vector<Record<Launch, Arrays...>, size>, Arrays...> {};

}  // namespace redux::kernel
