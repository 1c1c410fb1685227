/* Memory of the scripted driver, which the host can use too. */
#include <dlfcn.h>
#include <stdlib.h>

static float* scripted_floats(size_t count) {
  int (*find)(const char*, void*, int, unsigned long long, void*) = NULL;
  int (*allocate)(float**, size_t) = NULL;
  float* memory = NULL;
  *(void**)&find = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  find("cuMemAlloc", &allocate, 12000, 0, NULL);
  allocate(&memory, count * sizeof(float));
  for (size_t i = 0; i < count; ++i) memory[i] = 1;
  return memory;
}
