/* libredux: tuned CUDA reductions. This is the C interface, with its types in types.h.
 * redux.hpp is the C++ one.
 *
 * Reductions are asynchronous and run in their stream's context. Every function is safe from any
 * thread, and reductions are safe on any stream and under graph capture. None exits or prints.
 * Names that start with redux_private_ or REDUX_PRIVATE_ may change in any release. */
#ifndef REDUX_REDUX_H
#define REDUX_REDUX_H

#include <redux/types.h>

/* Of this header. redux_version() gives the library's. */
#define REDUX_VERSION_MAJOR 1
#define REDUX_VERSION_MINOR 1
#define REDUX_VERSION_PATCH 0

#define REDUX_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

REDUX_API const char* redux_version(void);

/* The message, and the CUresult or 0, of this thread's last failed call. */
REDUX_API const char* redux_last_error(void);
REDUX_API int redux_last_cuda_error(void);

/* Reads the tables, and keeps no hold on them. Needs no GPU. `options` may be NULL. */
REDUX_API redux_status redux_library_create(const redux_library_options* options,
                                            redux_library** library);
REDUX_API void redux_library_destroy(redux_library* library);

/* Makes a table a source of the default library, and of every library that is created later. It is
 * read only then, so the struct and its bytes must stay until redux_forget_table(). The source file
 * that `redux-tune export` writes calls both. */
REDUX_API redux_status redux_embed_table(const redux_table* table);
REDUX_API void redux_forget_table(const redux_table* table);

/* Looks the problem up, loads its kernels on first need, and launches. With REDUX_DTYPE_AUTO, the
 * accumulator is wide enough for the value. */
REDUX_API redux_status redux_reduce(redux_library* library, const redux_problem* problem,
                                    const redux_buffers* buffers, redux_stream stream);

/* The same, but the outputs are in any host memory, and it returns once they are there. It is
 * refused under graph capture. Of a reduction by key, only the count of runs is on the host. */
REDUX_API redux_status redux_reduce_to_host(redux_library* library, const redux_problem* problem,
                                            const redux_buffers* buffers, redux_stream stream);

/* Checks that the problem is valid, and that its value can be stored as `*dtype`. REDUX_DTYPE_AUTO
 * is replaced by the dtype that it stands for. Needs no GPU. */
REDUX_API redux_status redux_resolve_dtype(const redux_problem* problem, redux_dtype* dtype);

/* Rounds a state to `dtype`, with the state and the value in memory that the GPU can reach. A
 * state that is not valid gives NaN. */
REDUX_API redux_status redux_exact_round(redux_library* library, const redux_exact_state* state,
                                         void* value, redux_dtype dtype, redux_stream stream);
/* The same in host memory, at once and with no GPU. A state that is not valid is an error. */
REDUX_API redux_status redux_exact_round_on_host(const redux_exact_state* state, void* value,
                                                 redux_dtype dtype);

/* The same two for a wide state. */
REDUX_API redux_status redux_wide_exact_round(redux_library* library,
                                              const redux_wide_exact_state* state, void* value,
                                              redux_dtype dtype, redux_stream stream);
REDUX_API redux_status redux_wide_exact_round_on_host(const redux_wide_exact_state* state,
                                                      void* value, redux_dtype dtype);

/* Gives an operator for CUDA source that defines `struct Operator`. It serves every library, for
 * the life of the process. `name` is for messages, and may be NULL. Nothing is compiled yet. */
REDUX_API redux_status redux_define_operator(const char* source, const char* name, redux_op* op);

/* Does all the lookup, compiling and loading, for the GPU that `stream` belongs to. The plan runs
 * on any stream of a GPU of that model, and outlives its library. */
REDUX_API redux_status redux_plan_create(redux_library* library, const redux_problem* problem,
                                         redux_plan** plan, redux_stream stream);
REDUX_API redux_status redux_plan_run(const redux_plan* plan, const redux_buffers* buffers,
                                      redux_stream stream);
REDUX_API redux_status redux_plan_choice(const redux_plan* plan, redux_choice* choice);
/* The dtypes of the plan's outputs: the usual ones, or those that a user's operator returns.
 * `second` is REDUX_DTYPE_AUTO if there is only one. */
REDUX_API redux_status redux_plan_outputs(const redux_plan* plan, redux_dtype* value,
                                          redux_dtype* second);
/* Queued work and graphs stay valid. */
REDUX_API void redux_plan_destroy(redux_plan* plan);

/* How much memory a workspace needs. Any alignment will do. */
REDUX_API size_t redux_workspace_bytes(void);
/* `memory` may be NULL. Otherwise this waits for `stream`, and the first stream that then runs a
 * call in the workspace uses that memory in place of the library's, until its work has ended. */
REDUX_API redux_status redux_workspace_create(void* memory, size_t bytes,
                                              redux_workspace** workspace, redux_stream stream);
/* Queued work and graphs stay valid. */
REDUX_API void redux_workspace_destroy(redux_workspace* workspace);

/* What stream 0 means depends on how the caller was compiled, so it is translated here. */
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(__CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define REDUX_PRIVATE_PER_THREAD 1

static inline redux_stream redux_private_stream(redux_stream stream) {
  return stream ? stream : (redux_stream)0x2; /* cudaStreamPerThread */
}
static inline redux_status redux_private_reduce(redux_library* library,
                                                const redux_problem* problem,
                                                const redux_buffers* buffers, redux_stream stream) {
  return redux_reduce(library, problem, buffers, redux_private_stream(stream));
}
static inline redux_status redux_private_reduce_to_host(redux_library* library,
                                                        const redux_problem* problem,
                                                        const redux_buffers* buffers,
                                                        redux_stream stream) {
  return redux_reduce_to_host(library, problem, buffers, redux_private_stream(stream));
}
static inline redux_status redux_private_exact_round(redux_library* library,
                                                     const redux_exact_state* state, void* value,
                                                     redux_dtype dtype, redux_stream stream) {
  return redux_exact_round(library, state, value, dtype, redux_private_stream(stream));
}
static inline redux_status redux_private_wide_exact_round(redux_library* library,
                                                          const redux_wide_exact_state* state,
                                                          void* value, redux_dtype dtype,
                                                          redux_stream stream) {
  return redux_wide_exact_round(library, state, value, dtype, redux_private_stream(stream));
}
static inline redux_status redux_private_plan_create(redux_library* library,
                                                     const redux_problem* problem,
                                                     redux_plan** plan, redux_stream stream) {
  return redux_plan_create(library, problem, plan, redux_private_stream(stream));
}
static inline redux_status redux_private_plan_run(const redux_plan* plan,
                                                  const redux_buffers* buffers,
                                                  redux_stream stream) {
  return redux_plan_run(plan, buffers, redux_private_stream(stream));
}
static inline redux_status redux_private_workspace_create(void* memory, size_t bytes,
                                                          redux_workspace** workspace,
                                                          redux_stream stream) {
  return redux_workspace_create(memory, bytes, workspace, redux_private_stream(stream));
}

#define redux_reduce redux_private_reduce
#define redux_reduce_to_host redux_private_reduce_to_host
#define redux_exact_round redux_private_exact_round
#define redux_wide_exact_round redux_private_wide_exact_round
#define redux_plan_create redux_private_plan_create
#define redux_plan_run redux_private_plan_run
#define redux_workspace_create redux_private_workspace_create
#else
#define REDUX_PRIVATE_PER_THREAD 0
#endif

#ifdef __cplusplus
}
#endif

#undef REDUX_API

#endif
