/* The free variables of the manual's C blocks. */
#include <redux/redux.h>
#include <stdio.h>

#include "tests/package/scripted_memory.h"

const size_t n = 1000;
const float* in;
float* out;
redux_stream stream;

#define BLOCK void follow_block(void)
BLOCK;

int main(void) {
  in = scripted_floats(n);
  out = scripted_floats(1);
  follow_block();
}
