// redux._native: the Python package's way into the C interface. _native.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <cstring>

#include "db/database.hpp"
#include "python/native/call.hpp"
#include "python/native/device.hpp"
#include "python/native/dlpack.hpp"
#include "python/native/map_call.hpp"
#include "python/native/xla.hpp"
#include "runtime/src/cuda/context.hpp"
#include "runtime/src/library/sources.hpp"

namespace redux::python {
namespace {

namespace nb = nanobind;

// A call may wait for the compiler, or for room in the stream.
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

const char* name_of(redux_status status) {
  switch (status) {
    case REDUX_ERROR_INVALID_ARGUMENT:
    case REDUX_ERROR_UNSUPPORTED: return "refused";
    case REDUX_ERROR_NO_DEVICE: return "no_device";
    case REDUX_ERROR_BAD_TABLE: return "bad_table";
    case REDUX_ERROR_NO_KERNEL: return "no_kernel";
    case REDUX_ERROR_OUT_OF_MEMORY: return "out_of_memory";
    case REDUX_ERROR_CUDA: return "cuda_error";
    case REDUX_ERROR_NOT_TUNED: return "not_tuned";
    default: return "internal_error";
  }
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const core::Error& error) {
    const nb::object exception =
        nb::module_::import_("redux._errors")
            .attr("exception_for")(name_of(error.status()), nb::bytes(error.what()));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

void run(const Call& call, std::uintptr_t stream, std::uintptr_t input, std::uintptr_t other,
         std::uintptr_t output, std::uintptr_t second_output) {
  const auto pointer = [](std::uintptr_t address) { return std::bit_cast<void*>(address); };
  call.run({pointer(input), pointer(other), {pointer(output), pointer(second_output)}},
           static_cast<redux_stream>(pointer(stream)));
}

void run_and_wait(const Call& call, int device, std::uintptr_t input, std::uintptr_t other,
                  std::uintptr_t output, std::uintptr_t second_output) {
  const core::ContextScope scope(gpu_numbered(device));
  run(call, 0, input, other, output, second_output);
  REDUX_CU(StreamSynchronize, nullptr);
}

template <class AnyCall>
std::tuple<std::string, std::string, std::string> labels(const AnyCall& call) {
  const core::Problem& problem = call.problem();
  return {core::dtype_label(problem), core::shape_label(problem.shape),
          std::string(core::info(problem.mode).name)};
}

template <class AnyCall>
nb::tuple choice(const AnyCall& call) {
  const Planned& plan = call.plan();
  return nb::make_tuple(plan.config, core::info(plan.match).name, plan.source, plan.why);
}

using Numbers = std::vector<std::uintptr_t>;

// `scalars` has 8 bytes for each.
void run_map(const MapCall& call, std::uintptr_t stream, const Numbers& inputs,
             const nb::bytes& scalars, const Numbers& outputs) {
  std::array<std::uint64_t, limits::map_scalars.most> bits{};
  std::memcpy(bits.data(), scalars.data(), std::min(scalars.size(), sizeof bits));
  const auto pointers = [](const Numbers& addresses) {
    return std::span(reinterpret_cast<void* const*>(addresses.data()), addresses.size());
  };
  const nb::gil_scoped_release released;
  call.run(pointers(inputs), bits, pointers(outputs), std::bit_cast<redux_stream>(stream));
}

void run_map_and_wait(const MapCall& call, int device, const Numbers& inputs,
                      const nb::bytes& scalars, const Numbers& outputs) {
  const core::ContextScope scope(gpu_numbered(device));
  run_map(call, 0, inputs, scalars, outputs);
  const nb::gil_scoped_release released;
  REDUX_CU(StreamSynchronize, nullptr);
}

void bind_map_call(nb::module_& module) {
  const auto map_of = [](const MapCall& call) { return core::info(call.problem().op).map; };
  nb::class_<MapCall>(module, "MapCall")
      .def(nb::init<std::string>())
      .def("labels", labels<MapCall>)
      .def("text",
           [=](const MapCall& call) {
             const core::Problem& problem = call.problem();
             return map_of(call)
                        ? to_text(*map_of(call))
                        : fmt::format("{} {}", core::info(problem.op).name, dtype_label(problem));
           })
      .def("element_dtype",
           [=](const MapCall& call, std::size_t result) {
             return int(map_of(call) ? map_of(call)->results.at(result).dtype
                                     : call.problem().dtype);
           })
      .def(
          "planned",
          [](const MapCall& call, int device) {
            const core::ContextScope scope(gpu_numbered(device));
            return call.planned(scope.gpu());
          },
          WithoutGil())
      .def("choice", choice<MapCall>)
      .def("run", run_map)
      .def("run_and_wait", run_map_and_wait);
}

nb::dict role_codes() {
  nb::dict codes;
  codes["array"] = int{REDUX_ROLE_ARRAY};
  codes["scalar"] = int{REDUX_ROLE_SCALAR};
  codes["table"] = int{REDUX_ROLE_TABLE};
  codes["mask"] = int{REDUX_ROLE_MASK};
  codes["device_scalar"] = int{REDUX_ROLE_DEVICE_SCALAR};
  codes["list"] = int{REDUX_ROLE_LIST};
  codes["mask_list"] = int{REDUX_ROLE_MASK_LIST};
  return codes;
}

int promoted(int a, int b) {
  return core::promoted(core::info(redux_dtype(a)), core::info(redux_dtype(b)));
}

void bind_call(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def(nb::init<Words>())
      .def("value_dtype", [](const Call& call) { return int(call.value_dtype()); })
      .def("labels", labels<Call>)
      .def(
          "planned",
          [](const Call& call, const Call& most, int device) {
            const core::ContextScope scope(gpu_numbered(device));
            return call.planned(most, scope.gpu());
          },
          WithoutGil())
      .def("over", &Call::over)
      .def("within", &Call::within)
      .def("choice", choice<Call>)
      .def("for_xla",
           [](const Call& call, const char* name, const char* source) {
             const std::string attribute = xla_attribute(call.words(), name, source);
             return nb::bytes(attribute.data(), attribute.size());
           })
      .def("outputs",
           [](const Call& call) {
             const auto [value, second] = call.plan().range.first().output_dtypes();
             return nb::make_tuple(int(value), int(second));
           })
      .def("run", run, WithoutGil())
      .def("run_and_wait", run_and_wait, WithoutGil());
}

nb::dict dtype_codes() {
  nb::dict codes;
  for (const core::DtypeInfo& row : core::dtypes) codes[nb::cast(row.name)] = int(row.id);
  for (const core::DtypeInfo& row : core::records) codes[nb::cast(row.name)] = int(row.id);
  return codes;
}

nb::dict mode_codes() {
  nb::dict codes;
  for (const auto& row : core::modes) codes[nb::cast(row.name)] = int(row.id);
  codes["repeatable"] = int(REDUX_MODE_ALWAYS_REPEATABLE);
  return codes;
}

nb::list operator_rows() {
  using enum core::Arithmetic;
  constexpr std::array outputs = {"value", "index", "two values", "stats"};
  nb::list rows;
  for (const core::OpInfo& op : core::ops) {
    const bool needs_elements = op.arithmetic == selects;
    const bool has_gradient = !op.has_index() && op.arithmetic != counts && op.arithmetic != tests;
    rows.append(nb::make_tuple(op.name, int(op.id), outputs.at(int(op.outputs)), op.operands,
                               needs_elements, has_gradient, op.can_skip_nan()));
  }
  return rows;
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
    return db::table_image(core::read_source({file}));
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
  bind_map_call(module);
  bind_device(module);
  bind_dlpack(module);
  module.attr("DTYPE_CODES") = dtype_codes();
  module.attr("MODE_CODES") = mode_codes();
  module.attr("OPERATORS") = operator_rows();
  module.attr("ROLE_CODES") = role_codes();
  module.def("promoted", promoted);
  module.def("version", redux_version);
  module.def("use_tables", use_named_tables);
  module.def("table_image", table_image);
  module.def("define_operator", define_operator);
  module.def("xla_handler", [] { return nb::capsule(xla_handler()); });
}
