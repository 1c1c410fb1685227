/* Sums 1000 ones through the C interface. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <redux/redux.h>
#include <stdio.h>

#include "scripted_memory.h"

int main(void) {
  redux_buffers buffers = REDUX_BUFFERS_INIT;
  buffers.input = scripted_floats(1000);
  buffers.value = scripted_floats(1);
  const redux_status status = redux_reduce(NULL,
                                           &(redux_problem){.struct_size = sizeof(redux_problem),
                                                            .size = 1000,
                                                            .op = REDUX_OP_SUM,
                                                            .dtype = REDUX_DTYPE_F32},
                                           &buffers, NULL);
  if (status != REDUX_OK) return puts(redux_last_error());
  printf("%g\n", *(float*)buffers.value);
  return 0;
}
