// Several operators over one read of a map, each with outputs of its own.
#pragma once

#include "templates/core/block.cuh"
#include "templates/map/expressed.cuh"

namespace redux::kernel {

// The operator whose outputs are the k-th destination.
template <int k, class Op>
struct Result : Op {
  static constexpr int destination = k;
};

template <class Launch, class Record, class... Results>
struct Several {
  using Element = Record;

  template <class Op, bool is_wide>
  using TotalOf = If<is_wide, typename WideOf<Op>::Type, typename Op::Accumulator>;

  template <bool is_wide>
  struct Totals : Field<Results, TotalOf<Results, is_wide>>... {
    template <bool other>
    operator Totals<other>() const {
      return {{TotalOf<Results, other>(field<Results>(*this))}...};
    }
  };

  using Accumulator = Totals<false>;
  using Wide = Totals<true>;

  static constexpr bool reads_indices = (SeesIndices<Results> || ...);
  static constexpr bool folds_in_order = true;

  static Accumulator identity() { return {{Results::identity()}...}; }
  static Accumulator neutral() { return {{neutral_of<Results>()}...}; }

  static Accumulator fold(Accumulator total, const Record& record, u64 index) {
    return {{Results::fold(field<Results>(total), record, index)}...};
  }

  static Accumulator fold_scalars(const auto& records) {
    return {{Results::fold_scalars(records)}...};
  }

  template <bool is_wide>
  static Totals<is_wide> combine(Totals<is_wide> a, Totals<is_wide> b) {
    return {{Results::combine(field<Results>(a), field<Results>(b))}...};
  }

  static Accumulator reduce_warp(Accumulator mine) {
    return {{kernel::reduce_warp<Results>(field<Results>(mine))}...};
  }

  static void store(Place place, Accumulator total) {
    (store_one<Results>(place, field<Results>(total)), ...);
  }

  template <class Op>
  static void store_one(Place place, typename Op::Accumulator total) {
    const Destination& to =
        static_cast<const Launch&>(place.arguments).destinations[Op::destination];
    const Arguments own{.value_encoding = to.value_encoding,
                        .second_encoding = to.second_encoding,
                        .value = to.value,
                        .second = to.second,
                        .ddof = place.arguments.ddof};
    store_total<Op>({own, place.at}, total);
  }

  template <class... Inner>
  class Folders {
   public:
    void add(const auto& batch) { (field<Results>(inner_).add(batch), ...); }
    Accumulator total() const { return {{field<Results>(inner_).total()}...}; }

   private:
    struct : Field<Results, Inner>... {
    } inner_;
  };

  // All the results take a vector before any takes the next, or registers would hold a whole
  // batch's unpacked elements from the first result to the last.
  template <class Loaded>
  struct Folder : Folders<FolderOf<Results, Loaded>...> {
    void add(const auto& batch) {
#pragma unroll
      for (int i = 0; i < batch.count; ++i) {
        if (!batch.has(i)) break;
        Folder::Folders::add(Batch<Loaded, 1>{{batch.vectors[i]}, 1, batch.index(i), 1});
      }
    }
  };

  using ScalarFolder = Folders<ScalarFolderOf<Results>...>;
};

}  // namespace redux::kernel
