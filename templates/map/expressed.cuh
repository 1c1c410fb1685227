// An operator over the values of a user's expression, where a mask shows them.
//
// An `Expression` has of(record, index) and reads_index. A `Mask` is one of the map's operands.
#pragma once

#include "templates/core/fold.cuh"
#include "templates/map/givens.cuh"
#include "templates/ops/user.cuh"

namespace redux::kernel {

struct NoMask {};

template <class Mask>
inline bool is_shown(const auto& record) {
  if constexpr (is_same<Mask, NoMask>) {
    return true;
  } else {
    return to_number(operand_in<Mask>(record));
  }
}

template <class T>
inline constexpr bool is_number = requires(T value) {
  value * 1.0;
};

// An expression's value as the element of an operator.
template <class T, class Number>
inline T as_element(Number number) {
  if constexpr (is_same<T, b8>) {
    return {u8(number != 0)};
  } else {
    return T(number);
  }
}

template <class Record, class Expression, class Mask, class Inner>
struct Expressed : Inner {
  using Element = Record;
  using Accumulator = typename Inner::Accumulator;
  using Value = typename Inner::Element;

  static constexpr bool reads_indices = Expression::reads_index;

  static Accumulator fold(Accumulator total, const Record& record, u64 index) {
    if (!is_shown<Mask>(record)) return total;
    return Inner::fold(total, Expression::of(record, index), index);
  }

  // Of a ScalarBatch, or of the lanes of a vector.
  template <int count>
  static auto sparse_values(auto has, auto record_at, u64 first_index, i32 stride) {
    SparseBatch<Value, count> values{{}, 0, 0, first_index, stride};
#pragma unroll
    for (int i = 0; i < count; ++i) {
      if (has(i) && !is_shown<Mask>(record_at(i))) values.hidden |= 1U << i;
      if (!has(i) || !is_shown<Mask>(record_at(i))) continue;
      values.elements[i] = Expression::of(record_at(i), values.index(i));
      values.present |= 1U << i;
    }
    return values;
  }

  template <int count>
  static auto values_of(const ScalarBatch<Record, count>& records) {
    if constexpr (is_same<Mask, NoMask>) {
      auto values = records.template like<Value>();
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if (!records.has(i)) continue;
        values.elements[i] = Expression::of(records.elements[i], records.index(i));
      }
      return values;
    } else {
      return sparse_values<count>([&](int i) { return records.has(i); },
                                  [&](int i) { return records.elements[i]; }, records.first_index,
                                  records.stride);
    }
  }

  static Accumulator fold_scalars(const auto& records) {
    return kernel::fold_scalars<Inner>(values_of(records));
  }

  class ScalarFolder {
   public:
    void add(const auto& records) { inner_.add(values_of(records)); }
    Accumulator total() const { return inner_.total(); }

   private:
    ScalarFolderOf<Inner> inner_;
  };

  // Hands the operator whole vectors of values, as if it had loaded them.
  template <class Loaded>
  class PackedFolder {
   public:
    template <class Batch>
    void add(const Batch& batch) {
      typename Batch::template Of<Packed> values{{}, batch.left, batch.first_index, batch.stride};
#pragma unroll
      for (int i = 0; i < Batch::count; ++i) {
        if (!batch.has(i)) continue;
        values.vectors[i] = vector_of<Value, Loaded::lanes>([&](int lane) {
          return Expression::of(batch.vectors[i][lane], batch.index(i) + lane);
        });
      }
      inner_.add(values);
    }

    Accumulator total() const { return inner_.total(); }

   private:
    using Packed = Vector<Value, Loaded::lanes * sizeof(Value)>;
    FolderOf<Inner, Packed> inner_;
  };

  // Hands it the lanes that are shown.
  template <class Loaded>
  class SparseFolder {
   public:
    template <class Batch>
    void add(const Batch& batch) {
      Accumulator totals[Batch::count];
#pragma unroll
      for (int i = 0; i < Batch::count; ++i) {
        totals[i] = kernel::fold_scalars<Inner>(sparse_values<Loaded::lanes>(
            [&](int) { return batch.has(i); }, [&](int lane) { return batch.vectors[i][lane]; },
            batch.index(i), 1));
      }
      chain_.add(combine_pairwise<Inner, Batch::count>(totals));
    }

    Accumulator total() const { return chain_.total(); }

   private:
    Chain<Inner> chain_;
  };

  template <class Loaded>
  using Folder = If<is_same<Mask, NoMask> && !is_zip<Value> && Loaded::lanes * sizeof(Value) >= 4,
                    PackedFolder<Loaded>, SparseFolder<Loaded>>;
};

}  // namespace redux::kernel
