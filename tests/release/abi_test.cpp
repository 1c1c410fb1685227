// The C ABI of release 1.1, on 64-bit Linux. A later release may add lines here, and raise the size
// of a struct that begins with its size. Any other change breaks programs that are already built.
#include <gmock/gmock.h>
#include <redux/redux.h>

#include <cstddef>
#include <sstream>
#include <type_traits>

#include "tests/support/process.hpp"

namespace redux::test {
namespace {

#define FUNCTION(name, ...) (testing::StaticAssertTypeEq<decltype(name), __VA_ARGS__>(), #name)

#define EXPECT_STRUCT(name, size) \
  EXPECT_EQ(sizeof(name), size);  \
  EXPECT_EQ(alignof(name), 8);    \
  using Struct = name

#define EXPECT_FIELD(name, offset, ...)      \
  EXPECT_EQ(offsetof(Struct, name), offset); \
  testing::StaticAssertTypeEq<decltype(Struct::name), __VA_ARGS__>()

template <class Enum>
void expect_values(std::initializer_list<std::pair<Enum, int>> enumerators) {
  testing::StaticAssertTypeEq<std::underlying_type_t<Enum>, int>();
  for (const auto& [enumerator, value] : enumerators) EXPECT_EQ(enumerator, value);
}

TEST(Abi, ExportsTheseFunctionsAndNothingElse) {
  testing::StaticAssertTypeEq<redux_stream, CUstream_st*>();
  const std::vector<std::string> functions = {
      FUNCTION(redux_version, const char*()),
      FUNCTION(redux_last_error, const char*()),
      FUNCTION(redux_last_cuda_error, int()),
      FUNCTION(redux_library_create, redux_status(const redux_library_options*, redux_library**)),
      FUNCTION(redux_library_destroy, void(redux_library*)),
      FUNCTION(redux_embed_table, redux_status(const redux_table*)),
      FUNCTION(redux_forget_table, void(const redux_table*)),
      FUNCTION(redux_reduce, redux_status(redux_library*, const redux_problem*,
                                          const redux_buffers*, redux_stream)),
      FUNCTION(redux_reduce_to_host, redux_status(redux_library*, const redux_problem*,
                                                  const redux_buffers*, redux_stream)),
      FUNCTION(redux_resolve_dtype, redux_status(const redux_problem*, redux_dtype*)),
      FUNCTION(redux_exact_round, redux_status(redux_library*, const redux_exact_state*, void*,
                                               redux_dtype, redux_stream)),
      FUNCTION(redux_exact_round_on_host,
               redux_status(const redux_exact_state*, void*, redux_dtype)),
      FUNCTION(redux_wide_exact_round, redux_status(redux_library*, const redux_wide_exact_state*,
                                                    void*, redux_dtype, redux_stream)),
      FUNCTION(redux_wide_exact_round_on_host,
               redux_status(const redux_wide_exact_state*, void*, redux_dtype)),
      FUNCTION(redux_define_operator, redux_status(const char*, const char*, redux_op*)),
      FUNCTION(redux_plan_create,
               redux_status(redux_library*, const redux_problem*, redux_plan**, redux_stream)),
      FUNCTION(redux_plan_run, redux_status(const redux_plan*, const redux_buffers*, redux_stream)),
      FUNCTION(redux_plan_choice, redux_status(const redux_plan*, redux_choice*)),
      FUNCTION(redux_plan_outputs, redux_status(const redux_plan*, redux_dtype*, redux_dtype*)),
      FUNCTION(redux_plan_destroy, void(redux_plan*)),
      FUNCTION(redux_workspace_bytes, size_t()),
      FUNCTION(redux_workspace_create,
               redux_status(void*, size_t, redux_workspace**, redux_stream)),
      FUNCTION(redux_workspace_destroy, void(redux_workspace*)),
  };
  std::istringstream symbols(Process("nm -D --defined-only '" REDUX_SHARED_LIBRARY "'").wait().out);
  std::vector<std::string> exported;
  for (std::string address, kind, name; symbols >> address >> kind >> name;)
    exported.push_back(name);
  EXPECT_THAT(exported, testing::UnorderedElementsAreArray(functions));
}

TEST(Abi, IsOfMajorVersionOne) {
  EXPECT_EQ(REDUX_VERSION_MAJOR, 1);
  EXPECT_THAT(redux_version(), testing::StartsWith("1."));
  EXPECT_THAT(Process("objdump -p '" REDUX_SHARED_LIBRARY "'").wait().out,
              testing::ContainsRegex("SONAME +libredux\\.so\\.1\n"));
}

TEST(Abi, LaysOutStats) {
  EXPECT_STRUCT(redux_stats, 40);
  EXPECT_FIELD(count, 0, int64_t);
  EXPECT_FIELD(mean, 8, double);
  EXPECT_FIELD(variance, 16, double);
  EXPECT_FIELD(min, 24, double);
  EXPECT_FIELD(max, 32, double);
}

TEST(Abi, LaysOutWideExactState) {
  EXPECT_STRUCT(redux_wide_exact_state, 1112);
  EXPECT_FIELD(words, 0, int64_t[139]);
}

TEST(Abi, LaysOutExactState) {
  EXPECT_STRUCT(redux_exact_state, 584);
  EXPECT_FIELD(words, 0, int64_t[73]);
}

TEST(Abi, LaysOutShape) {
  EXPECT_STRUCT(redux_shape, 128);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(outer, 8, uint64_t);
  EXPECT_FIELD(length, 16, uint64_t);
  EXPECT_FIELD(inner, 24, uint64_t);
  EXPECT_FIELD(outer_stride, 32, uint64_t);
  EXPECT_FIELD(length_stride, 40, uint64_t);
  EXPECT_FIELD(begins, 48, const void*);
  EXPECT_FIELD(ends, 56, const void*);
  EXPECT_FIELD(layout, 64, redux_layout);
  EXPECT_FIELD(offset_dtype, 68, redux_dtype);
  EXPECT_FIELD(view, 72, const redux_view*);
  EXPECT_FIELD(keys, 80, const void*);
  EXPECT_FIELD(fault, 88, int*);
  EXPECT_FIELD(unique_keys, 96, void*);
  EXPECT_FIELD(run_count, 104, void*);
  EXPECT_FIELD(arrays, 112, const redux_array*);
  EXPECT_FIELD(run_count_dtype, 120, redux_dtype);
  EXPECT_FIELD(reserved, 124, int);
  expect_values<redux_layout>({{REDUX_LAYOUT_INDEXED, 6},
                               {REDUX_LAYOUT_KEYS, 7},
                               {REDUX_LAYOUT_JOINED, 8},
                               {REDUX_LAYOUT_EACH, 9}});
}

TEST(Abi, LaysOutArray) {
  EXPECT_STRUCT(redux_array, 48);
  EXPECT_FIELD(data, 0, const void*);
  EXPECT_FIELD(size, 8, uint64_t);
  EXPECT_FIELD(rank, 16, size_t);
  EXPECT_FIELD(sizes, 24, const uint64_t*);
  EXPECT_FIELD(strides, 32, const int64_t*);
  EXPECT_FIELD(dtype, 40, redux_dtype);
  EXPECT_FIELD(reserved, 44, int);
}

TEST(Abi, LaysOutView) {
  EXPECT_STRUCT(redux_view, 64);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(rank, 8, size_t);
  EXPECT_FIELD(sizes, 16, const uint64_t*);
  EXPECT_FIELD(strides, 24, const int64_t*);
  EXPECT_FIELD(second_strides, 32, const int64_t*);
  EXPECT_FIELD(axis_count, 40, size_t);
  EXPECT_FIELD(axes, 48, const int*);
  EXPECT_FIELD(output_strides, 56, const int64_t*);
}

TEST(Abi, LaysOutProblem) {
  EXPECT_STRUCT(redux_problem, 72);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(size, 8, uint64_t);
  EXPECT_FIELD(op, 16, redux_op);
  EXPECT_FIELD(dtype, 20, redux_dtype);
  EXPECT_FIELD(accumulator, 24, redux_dtype);
  EXPECT_FIELD(mode, 28, redux_mode);
  EXPECT_FIELD(input_state, 32, redux_input_state);
  EXPECT_FIELD(skip_nan, 36, int);
  EXPECT_FIELD(ddof, 40, int);
  EXPECT_FIELD(reserved, 44, int);
  EXPECT_FIELD(shape, 48, const redux_shape*);
  EXPECT_FIELD(up_to, 56, const redux_shape*);
  EXPECT_FIELD(map, 64, const redux_map*);
}

TEST(Abi, LaysOutOperand) {
  EXPECT_STRUCT(redux_operand, 56);
  EXPECT_FIELD(name, 0, const char*);
  EXPECT_FIELD(data, 8, const void*);
  EXPECT_FIELD(dtype, 16, redux_dtype);
  EXPECT_FIELD(role, 20, redux_role);
  EXPECT_FIELD(rank, 24, size_t);
  EXPECT_FIELD(sizes, 32, const uint64_t*);
  EXPECT_FIELD(strides, 40, const int64_t*);
  EXPECT_FIELD(first_bit, 48, uint64_t);
  expect_values<redux_role>({{REDUX_ROLE_ARRAY, 0},
                             {REDUX_ROLE_SCALAR, 1},
                             {REDUX_ROLE_TABLE, 2},
                             {REDUX_ROLE_MASK, 3},
                             {REDUX_ROLE_BITMASK, 4},
                             {REDUX_ROLE_DEVICE_SCALAR, 5},
                             {REDUX_ROLE_LIST, 6},
                             {REDUX_ROLE_MASK_LIST, 7}});
}

TEST(Abi, LaysOutResult) {
  EXPECT_STRUCT(redux_result, 32);
  EXPECT_FIELD(op, 0, redux_op);
  EXPECT_FIELD(skip_nan, 4, int);
  EXPECT_FIELD(value, 8, void*);
  EXPECT_FIELD(second_output, 16, void*);
  EXPECT_FIELD(value_dtype, 24, redux_dtype);
  EXPECT_FIELD(second_output_dtype, 28, redux_dtype);
}

TEST(Abi, LaysOutMap) {
  EXPECT_STRUCT(redux_map, 56);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(expressions, 8, const char* const*);
  EXPECT_FIELD(expression_count, 16, size_t);
  EXPECT_FIELD(operands, 24, const redux_operand*);
  EXPECT_FIELD(operand_count, 32, size_t);
  EXPECT_FIELD(results, 40, const redux_result*);
  EXPECT_FIELD(result_count, 48, size_t);
}

TEST(Abi, LaysOutBuffers) {
  EXPECT_STRUCT(redux_buffers, 72);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(input, 8, const void*);
  EXPECT_FIELD(second_input, 16, const void*);
  EXPECT_FIELD(value, 24, void*);
  EXPECT_FIELD(second_output, 32, void*);
  EXPECT_FIELD(workspace, 40, redux_workspace*);
  EXPECT_FIELD(value_dtype, 48, redux_dtype);
  EXPECT_FIELD(second_output_dtype, 52, redux_dtype);
  EXPECT_FIELD(shape, 56, const redux_shape*);
  EXPECT_FIELD(map, 64, const redux_map*);
}

TEST(Abi, LaysOutTable) {
  EXPECT_STRUCT(redux_table, 24);
  EXPECT_FIELD(name, 0, const char*);
  EXPECT_FIELD(data, 8, const void*);
  EXPECT_FIELD(size, 16, size_t);
}

TEST(Abi, LaysOutLibraryOptions) {
  EXPECT_STRUCT(redux_library_options, 40);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(tables, 8, const redux_table*);
  EXPECT_FIELD(table_count, 16, size_t);
  EXPECT_FIELD(isolated, 24, int);
  EXPECT_FIELD(no_compile, 28, int);
  EXPECT_FIELD(demand, 32, redux_demand);
  EXPECT_FIELD(reserved, 36, int);
}

TEST(Abi, LaysOutChoice) {
  EXPECT_STRUCT(redux_choice, 40);
  EXPECT_FIELD(struct_size, 0, size_t);
  EXPECT_FIELD(config, 8, const char*);
  EXPECT_FIELD(source, 16, const char*);
  EXPECT_FIELD(reason, 24, const char*);
  EXPECT_FIELD(match, 32, redux_match);
  EXPECT_FIELD(reserved, 36, int);
}

TEST(Abi, HasNoPadding) {
  EXPECT_TRUE(std::has_unique_object_representations_v<redux_shape>);
  EXPECT_TRUE(std::has_unique_object_representations_v<redux_problem>);
  EXPECT_TRUE(std::has_unique_object_representations_v<redux_buffers>);
  EXPECT_TRUE(std::has_unique_object_representations_v<redux_table>);
  EXPECT_TRUE(std::has_unique_object_representations_v<redux_library_options>);
  EXPECT_TRUE(std::has_unique_object_representations_v<redux_choice>);
}

TEST(Abi, NumbersItsEnumerators) {
  expect_values<redux_status>({{REDUX_OK, 0},
                               {REDUX_ERROR_INVALID_ARGUMENT, 1},
                               {REDUX_ERROR_UNSUPPORTED, 2},
                               {REDUX_ERROR_NO_DEVICE, 3},
                               {REDUX_ERROR_BAD_TABLE, 4},
                               {REDUX_ERROR_NO_KERNEL, 5},
                               {REDUX_ERROR_OUT_OF_MEMORY, 6},
                               {REDUX_ERROR_CUDA, 7},
                               {REDUX_ERROR_INTERNAL, 8},
                               {REDUX_ERROR_NOT_TUNED, 9}});
  expect_values<redux_op>(
      {{REDUX_OP_SUM, 0},     {REDUX_OP_MIN, 1},      {REDUX_OP_MAX, 2},
       {REDUX_OP_ARGMIN, 3},  {REDUX_OP_ARGMAX, 4},   {REDUX_OP_PROD, 5},
       {REDUX_OP_ALL, 6},     {REDUX_OP_ANY, 7},      {REDUX_OP_BIT_AND, 8},
       {REDUX_OP_BIT_OR, 9},  {REDUX_OP_BIT_XOR, 10}, {REDUX_OP_COUNT_NONZERO, 11},
       {REDUX_OP_ASUM, 12},   {REDUX_OP_ABSMAX, 13},  {REDUX_OP_SUMSQ, 14},
       {REDUX_OP_NORM, 15},   {REDUX_OP_DOT, 16},     {REDUX_OP_MEAN, 17},
       {REDUX_OP_VAR, 18},    {REDUX_OP_STD, 19},     {REDUX_OP_LOGSUMEXP, 20},
       {REDUX_OP_MINMAX, 21}, {REDUX_OP_STATS, 22}});
  expect_values<redux_dtype>({{REDUX_DTYPE_AUTO, 0},
                              {REDUX_DTYPE_F32, 1},
                              {REDUX_DTYPE_F64, 2},
                              {REDUX_DTYPE_F16, 3},
                              {REDUX_DTYPE_BF16, 4},
                              {REDUX_DTYPE_I8, 5},
                              {REDUX_DTYPE_I16, 6},
                              {REDUX_DTYPE_I32, 7},
                              {REDUX_DTYPE_I64, 8},
                              {REDUX_DTYPE_U8, 9},
                              {REDUX_DTYPE_U16, 10},
                              {REDUX_DTYPE_U32, 11},
                              {REDUX_DTYPE_U64, 12},
                              {REDUX_DTYPE_BOOL, 13},
                              {REDUX_DTYPE_F8E4M3, 14},
                              {REDUX_DTYPE_F8E5M2, 15},
                              {REDUX_DTYPE_STATS, 64},
                              {REDUX_DTYPE_EXACT_STATE, 65},
                              {REDUX_DTYPE_WIDE_EXACT_STATE, 66}});
  expect_values<redux_mode>({{REDUX_MODE_REPEATABLE, 0},
                             {REDUX_MODE_FAST, 1},
                             {REDUX_MODE_EXACT, 2},
                             {REDUX_MODE_INVARIANT, 3},
                             {REDUX_MODE_ALWAYS_REPEATABLE, 4}});
  expect_values<redux_input_state>(
      {{REDUX_INPUT_COLD, 0}, {REDUX_INPUT_PRODUCED, 1}, {REDUX_INPUT_WARM, 2}});
  expect_values<redux_match>({{REDUX_MATCH_SAME_SHAPE, 0},
                              {REDUX_MATCH_NEAREST_SHAPE, 1},
                              {REDUX_MATCH_LIKE_PROBLEM, 2},
                              {REDUX_MATCH_SAME_ARCHITECTURE, 3},
                              {REDUX_MATCH_BUILT_IN_RULE, 4},
                              {REDUX_MATCH_PREDICTED, 5}});
  expect_values<redux_layout>({{REDUX_LAYOUT_FLAT, 0},
                               {REDUX_LAYOUT_ROWS, 1},
                               {REDUX_LAYOUT_COLUMNS, 2},
                               {REDUX_LAYOUT_AXIS, 3},
                               {REDUX_LAYOUT_SEGMENTS, 4},
                               {REDUX_LAYOUT_AXES, 5}});
  expect_values<redux_demand>(
      {{REDUX_DEMAND_ANY, 0}, {REDUX_DEMAND_TUNED, 1}, {REDUX_DEMAND_SAME_SHAPE, 2}});
}

#undef FUNCTION
#undef EXPECT_STRUCT
#undef EXPECT_FIELD

}  // namespace
}  // namespace redux::test
