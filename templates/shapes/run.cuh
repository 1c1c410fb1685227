// A group of threads folds a run of neighbouring elements: a row, a segment, or a part of either.
#pragma once

#include "templates/shapes/edges.cuh"

namespace redux::kernel {

template <class Op, class Tuning, class Edges = EdgesOf<Op, Tuning>>
class RunFolder {
 public:
  // `first_index` is the index of the run's first element within its row or segment.
  RunFolder(const TiledArguments& arguments, Cursor<typename Op::Element> input, Group group,
            Span run, u64 first_index)
      : arguments_(arguments), input_(input), group_(group), run_(split(run, first_index)) {}

  // Of this thread's share.
  typename Op::Accumulator total() const {
    const Edges edges(arguments_, input_, group_, run_);
    FolderOf<Op, Loaded> folder;
    fold_body(folder);
    return edges.total_with(folder);
  }

 private:
  using Element = typename Op::Element;
  using Loaded = Vector<Element, 16>;

  // Operands that are not aligned alike have no body.
  SplitRun split(Span run, u64 first_index) const {
    if (!input_.has_vectors_of(Loaded::bytes))
      return {run, first_index, run.length / 2, run.length / 2};
    const u64 address = input_.address() + run.start * width_of<Element>;
    const u64 head = lesser((-address & (alignment(run) - 1)) / width_of<Element>, run.length);
    return {run, first_index, head, run.length - (run.length - head) % Loaded::lanes};
  }

  // Of the body. A long one starts on a cache line, so that no two warps load the same line.
  u32 alignment(Span run) const {
    const u32 batch = Tuning::unroll * Loaded::lanes << group_.bits;
    return group_.lanes() >= warp_size && run.length >= 4 * batch ? 128 : Loaded::bytes;
  }

  void fold_body(auto& folder) const {
    const auto body = (input_ + run_.start + run_.head).template as<Loaded>();
    const u64 vectors = (run_.tail - run_.head) / Loaded::lanes;
    const auto stride = i32(group_.lanes());
#pragma unroll 1
    for (u64 at = group_.lane(); at < vectors; at += stride * Tuning::unroll) {
      Batch<Loaded, Tuning::unroll> batch{
          {}, left_of(vectors, at), run_.first_index + run_.head + at * Loaded::lanes, stride};
      load_together<Tuning::load_hint>(
          batch.vectors, [&](int i) { return body + at + i * stride; },
          [&](int i) { return batch.has(i); });
      if (all_loads_are_issued(arguments_)) folder.add(batch);
    }
  }

  const TiledArguments& arguments_;
  Cursor<Element> input_;
  Group group_;
  SplitRun run_;
};

// The group's first thread gets the run's total. Every thread of the block must call it.
template <class Op, class Tuning>
inline typename Op::Accumulator reduce_run(const TiledArguments& arguments, Group group, Span run,
                                           u64 first_index) {
  return reduce_groups<Op, Tuning::block_size>(
      RunFolder<Op, Tuning>(arguments, input_of<Op>(arguments), group, run, first_index).total(),
      group.bits);
}

}  // namespace redux::kernel
