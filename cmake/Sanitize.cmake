# Instruments all the host code with the sanitizers that REDUX_SANITIZE names.

set(instrument -fsanitize=${REDUX_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
  -D_GLIBCXX_ASSERTIONS -O1 -g1)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${instrument}>")

# Each program carries the sanitizers' runtime and lends it to the libraries that it loads, as is
# clang's way. GCC's shared runtimes would send UBSan's reports past its log_path.
set(carry -fsanitize=${REDUX_SANITIZE})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND carry -static-libasan -static-libtsan -static-libubsan -rdynamic)
endif()
add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${carry}>")
