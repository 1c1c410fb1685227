/* The types of libredux's C interface. Include redux.h, which has the functions.
 *
 * Start each struct from its _INIT macro: later releases add fields, and zero is every default.
 * No struct has padding, and a field named `reserved` must stay 0. */
#ifndef REDUX_TYPES_H
#define REDUX_TYPES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define REDUX_AS_INT : int
#define REDUX_PRIVATE_INIT(type) (::redux_private_sized<type>())
extern "C++" {
template <class Struct>
constexpr Struct redux_private_sized() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}
}
#else
#define REDUX_AS_INT
#define REDUX_PRIVATE_INIT(type) \
  { .struct_size = sizeof(type) }
#endif

/* A cudaStream_t or a CUstream. */
typedef struct CUstream_st* redux_stream;

/* Winners read from files. Where a function takes one, NULL means the process's default. */
typedef struct redux_library redux_library;
/* One problem with its kernels loaded. */
typedef struct redux_plan redux_plan;
/* Lets captured calls finish in one launch. No two instances of their graph may run at once. */
typedef struct redux_workspace redux_workspace;

typedef enum redux_status REDUX_AS_INT {
  REDUX_OK = 0,
  REDUX_ERROR_INVALID_ARGUMENT = 1,
  REDUX_ERROR_UNSUPPORTED = 2, /* a fair request that this release or this GPU does not serve */
  REDUX_ERROR_NO_DEVICE = 3,   /* no driver, too old a driver, or no GPU */
  REDUX_ERROR_BAD_TABLE = 4,   /* a named table is missing, damaged, foreign or too new */
  REDUX_ERROR_NO_KERNEL = 5,   /* no stored cubin fits, and none could be compiled */
  REDUX_ERROR_OUT_OF_MEMORY = 6,
  REDUX_ERROR_CUDA = 7, /* redux_last_cuda_error() has the driver's code */
  REDUX_ERROR_INTERNAL = 8,
  REDUX_ERROR_NOT_TUNED = 9, /* no winner is as good a match as was demanded */
} redux_status;

/* Each operator's name in C, its code, its name in C++, and the arrays of its call. The second
 * output is an index, or the maximum of minmax. redux_define_operator() gives other codes. */
#define REDUX_PRIVATE_OPS(X)                               \
  X(REDUX_OP_SUM, 0, sum, ONE_OUTPUT)                      \
  X(REDUX_OP_MIN, 1, min, ONE_OUTPUT)                      \
  X(REDUX_OP_MAX, 2, max, ONE_OUTPUT)                      \
  X(REDUX_OP_ARGMIN, 3, argmin, TWO_OUTPUTS)               \
  X(REDUX_OP_ARGMAX, 4, argmax, TWO_OUTPUTS)               \
  X(REDUX_OP_PROD, 5, prod, ONE_OUTPUT)                    \
  X(REDUX_OP_ALL, 6, all, ONE_OUTPUT)                      \
  X(REDUX_OP_ANY, 7, any, ONE_OUTPUT)                      \
  X(REDUX_OP_BIT_AND, 8, bit_and, ONE_OUTPUT)              \
  X(REDUX_OP_BIT_OR, 9, bit_or, ONE_OUTPUT)                \
  X(REDUX_OP_BIT_XOR, 10, bit_xor, ONE_OUTPUT)             \
  X(REDUX_OP_COUNT_NONZERO, 11, count_nonzero, ONE_OUTPUT) \
  X(REDUX_OP_ASUM, 12, asum, ONE_OUTPUT)                   \
  X(REDUX_OP_ABSMAX, 13, absmax, ONE_OUTPUT)               \
  X(REDUX_OP_SUMSQ, 14, sumsq, ONE_OUTPUT)                 \
  X(REDUX_OP_NORM, 15, norm, ONE_OUTPUT)                   \
  X(REDUX_OP_DOT, 16, dot, TWO_INPUTS)                     \
  X(REDUX_OP_MEAN, 17, mean, ONE_OUTPUT)                   \
  X(REDUX_OP_VAR, 18, var, ONE_OUTPUT)                     \
  X(REDUX_OP_STD, 19, stddev, ONE_OUTPUT)                  \
  X(REDUX_OP_LOGSUMEXP, 20, logsumexp, ONE_OUTPUT)         \
  X(REDUX_OP_MINMAX, 21, minmax, TWO_OUTPUTS)              \
  X(REDUX_OP_STATS, 22, stats, ONE_OUTPUT)

/* The same for each dtype. A bool is a byte, of which any but 0 is true. The 8-bit floats are only
 * for inputs. The last three are only for values, and are the structs below. */
