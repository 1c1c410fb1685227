// Where each layout's runs lie, for the strategies that serve several layouts.
//
// at() gives a run of chunks.cuh, and place() where its result goes. For ragged runs they take the
// segment, its start and its column, and cuts() gives the Tiling that has their offsets.
#pragma once

#include "templates/source/chunks.cuh"
#include "templates/source/matrix.cuh"

namespace redux::kernel {

template <class Element, bool across>
struct Runs {
  static constexpr bool is_across = across;
  static constexpr int chunk = chunk_size<Element, across>;

  static auto input(const TiledArguments& arguments) {
    return Cursor<Element>::at_start(arguments);
  }
  static u64 place(const auto& arguments, u64 output) {
    return place_of<Element>(arguments, output);
  }
  static u64 place(const TiledArguments&, u64 segment, u64) { return segment; }
  static const Tiling& cuts(const TiledArguments& arguments) { return arguments.tiling; }
  static void* scratch(const Arguments& arguments) { return arguments.partials; }
};

template <class Element>
struct FlatRuns : Runs<Element, false> {
  static EvenRun<Element, true> at(const Arguments& arguments, u64) {
    return {Cursor<Element>::at_body(arguments)};
  }
  static u64 place(const Arguments&, u64) { return 0; }
};

template <class Element>
struct RowRuns : Runs<Element, false> {
  static EvenRun<Element, true> at(const TiledArguments& arguments, u64 row) {
    return {RowRuns::input(arguments) + row * arguments.tiling.outer_stride};
  }
};

template <class Element>
struct ColumnRuns : Runs<Element, true> {
  static EvenRun<Element, false> at(const TiledArguments& arguments, u64 column) {
    return {ColumnRuns::input(arguments) + start_of<Element>(arguments, column),
            i64(arguments.tiling.length_stride)};
  }
};

template <class Element, bool across>
struct ViewRuns : Runs<Element, across> {
  static LoopedRun<Element, across> at(const ViewArguments& arguments, u64 output) {
    await_previous_kernel();  // it loads what is the same all along it
    return {arguments, output, 0};
  }
};

template <class Element>
using ViewRowRuns = ViewRuns<Element, false>;
template <class Element>
using ViewColumnRuns = ViewRuns<Element, true>;

template <class Element>
struct JoinedRuns : Runs<Element, false> {
  static ListedRun<Element> at(const TiledArguments& arguments, u64) {
    await_previous_kernel();  // it reads the list's table
    return {arguments.tiling, 0};
  }
};

template <class Element>
struct ArrayRuns : Runs<Element, false> {
  static ListedRun<Element> at(const TiledArguments& arguments, u64 array, u64, u64) {
    return {arguments.tiling, array};
  }
};

template <class Element>
struct SegmentRuns : Runs<Element, false> {
  static EvenRun<Element, true> at(const TiledArguments& arguments, u64, u64 start, u64) {
    return {SegmentRuns::input(arguments) + start};
  }
};

template <class Element>
struct SpacedSegmentRuns : Runs<Element, false> {
  static EvenRun<Element, false> at(const TiledArguments& arguments, u64, u64 start, u64) {
    const i64 stride = is_spaced<Element> ? 1 : i64(arguments.tiling.length_stride);
    return {SpacedSegmentRuns::input(arguments) + i64(start) * stride, stride};
  }
};

template <class Element>
struct RowSegmentRuns : Runs<Element, true> {
  static LoopedRun<Element, true> at(const ViewArguments& arguments, u64, u64 start, u64 column) {
    return {arguments, column, start};
  }
  static u64 place(const ViewArguments& arguments, u64 segment, u64 column) {
    return segment * arguments.tiling.inner + place_of<Element>(arguments, column);
  }
};

// A kernel of their own has turned the keys into offsets. Those and their count come first in the
// scratch memory.
template <class Element>
struct KeyRuns : SegmentRuns<Element> {
  static Tiling cuts(const TiledArguments& arguments) {
    const auto* count = static_cast<const u64*>(arguments.partials);
    return {.outputs = *count,
            .length = arguments.tiling.length,
            .offsets = {count + 1, count + 2, sizeof(u64), false}};
  }
  static void* scratch(const TiledArguments& arguments) {
    return static_cast<u8*>(arguments.partials) + key_offsets_bytes(arguments.tiling.outputs);
  }
};

}  // namespace redux::kernel
