// redux._native: the Python package's way into the C interface. _native.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <redux/error.hpp>

#include "python/native/call.hpp"
#include "python/native/dlpack.hpp"
#include "python/native/xla.hpp"
#include "runtime/src/api/table_image.hpp"

namespace redux::python {
namespace {

namespace nb = nanobind;

using RequestFields = std::array<std::uint64_t, sizeof(Request) / sizeof(std::uint64_t)>;

// A call may wait for the compiler, or for room in the stream.
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception =
        nb::module_::import_("redux._errors")
            .attr("exception_for")(int(error.status()), nb::bytes(error.what()));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

void run(const Call& call, std::uintptr_t stream, std::uintptr_t input, std::uintptr_t other,
         std::uintptr_t output, std::uintptr_t second_output) {
  const auto pointer = [](std::uintptr_t address) { return std::bit_cast<void*>(address); };
  call.run({pointer(input), pointer(other), {pointer(output), pointer(second_output)}},
           static_cast<redux_stream>(pointer(stream)));
}

void bind_call(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def("__init__",
           [](Call* call, const RequestFields& fields) {
             new (call) Call(std::bit_cast<Request>(fields));
           })
      .def("__bytes__",
           [](const Call& call) { return nb::bytes(&call.request(), sizeof(Request)); })
      .def("value_dtype", [](const Call& call) { return int(call.value_dtype()); })
      .def("planned", &Call::planned, WithoutGil())
      .def("choice",
           [](const Call& call) {
             const redux_choice choice = call.choice();
             return nb::make_tuple(choice.config, int(choice.match), choice.source, choice.reason);
           })
      .def("outputs",
           [](const Call& call) {
             const auto [value, second] = call.outputs();
             return nb::make_tuple(int(value), int(second));
           })
      .def("run", run, WithoutGil());
}

void use_named_tables(const std::vector<std::pair<std::string, nb::bytes>>& images) {
  std::vector<redux_table> tables;
  tables.reserve(images.size());
  for (const auto& [name, image] : images) {
    tables.push_back({name.c_str(), image.data(), image.size()});
  }
  use_tables(tables);
}

nb::bytes table_image(const std::string& file) {
  const std::string image = [&] {
    const nb::gil_scoped_release released;  // a writer may hold the file
    return core::table_image_of(file);
  }();
  return nb::bytes(image.data(), image.size());
}

int define_operator(const char* source, const char* name) {
  redux_op op{};
  check(redux_define_operator(source, name, &op));
  return op;
}

}  // namespace
}  // namespace redux::python

NB_MODULE(_native, module) {
  using namespace redux::python;
  nb::set_leak_warnings(false);  // the frameworks' caches hold calls until the process ends
  nb::register_exception_translator(translate_error);
  bind_call(module);
  bind_dlpack(module);
  module.def("version", redux_version);
  module.def("use_tables", use_named_tables);
  module.def("table_image", table_image);
  module.def("define_operator", define_operator);
  module.def("xla_handler", [] { return nb::capsule(xla_handler()); });
}