#define REDUX_PRIVATE_DTYPES(X)               \
  X(REDUX_DTYPE_AUTO, 0, automatic)           \
  X(REDUX_DTYPE_F32, 1, f32)                  \
  X(REDUX_DTYPE_F64, 2, f64)                  \
  X(REDUX_DTYPE_F16, 3, f16)                  \
  X(REDUX_DTYPE_BF16, 4, bf16)                \
  X(REDUX_DTYPE_I8, 5, i8)                    \
  X(REDUX_DTYPE_I16, 6, i16)                  \
  X(REDUX_DTYPE_I32, 7, i32)                  \
  X(REDUX_DTYPE_I64, 8, i64)                  \
  X(REDUX_DTYPE_U8, 9, u8)                    \
  X(REDUX_DTYPE_U16, 10, u16)                 \
  X(REDUX_DTYPE_U32, 11, u32)                 \
  X(REDUX_DTYPE_U64, 12, u64)                 \
  X(REDUX_DTYPE_BOOL, 13, boolean)            \
  X(REDUX_DTYPE_F8E4M3, 14, f8e4m3)           \
  X(REDUX_DTYPE_F8E5M2, 15, f8e5m2)           \
  X(REDUX_DTYPE_STATS, 64, stats)             \
  X(REDUX_DTYPE_EXACT_STATE, 65, exact_state) \
  X(REDUX_DTYPE_WIDE_EXACT_STATE, 66, wide_exact_state)

#define REDUX_PRIVATE_CODE(name, code, ...) name = (code),
typedef enum redux_op REDUX_AS_INT { REDUX_PRIVATE_OPS(REDUX_PRIVATE_CODE) } redux_op;
typedef enum redux_dtype REDUX_AS_INT { REDUX_PRIVATE_DTYPES(REDUX_PRIVATE_CODE) } redux_dtype;
#undef REDUX_PRIVATE_CODE

typedef struct redux_stats {
  int64_t count;
  double mean;
  double variance;
  double min;
  double max;
} redux_stats;

/* An exact sum before its rounding. Up to 2^31 of them, of any dtypes, merge by adding their words.
 *   0        how many were merged
 *   1        the sum of their versions; this is version 1
 *   2, 3, 4  counts of NaN, +infinity and -infinity
 *   5...     digits in base 2^32, the first worth 2^-1075; only the last has a sign */
#define REDUX_EXACT_WORDS 73
typedef struct redux_exact_state {
  int64_t words[REDUX_EXACT_WORDS];
} redux_exact_state;

/* The same with room for products of f64. It is version 2, and its first digit is worth 2^-2150. */
#define REDUX_WIDE_EXACT_WORDS 139
typedef struct redux_wide_exact_state {
  int64_t words[REDUX_WIDE_EXACT_WORDS];
} redux_wide_exact_state;

typedef enum redux_mode REDUX_AS_INT {
  /* The same bits for the same config, GPU model and address modulo 16. As the default, it gives
   * way to the environment variable REDUX_MODE. */
  REDUX_MODE_REPEATABLE = 0,
  REDUX_MODE_FAST = 1,      /* floats may be added in any order */
  REDUX_MODE_EXACT = 2,     /* the true sum, rounded once: the same bits everywhere */
  REDUX_MODE_INVARIANT = 3, /* one fixed order: the same bits for the same run, everywhere */
  REDUX_MODE_ALWAYS_REPEATABLE = 4, /* repeatable, whatever REDUX_MODE says */
} redux_mode;

/* Where the input is when the reduction starts. It affects speed, and which winner is used. */
typedef enum redux_input_state REDUX_AS_INT {
  REDUX_INPUT_COLD = 0,     /* in device memory */
  REDUX_INPUT_PRODUCED = 1, /* the kernel before has just written it */
  REDUX_INPUT_WARM = 2,     /* in the L2 cache */
} redux_input_state;

/* Where a plan's config came from. Lookup tries a prediction after the nearest shape, and the
 * others in this order. */
typedef enum redux_match REDUX_AS_INT {
  REDUX_MATCH_SAME_SHAPE = 0,
  REDUX_MATCH_NEAREST_SHAPE = 1,
  REDUX_MATCH_LIKE_PROBLEM = 2,
  REDUX_MATCH_SAME_ARCHITECTURE = 3,
  REDUX_MATCH_BUILT_IN_RULE = 4,
  REDUX_MATCH_PREDICTED = 5,
} redux_match;

