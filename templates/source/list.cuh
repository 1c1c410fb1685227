// Reads a list's table, and the elements of an array that takes no wide loads.
#pragma once

#include "templates/core/convert.cuh"
#include "templates/source/view.cuh"

namespace redux::kernel {

// Calls use(sample) with an element of the type that an array of an operand of T holds.
template <class T>
inline void with_stored_type(Stored stored, auto use) {
  if constexpr (is_same<T, f32> || is_same<T, f64>) {
    if (is_same<T, f64> && stored == Stored::f32) return use(f32{});
    if (stored == Stored::f16) return use(f16{});
    if (stored == Stored::bf16) return use(bf16{});
    if (stored == Stored::f8e4m3) return use(f8e4m3{});
    if (stored == Stored::f8e5m2) return use(f8e5m2{});
  }
  use(T{});
}

template <class Element>
class ListedArray {
 public:
  ListedArray(const Tiling& tiling, u64 number) {
    const auto* items = reinterpret_cast<const Item*>(
        static_cast<const u64*>(tiling.offsets.begins) + tiling.arrays + 1);
    item_ = items[number];
    loops_ = reinterpret_cast<const Loop<operands>*>(items + tiling.arrays) + item_.first_loop;
  }

  bool is_dense() const { return item_.depth == 0; }
  Cursor<Element> start() const { return Cursor<Element>::to(item_.addresses); }

  // Of an array that is not dense. The batch's first element is the array's element `first`.
  template <int count>
  void load(ScalarBatch<Element, count>& batch, u64 first) const {
    Steps<operands> steps[count];
#pragma unroll
    for (int i = 0; i < count; ++i)
      steps[i] = steps_to(loops_, item_.depth, first + u32(i * batch.stride));
    for_each_operand(batch.elements, [&](int k, auto part_of) {
      load_operand(k, steps, batch, part_of, part_of(batch.elements[0]));
    });
  }

 private:
  static constexpr int operands = operands_of<Element>;
  using Item = ListItem<operands>;

  template <class T, int count>
  void load_operand(int k, const Steps<operands> (&steps)[count],
                    ScalarBatch<Element, count>& batch, auto part_of, T /*sample*/) const {
    with_stored_type<T>(item_.stored[k], [&]<class Narrow>(Narrow) {
      const auto* array = static_cast<const Narrow*>(item_.addresses[k]);
      Narrow loaded[count];
#pragma unroll
      for (int i = 0; i < count; ++i) {
        loaded[i] = load_element_if(batch.has(i), array + steps[i].in_operand[k]);
      }
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if constexpr (is_same<Narrow, T>) {
          part_of(batch.elements[i]) = loaded[i];
        } else {
          part_of(batch.elements[i]) = to_number(loaded[i]);
        }
      }
    });
  }

  Item item_;
  const Loop<operands>* loops_;
};

}  // namespace redux::kernel
