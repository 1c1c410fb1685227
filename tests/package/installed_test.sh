#!/usr/bin/env bash
# Installs the build, tunes with the installed tuner, and runs a user's programs with no NVRTC.
# Usage: installed_test.sh BUILD_DIR, with the scripted driver on the loader's path.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export REDUX_DB=$work/redux.db

expect() {
  [[ $2 == "$1" ]] || { echo "expected '$1', got '$2'" && exit 1; }
}

cmake --install "$1" --prefix "$work/prefix"
cp -r "$(dirname "$0")" "$work/consumer"
cmake -S "$work/consumer" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build"
"$work/prefix/bin/redux-tune" --sizes 1e3 --dtypes f32 --effort quick --block-sizes 128 --unrolls 2

export REDUX_NVRTC=$work/absent.so
expect "1000" "$("$work/build/consumer-c")"
expect "1000 1000 1000 exact" "$("$work/build/consumer-cpp")"
expect "" "$(nm -D --defined-only "$work"/prefix/lib*/libredux.so | grep -v ' redux_' || true)"