typedef enum redux_layout REDUX_AS_INT {
  REDUX_LAYOUT_FLAT = 0,    /* `length` elements give one result */
  REDUX_LAYOUT_ROWS = 1,    /* a matrix of (outer, length) gives `outer` results */
  REDUX_LAYOUT_COLUMNS = 2, /* a matrix of (length, inner) gives `inner` results */
  REDUX_LAYOUT_AXIS = 3,    /* an array of (outer, length, inner) gives (outer, inner) results */
  REDUX_LAYOUT_SEGMENTS =
      4,                 /* `outer` segments, within an input of `length` elements, give one each */
  REDUX_LAYOUT_AXES = 5, /* some axes of `view` give a result for each place in the others */
  REDUX_LAYOUT_INDEXED = 6, /* as segments, but `keys` has a sorted segment number for each row */
  REDUX_LAYOUT_KEYS = 7,    /* each run of equal `keys` gives one, and there is room for `outer` */
  REDUX_LAYOUT_JOINED = 8,  /* a list of `outer` arrays gives one result */
  REDUX_LAYOUT_EACH = 9,    /* or one for each array */
} redux_layout;

/* An array of up to 64 dimensions, which is read in place. Strides count elements, may be negative
 * or 0, and are row-major where they are NULL. An index counts in row-major order through the
 * reduced axes, whatever the strides. A call or a plan keeps no hold on these arrays. */
typedef struct redux_view {
  size_t struct_size;
  size_t rank;
  const uint64_t* sizes;
  const int64_t* strides;
  const int64_t* second_strides; /* of the second input, where NULL means `strides` */
  size_t axis_count;
  const int* axes;               /* to reduce; -1 is the last */
  const int64_t* output_strides; /* one for each other axis; the two outputs share them */
} redux_view;
#define REDUX_VIEW_INIT REDUX_PRIVATE_INIT(redux_view)

/* One array of a list. With a rank of 0 it is `size` neighbouring elements. Otherwise it has sizes
 * and strides as a redux_view has. This struct never grows. */
typedef struct redux_array {
  const void* data;
  uint64_t size;
  size_t rank;
  const uint64_t* sizes;
  const int64_t* strides;
  redux_dtype dtype;
  int reserved;
} redux_array;

/* But for a view's, the results lie side by side, and an index counts from the start of its row,
 * column or segment. A field that the layout does not use must be 0. */
typedef struct redux_shape {
  size_t struct_size;
  uint64_t outer;
  uint64_t length;
  uint64_t inner;         /* of segments: not 0 if they are of rows, each of so many elements */
  uint64_t outer_stride;  /* in elements; 0 means contiguous. The pitch of rows */
  uint64_t length_stride; /* likewise. The pitch of a matrix whose columns are reduced */
  /* Segment i is from begins[i] up to ends[i], in memory that the GPU can reach. Both are clipped
   * to the input, and an end before its begin gives an empty segment. */
  const void* begins;
  const void* ends; /* NULL: `begins` has outer + 1 offsets, and each ends the segment before */
  redux_layout layout;
  redux_dtype offset_dtype; /* REDUX_DTYPE_I32, REDUX_DTYPE_U32, REDUX_DTYPE_U64, or by default
                               REDUX_DTYPE_I64 */
  /* For REDUX_LAYOUT_AXES. Segments may have one too, with no axes: they cut its first dimension,
   * whose size is `length`, and its `second_strides` has the step of the offsets or the keys. */
  const redux_view* view;
  const void* keys; /* `length` integers of `offset_dtype` */
  /* Of an index: it becomes 1 if that is unsorted or out of range, and otherwise 0. With NULL, the
   * call waits to learn which, and fails for a bad one. */
  int* fault;
  void* unique_keys; /* receives the key of each run; may be NULL */
  void* run_count;   /* receives how many runs there are, even if they do not all fit */
  /* In host memory, in place of the input. For dot, the second list follows the first. A plan may
   * be made with none, from their count and the `length` of them all. */
  const redux_array* arrays;
  redux_dtype run_count_dtype; /* of 32 or 64 bits; by default REDUX_DTYPE_I64 */
  int reserved;
} redux_shape;
#define REDUX_SHAPE_INIT REDUX_PRIVATE_INIT(redux_shape)

typedef enum redux_role REDUX_AS_INT {
  REDUX_ROLE_ARRAY = 0,
  REDUX_ROLE_SCALAR = 1,  /* one number in host memory, which is read before the call returns */
  REDUX_ROLE_TABLE = 2,   /* an array of rank 1 that expressions index, as in x[col] */
  REDUX_ROLE_MASK = 3,    /* bools. An element whose bool is false is absent */
  REDUX_ROLE_BITMASK = 4, /* the same in bits, the lowest bit of each byte first */
  REDUX_ROLE_DEVICE_SCALAR = 5, /* a scalar that the kernel reads from the GPU's memory */
  REDUX_ROLE_LIST = 6,          /* `data` is a redux_array for each item of the call's list */
  REDUX_ROLE_MASK_LIST = 7,     /* the same, of bools that are the mask */
} redux_role;

