// What the host and the kernels agree on: the launch arguments and the workspace's layout.
#pragma once

#include "templates/core/types.cuh"

namespace redux::kernel {

// Stored with every cubin. Raise it when anything in this file changes meaning.
inline constexpr int abi_version = 2;

inline constexpr int max_inputs = 2;    // of a call that has no map
inline constexpr int max_operands = 9;  // that move along the runs: a map's arrays, and its mask
inline constexpr u32 max_blocks = 8192;
inline constexpr u32 max_partial_bytes = 64;       // an exact sum and a map may have longer ones
inline constexpr u32 max_shared_bytes = 48 << 10;  // of a block
inline constexpr u32 max_cell_bytes = 1152;
inline constexpr u32 partials_bytes = 960 << 10;  // so that a workspace fits in a page of 2 MiB
static_assert(partials_bytes >= max_blocks * max_partial_bytes);

// Of mode `invariant`.
inline constexpr int leaf_size = 4;    // neighbours that an operator takes at once
inline constexpr int tree_depth = 16;  // a warp's stretch of a run has fewer than 2^this batches
inline constexpr u32 most_team_bytes = 32 << 10;  // in which a block's warps join their subtrees
inline constexpr int keys_per_thread = 16;        // as keys are turned into offsets

// Of mode `exact`: for the tallies of the runs that a block takes at once.
inline constexpr u32 most_tallies_bytes = 9 << 10;

// So that what follows is aligned for any accumulator.
constexpr u64 in_lines(u64 bytes) { return (bytes + 127) / 128 * 128; }

// The count of the runs of keys, and then their offsets.
constexpr u64 key_offsets_bytes(u64 most_runs) { return in_lines(8 * (most_runs + 2)); }

// What some strategies keep between calls. All zero whenever no call is running.
struct State {
  alignas(128) u32 arrivals;
  alignas(128) u32 lock;
  alignas(128) u64 cell[max_cell_bytes / 8];
  alignas(128) u64 slots[max_blocks * max_partial_bytes / 4];
};

struct Workspace {
  State state;
  alignas(128) u8 partials[partials_bytes];
};

// What a call stores once it is done with its workspace, so that another stream can take that over.
struct Receipt {
  u64* to;  // null if nobody will ask
  u64 number;
};

// How to write the result. Integers wrap, so their sign does not matter.
enum class Encoding : u8 {
  boolean,
  int8,
  int16,
  int32,
  int64,
  f16,
  bf16,
  f32,
  f64,
  record,
  wide_record
};

// What only the compiler knows of a user's operator. Its cubins hold this, and the host finds it
// there by the label.
struct OperatorTraits {
  char label[24] = "redux operator traits 1";
  u8 result_bytes;
  bool is_float;
  bool is_signed;
  bool has_index;
};

// The record that `stats` writes. The others are the states of exact sums.
struct StatsRecord {
  i64 count;
  f64 mean;
  f64 variance;
  f64 min;
  f64 max;
};

// The input as a head, a body of whole 16-byte units on 16-byte boundaries, and a tail. The body
// is cut into tiles of vectors. The host works this out, which spares every thread doing so
// before its first load. For `tree`, all the input is the body, and a vector is one element.
struct Sweep {
  const void* bodies[max_inputs];  // only the first is sure to be aligned
  u64 vectors;
  u64 origin;  // the vector that starts the first tile to be read
  i32 step;    // vectors from one tile to the next: negative going backward, 0 with no body
  u8 head;     // elements before the body
  u8 edges;    // elements of head and tail together
  u8 prefetch_tiles;
};

struct Arguments {
  Sweep sweep;
  u32 blocks;  // that read the input
  Encoding value_encoding;
  Encoding second_encoding;
  bool is_collected;  // the blocks of the second pass follow those, in the same launch
  State* state;       // null for a call that keeps none
  void* partials;
  void* value;   // may be null
  void* second;  // an index, or the maximum of `minmax`; may be null
  Receipt receipt;
  const void* initial;  // the state that an exact sum starts from; may be null
  f64 ddof;
};

// The offsets of segments, as the caller has them.
struct Offsets {
  const void* begins;
  const void* ends;
  u8 bytes;
  bool is_signed;
  i64 step = 1;  // from one to the next; only `view_segments` reads it
};

// How rows, columns or segments are dealt out to blocks. Element i of output q is at
// q / inner * outer_stride + q % inner + i * length_stride.
struct Tiling {
  const void* operands[max_inputs];
  u64 outputs;
  u64 length;  // of each output's run; for segments, of the whole input
  u64 inner;
  u64 outer_stride;
  u64 length_stride;
  u64 tiles;
  u64 part_length;      // elements of a run in one tile; for segments, a block's share of the work
  u32 parts;            // of each run; with more than one, a second pass combines them
  u8 lane_bits;         // 2^lane_bits threads stand side by side: along a row, or across columns
  u8 second_lane_bits;  // and so many combine the parts of one output
  u8 prefetch_tiles;
  bool is_simple;      // the strategy may take its quicker path; for most, every vector is aligned
  u32 second_blocks;   // of the second pass
  u32 segment_weight;  // in a share of the work, a segment counts as so many more elements
  u64 segments_each;   // of a set, or that a block takes if they go by count; 0 if they never do
  u64 longest_unsorted;  // of the segments that go to groups of 2^lane_bits threads as they come
  u64 heaviest;          // the most elements that a tile of segments may span, and get no help
  f32 mean_length;
  u32 lead;              // blocks that start at once,
  u32 opening;           // and the elements that each asks L2 for before it waits
  u8 group_bits;         // of the lanes of one warp that take a short segment, or a tree
  u8 part_bits;          // of a part's length, for `tree_segments`
  u16 longest_for_warp;  // of the longer segments of rows, which a warp takes
  u32 arrays;            // of a list
  Offsets offsets;
};

// Its `sweep` is not used.
struct TiledArguments : Arguments {
  Tiling tiling;
};

// Divides a number below 2^63 by a multiplication.
struct Divisor {
  u64 magic;  // 2^(63 + shift) / value, rounded up
  u64 value : 58;
  u64 shift : 6;  // the least for which 2^shift >= value
};

// One dimension of a view.
template <int operands>
struct Loop {
  Divisor size;
  i64 place_stride;  // in the outputs, or if the dimension is reduced, in the index
  i64 strides[operands];
};

// No more than 52 dimensions can be longer than 1, and a run always has a loop. With more operands,
// fewer loops fit.
inline constexpr u32 loops_bytes = 53 * sizeof(Loop<max_inputs>);

// The vectors or the single elements of a run, counted through all its pieces.
struct Cover {
  Divisor per_piece;
  u64 total;
  u64 per_part;
};

// How `view_rows` covers a run. The run's first loop is a piece, which has a body of aligned
// vectors. The elements before and after the body are its edges.
struct Pieces {
  Cover vectors;
  Cover edges;
  u64 body_length;
  u8 along_bits;   // the lowest bits of a thread's index tell its place along a piece,
  u8 across_bits;  // the next ones its run, and the rest again its place in that run
};

// The reduced loops and then the kept ones, each from the innermost.
struct View {
  u32 reduced;
  u32 kept;
  i64 first_index;
  alignas(8) u8 loops[loops_bytes];
};

// Its tiling has no strides.
struct ViewArguments : TiledArguments {
  Pieces pieces;
  View view;
};

inline constexpr u32 index_block_size = 256;

// What turns a sorted segment number for each row into offsets.
struct IndexArguments {
  Offsets index;  // it has no ends
  u64 rows;
  u64 segments;
  i64* offsets;  // one for each segment and one more, and then a row that is at fault
  i32* fault;    // 0 to start with
  u32 blocks;
};

// What a reduction by key has besides its values. In its tiling, the offsets are the keys, the
// outputs are the runs that there is room for, and the part's length is how far prefetches lead.
struct Keys {
  void* unique;  // may be null
  void* count;
  u64* notes;  // two for each block; 0 before and after the call
  Encoding count_encoding;
};

struct KeyArguments : TiledArguments {
  Keys keys;
};

// The float that an array of a list holds, where that is narrower than its operand's.
enum class Stored : u8 { as_operand, f32, f16, bf16, f8e4m3, f8e5m2 };

// A list's table starts with the offsets that its arrays would have if they were joined. Then come
// its items, and then their loops.
template <int operands>
struct ListItem {
  u32 first_loop;
  u16 depth;  // its count of loops; 0 if its elements are neighbours and of the operands' types
  Stored stored[max_operands + 1];
  const void* addresses[operands];
};

// How one of a map's operands lies.
enum class Access {
  dense,     // along the innermost dimension, its elements are neighbours
  repeated,  // the same, but it is broadcast along another dimension
  spaced,    // along the innermost dimension, they are further apart
  fixed,     // along the innermost dimension, it is broadcast
  counter,   // no array, but only the place of each element
  uniform,   // an array that is broadcast along every dimension
  table,     // the expression indexes it
  device_scalar,
  scalar,
};

// One of a map's operands.
struct Binding {
  u64 bits;    // an address, which for a bitmask counts bits; or a scalar's value
  i64 stride;  // along the innermost dimension
  u64 length;  // of a table
};

// Where one of several results goes.
struct Destination {
  void* value;
  void* second;
  Encoding value_encoding;
  Encoding second_encoding;
};

// The arguments of a map's kernel. In `Base`, the one operand is the map's first.
template <class Base, int operands, int results>
struct WithMap : Base {
  Binding bindings[operands];
  Destination destinations[results];
};

// What a block leaves of the two long segments that it shares with its neighbours.
template <class Accumulator>
struct CutEnds {
  i64 continued;     // the segment that it took up from the block before, or -1
  Accumulator head;  // of that one
  Accumulator tail;  // of the one that it left to the next block
};

}  // namespace redux::kernel
