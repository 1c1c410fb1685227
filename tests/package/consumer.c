/* Sums 1000 ones through the C interface. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <redux/redux.h>
#include <stdio.h>

#include "scripted_memory.h"

int main(void) {
  redux_problem problem = REDUX_PROBLEM_INIT;
  problem.op = REDUX_SUM;
  problem.dtype = REDUX_F32;
  problem.size = 1000;
  redux_buffers buffers = REDUX_BUFFERS_INIT;
  buffers.input = scripted_floats(1000);
  buffers.value = scripted_floats(1);
  if (redux_reduce(NULL, &problem, &buffers, NULL) != REDUX_OK) return puts(redux_last_error());
  printf("%g\n", *(float*)buffers.value);
  return 0;
}
