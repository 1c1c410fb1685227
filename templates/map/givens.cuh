// The operands of a map that are the same for every element: scalars, tables, and arrays of one
// element. Each block copies them to shared memory as it starts, so that no stage need carry them.
#pragma once

#include "templates/map/record.cuh"

namespace redux::kernel {

// It is passed as 8 bytes of type `Passed`.
template <int k, class Passed, class T>
struct Scalar {
  static constexpr int index = k;
  static constexpr bool is_loaded = false;

  static T fetch(const Binding& binding) { return T(bit_cast<Passed>(binding.bits)); }
};

// Its address is null where the call has no elements.
template <class Array>
struct Uniform {
  static constexpr int index = Array::index;
  static constexpr bool is_loaded = true;

  static auto fetch(const Binding& binding) {
    return Array::lane_of(
        Array::template load_if<1, LoadHint::plain>(binding.bits != 0, binding.bits, 0), 0);
  }
};

// What an expression sees of a table. An index outside it gives NaN, or for integers 0.
// An index is a float only where the expression's integers have been made so.
template <class T, class Number, bool takes_floats>
class Gather {
 public:
  Gather(const Binding& table) : table_(table) {}

  template <class Index>
  requires(takes_floats || !is_float<Index>) Number operator[](Index index) const {
    const bool is_inside = index >= 0 && u64(i64(index)) < table_.length;
    const u64 address = table_.bits + (is_inside ? i64(index) : 0) * table_.stride * sizeof(T);
    const auto number = Number(to_number(load_element_if(is_inside, pointer_to<T>(address))));
    if constexpr (is_float<T>) return is_inside ? number : Number(bit_cast<f32>(0x7fc00000));
    return number;
  }

 private:
  Binding table_;
};

template <int k>
struct Table {
  static constexpr int index = k;
  static constexpr bool is_loaded = false;

  static Binding fetch(const Binding& binding) { return binding; }
};

template <class Given>
inline auto& given() {
  return block_shared<Field<Given, decltype(Given::fetch(Binding{}))>>().value;
}

// What an operand has for this element.
template <class Operand>
inline auto operand_in(const auto& record) {
  if constexpr (requires { Operand::is_loaded; }) {
    return given<Operand>();
  } else {
    return Operand::lane_of(field<Operand>(record), 0);
  }
}

template <class Strategy, class... Givens>
struct WithGivens : Strategy {
  static void run(const auto& arguments) {
    fetch(arguments);
    Strategy::run(arguments);
  }

  static void second_pass(const auto& arguments) {
    if constexpr (requires { Strategy::second_pass_reads_input; }) fetch(arguments);
    Strategy::second_pass(arguments);
  }

  static void fetch(const auto& arguments) {
    if constexpr ((Givens::is_loaded || ...)) await_previous_kernel();
    if constexpr (sizeof...(Givens) > 0) {
      if (thread_index() == 0) {
        ((given<Givens>() = Givens::fetch(arguments.bindings[Givens::index])), ...);
      }
      sync_block();
    }
  }
};

}  // namespace redux::kernel
