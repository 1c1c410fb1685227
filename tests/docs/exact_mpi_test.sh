#!/usr/bin/env bash
# examples/exact_mpi.cpp gives the same bits from any number of ranks. Status 77 means that there is
# no GPU: the scripted driver writes no exact state.
#   exact_mpi_test.sh REDUX_TUNE MPIEXEC EXAMPLE
set -euo pipefail
tuner=$1 mpiexec=$2 example=$3

if ! "$tuner" devices; then
  [[ ${REDUX_REQUIRE_GPU:-0} == 0 ]] && exit 77
  exit 1
fi

exact_sum() { "$mpiexec" -n "$1" "$example" | grep -Eo '^exact -?0x[^,]+'; }

alone=$(exact_sum 1)
for ranks in 2 7; do
  shared=$(exact_sum "$ranks")
  [[ $shared == "$alone" ]] || { echo "1 rank: $alone; $ranks ranks: $shared" && exit 1; }
done
