// A group of threads folds a run of neighbouring elements: a row, a segment, or a part of either.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

// This thread's place among the block's groups of 2^bits threads.
struct Group {
  u32 bits;

  u32 lanes() const { return 1 << bits; }
  u32 lane() const { return thread_index() & (lanes() - 1); }
  u32 index() const { return thread_index() >> bits; }
};

// The run is a head, a body of aligned vectors, and a tail.
template <class Op, class Tuning>
class RunFolder {
 public:
  using Element = typename Op::Element;
  using Accumulator = typename Op::Accumulator;

  // `first_index` is the index of the run's first element within its row or segment.
  RunFolder(const TiledArguments& arguments, Group group, Span run, u64 first_index)
      : arguments_(arguments), inputs_(arguments), group_(group), run_(run), first_(first_index) {}

  // Of this thread's share.
  Accumulator total() const {
    const auto address = reinterpret_cast<u64>(inputs_.first + run_.start);
    const bool is_in_step =
        !takes_pairs<Op> ||
        (reinterpret_cast<u64>(inputs_.first) - reinterpret_cast<u64>(inputs_.second)) % 16 == 0;
    const u64 to_boundary = (-address & (alignment() - 1)) / sizeof(Element);
    const u64 head = is_in_step ? lesser(to_boundary, run_.length) : run_.length / 2;
    const u64 vectors = is_in_step ? (run_.length - head) / Loaded::lanes : 0;
    const Accumulator body = group_.lane() < vectors ? fold_body(head, vectors) : Op::identity();
    if (vectors * Loaded::lanes == run_.length) return body;
    return Op::combine(body, fold_edges(head, head + vectors * Loaded::lanes));
  }

 private:
  using Loaded = Vector<Element, 16>;

  // Of the body. A long one starts on a cache line, so that no two warps load the same line.
  u32 alignment() const {
    const u32 batch = Tuning::unroll * Loaded::lanes << group_.bits;
    return group_.lanes() >= warp_size && run_.length >= 4 * batch ? 128 : Loaded::bytes;
  }

  auto make_folder() const {
    if constexpr (takes_pairs<Op>) {
      return PairFolder<Op, Loaded, Tuning::load_hint>(inputs_.second + (run_.start - first_), 0);
    } else {
      return FolderOf<Op, Loaded>{};
    }
  }

  Accumulator fold_body(u64 head, u64 vectors) const {
    const auto* body = reinterpret_cast<const Loaded*>(inputs_.first + run_.start + head);
    const auto stride = i32(group_.lanes());
    auto folder = make_folder();
    u64 at = group_.lane();
#pragma unroll 1
    do {
      Batch<Loaded, Tuning::unroll> batch{
          {}, left_of(vectors, at), first_ + head + at * Loaded::lanes, stride};
#pragma unroll
      for (int i = 0; i < batch.count; ++i) {
        batch.vectors[i] = load_vector_if<Tuning::load_hint>(batch.has(i), body + at + i * stride);
      }
      if (all_loads_are_issued(arguments_)) folder.add(batch);
      at += stride * Tuning::unroll;
    } while (at < vectors);
    return folder.total();
  }

  Accumulator fold_edges(u64 head, u64 tail_start) const {
    constexpr int count = sizeof(Element) < 4 || takes_pairs<Op> ? 4 : Loaded::lanes - 1;
    const auto stride = i32(group_.lanes());
    const auto load = [&](u64 at, u64 end) {
      return inputs_.each([&](const Element* input) {
        return load_few<count>(input + run_.start + at, left_of(end, at), first_ + at, stride);
      });
    };
    const auto fold = [&](const auto& loaded) {
      return loaded.first.left > 0 ? inputs_.fold(loaded.first, loaded.second) : Op::identity();
    };
    Chain<Op> chain;
    const u64 longer = greater(head, run_.length - tail_start);
#pragma unroll 1
    for (u64 at = group_.lane(); at < longer; at += stride * count) {
      const auto of_head = load(at, head);
      const auto of_tail = load(tail_start + at, run_.length);
      if (all_loads_are_issued(arguments_)) chain.add(Op::combine(fold(of_head), fold(of_tail)));
    }
    return chain.total();
  }

  const TiledArguments& arguments_;
  Inputs<Op> inputs_;
  Group group_;
  Span run_;
  u64 first_;
};

// The group's first thread gets the run's total. Every thread of the block must call it.
template <class Op, class Tuning>
inline typename Op::Accumulator reduce_run(const TiledArguments& arguments, Group group, Span run,
                                           u64 first_index) {
  return reduce_groups<Op, Tuning::block_size>(
      RunFolder<Op, Tuning>(arguments, group, run, first_index).total(), group.bits);
}

}  // namespace redux::kernel
