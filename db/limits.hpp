// How much the readers take. Each limit is far above real use, and is there so that a wrong or
// endless input is refused before it costs much. A later release may raise one, but never lower it.
#pragma once

#include <cstddef>
#include <string>

namespace redux::limits {

struct Limit {
  std::size_t most;
  const char* words;  // the same amount for people, with any advice

  std::string refusal() const { return std::string("over the limit of ") + words; }
};

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

// What people type.
inline constexpr Limit sizes{10'000, "10,000 sizes; use a larger step"};
inline constexpr Limit list_items{10'000, "10,000 items in a list"};
inline constexpr Limit dimensions{64, "64 dimensions in a shape"};
inline constexpr Limit run_problems{250'000, "250,000 problems; tune them in several runs"};
inline constexpr Limit operator_source{mib, "1 MiB in an operator's source"};
inline constexpr Limit utf16_file{16 * mib, "16 MiB in a UTF-16 file; save it as UTF-8"};

// Maps.
inline constexpr Limit expression{2000, "2,000 characters in an expression"};
inline constexpr Limit expression_nesting{64, "64 levels of brackets in an expression"};
inline constexpr Limit operand_name{64, "64 characters in an operand's name"};
inline constexpr Limit map_arrays{8, "8 arrays in a map"};
inline constexpr Limit map_scalars{16, "16 scalars in a map"};
inline constexpr Limit map_results{32, "32 results from one read"};

// Lists and keys.
inline constexpr Limit totals_by_key{
    352, "352 bytes in the accumulators of a call by key; ask for fewer results"};
inline constexpr Limit list_arrays{10'000'000, "10,000,000 arrays in a list"};

// Workloads.
inline constexpr Limit workload_file{64 * mib, "64 MiB in a workload; split the file"};
inline constexpr Limit workload_lines{1'000'000, "1,000,000 lines in a workload; split the file"};
inline constexpr Limit workload_entries{500'000, "500,000 problems with their repeats"};
inline constexpr Limit workload_titles{128 * kib, "128 KiB above a workload's first row"};
inline constexpr Limit workload_row{128 * kib, "128 KiB in a row; is a quote left open?"};

// JSON.
inline constexpr Limit json_file{128 * mib, "128 MiB in a JSON file; use a .redux table"};
inline constexpr Limit json_nesting{32, "32 levels; the JSON is nested too deeply"};
inline constexpr Limit json_values{10'000'000, "10,000,000 values in a JSON file"};

// Records, in any form.
inline constexpr Limit name{256, "256 bytes in a name"};
inline constexpr Limit config{kib, "1 KiB in a config"};
inline constexpr Limit sm_count{65'536, "65,536 SMs in a device"};
inline constexpr Limit operators{4096, "4,096 operators"};
inline constexpr Limit predictor{256 * kib, "256 KiB in a predictor"};

// Databases and tables. Only the file's size limits the trials and ladders.
inline constexpr Limit database_file{64 * gib, "64 GiB in a database"};
inline constexpr Limit winners{1'000'000, "1,000,000 winners"};
inline constexpr Limit predictors{10'000, "10,000 predictors"};
inline constexpr Limit problems{1'000'000, "1,000,000 problems"};
inline constexpr Limit configs{1'000'000, "1,000,000 configs"};
inline constexpr Limit devices{10'000, "10,000 devices"};
inline constexpr Limit toolchains{10'000, "10,000 toolchains"};
inline constexpr Limit cubins{250'000, "250,000 cubins"};
inline constexpr Limit cubin_bytes{8 * gib, "8 GiB of cubins"};
inline constexpr Limit value{64 * mib, "64 MiB in a cubin or any other value"};
inline constexpr Limit schema_entries{200, "200 tables, indexes, views and triggers"};
inline constexpr Limit definition{8 * kib, "8 KiB in the SQL of a table, index, view or trigger"};

}  // namespace redux::limits
