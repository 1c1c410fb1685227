// The function through which a JAX program runs a Call, on XLA's own stream.
#pragma once

namespace redux::python {

// An XLA_FFI_Handler. Its one attribute is the bytes of a Request, the operator's name, a zero, and
// the source of a user's operator. The source stands in for the Request's `op`, which another
// process that loads the program may have given to another operator.
void* xla_handler();

}  // namespace redux::python