/* With a rank of 0, an array or a mask lies as the problem's shape says. Otherwise it has sizes and
 * strides of its own, as a redux_view has, and is broadcast to that shape by NumPy's rules. A mask
 * needs no name, and a bitmask or a list no dtype. This struct never grows. */
typedef struct redux_operand {
  const char* name;
  const void* data;
  redux_dtype dtype;
  redux_role role;
  size_t rank;
  const uint64_t* sizes;
  const int64_t* strides;
  uint64_t first_bit; /* of a bitmask */
} redux_operand;

/* An operator with its outputs, which are as in redux_buffers. This struct never grows. */
typedef struct redux_result {
  redux_op op;
  int skip_nan;
  void* value;
  void* second_output;
  redux_dtype value_dtype;
  redux_dtype second_output_dtype;
} redux_result;

/* Expressions of CUDA C++ over the operands' names and `i`, the index along the run. All the
 * results come from one read. Each takes the next expression, and dot the next two. If there are
 * only enough expressions for one result, they serve every result. */
typedef struct redux_map {
  size_t struct_size;
  const char* const* expressions;
  size_t expression_count;
  const redux_operand* operands;
  size_t operand_count;
  const redux_result* results;
  size_t result_count;
} redux_map;
#define REDUX_MAP_INIT REDUX_PRIVATE_INIT(redux_map)

typedef struct redux_problem {
  size_t struct_size;
  uint64_t size; /* elements; 0 if there is a shape */
  redux_op op;
  redux_dtype dtype;
  redux_dtype accumulator; /* REDUX_DTYPE_AUTO, or REDUX_DTYPE_F64 to widen a sum or product */
  redux_mode mode;
  redux_input_state input_state;
  int skip_nan; /* not 0: as if the NaNs were not there */
  int ddof;     /* for var, std and stats: the divisor is the count less this */
  int reserved;
  const redux_shape* shape; /* NULL: `size` elements give one result */
  const redux_shape* up_to; /* for a plan that is to serve every shape from that one to this */
  const redux_map* map;     /* in place of op, dtype, skip_nan, and the buffers' arrays */
} redux_problem;
#define REDUX_PROBLEM_INIT REDUX_PRIVATE_INIT(redux_problem)

/* Pointers that the GPU can reach, each aligned to its element. An output may lie in the input only
 * where there is one result. */
typedef struct redux_buffers {
  size_t struct_size;
  const void* input;        /* may be NULL when the size is 0 */
  const void* second_input; /* for dot */
  void* value;
  /* The index of argmin and argmax, or the maximum of minmax. One of the two outputs will do. */
  void* second_output;
  redux_workspace* workspace;      /* NULL: the library provides one */
  redux_dtype value_dtype;         /* REDUX_DTYPE_AUTO: the usual one, as the manual lists */
  redux_dtype second_output_dtype; /* an index has 32 or 64 bits; by default REDUX_DTYPE_I64 */
  const redux_shape* shape;        /* for a plan: that of this run, in place of the problem's */
  const redux_map* map; /* for a map's plan: the same map, with this run's addresses and scalars */
} redux_buffers;
#define REDUX_BUFFERS_INIT REDUX_PRIVATE_INIT(redux_buffers)

/* The worst match that a library accepts. A problem with no elements is always accepted. */
typedef enum redux_demand REDUX_AS_INT {
  REDUX_DEMAND_ANY = 0,
  REDUX_DEMAND_TUNED = 1,      /* this problem on this GPU model, at this shape or one nearby */
  REDUX_DEMAND_SAME_SHAPE = 2, /* at this very shape */
} redux_demand;

/* A table or a database: the file of this name, or else its bytes. This struct never grows. */
typedef struct redux_table {
  const char* name; /* with data, it is only for messages, and may be NULL */
  const void* data;
  size_t size;
} redux_table;

typedef struct redux_library_options {
  size_t struct_size;
  const redux_table* tables; /* first choice first */
  size_t table_count;
  int isolated;   /* not 0: only these and the embedded ones, so no hidden file changes a result */
  int no_compile; /* not 0: only stored cubins; NVRTC is never opened */
  redux_demand demand;
  int reserved;
} redux_library_options;
#define REDUX_LIBRARY_OPTIONS_INIT REDUX_PRIVATE_INIT(redux_library_options)

/* The strings live as long as the plan. */
typedef struct redux_choice {
  size_t struct_size;
  const char* config; /* JSON */
  const char* source; /* the table that held the winner, "shipped", or "" */
  const char* reason; /* a sentence for people */
  redux_match match;
  int reserved;
} redux_choice;
#define REDUX_CHOICE_INIT REDUX_PRIVATE_INIT(redux_choice)

#undef REDUX_AS_INT

#endif
