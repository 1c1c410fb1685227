# shellcheck shell=bash
# What the other scripts share: installing missing packages, finding CUDA, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${REDUX_BUILD_DIR:-$root/build}

say() { printf '%s: %s\n' "$(basename "$0")" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# A need is PACKAGE:PROOF, where the proof is a command, or a header in angle brackets.
# shellcheck disable=SC2034  # for the scripts that source this one
build_needs=(g++:c++ cmake:cmake make:make 'libsqlite3-dev:<sqlite3.h>' 'libfmt-dev:<fmt/core.h>'
  'nlohmann-json3-dev:<nlohmann/json.hpp>' 'libcli11-dev:<CLI/CLI.hpp>')
# shellcheck disable=SC2034
test_needs=('libgtest-dev:<gtest/gtest.h>' 'libgmock-dev:<gmock/gmock.h>' 'libmpfr-dev:<mpfr.h>'
  'librapidcheck-dev:<rapidcheck.h>' git:git pkg-config:pkg-config dpkg-dev:dpkg-shlibdeps file:file
  sqlite3:sqlite3)

is_present() {
  if [[ $1 == '<'* ]]; then
    printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null
  else
    command -v "$1" >/dev/null
  fi
}

install_missing() {
  local need missing=() as_root=()
  for need in "$@"; do
    is_present "${need#*:}" || missing+=("${need%%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  is_present apt-get ||
    die "install these (by their Debian names), then run this again: ${missing[*]}"
  if ((EUID != 0)); then
    # sudo asks for a password only where somebody can answer.
    if sudo -n true 2>/dev/null || { [[ -t 0 ]] && is_present sudo && sudo -v; }; then
      as_root=(sudo)
    else
      die "packages are missing; as root, run: apt-get install ${missing[*]}"
    fi
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "could not update the package lists; going on"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    die "could not install ${missing[*]}"
}

# Sets cuda_root.
find_cuda() {
  local nvcc version
  local how="install 12.0 or later from https://developer.nvidia.com/cuda-downloads"
  how+=" (on Ubuntu 24.04 or Debian 13: apt-get install nvidia-cuda-toolkit), or set CUDA_HOME"
  if [[ -n ${CUDA_HOME:-} ]]; then
    nvcc=$CUDA_HOME/bin/nvcc
  else
    nvcc=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
  fi
  [[ -x $nvcc ]] || die "no CUDA toolkit was found ($nvcc); $how"
  version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
  ((${version%%.*}+0 >= 12)) || die "the CUDA toolkit $version ($nvcc) is too old; $how"
  cuda_root=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
}

# Sets `python_tools` to the bin folder of an environment that has these packages from PyPI.
install_python_tools() {
  python_tools=$build/venv/bin
  if [[ ! -x $python_tools/pip ]]; then
    install_missing python3:python3
    # Debian splits this off from Python, and it has no command of its own to look for.
    python3 -c 'import ensurepip' 2>/dev/null || install_missing python3-venv:ensurepip
    # With the system's packages, so that the tests find any PyTorch, CuPy or JAX there.
    python3 -m venv --system-site-packages "$build/venv"
  fi
  "$python_tools/pip" install --quiet --disable-pip-version-check "$@" >&2 ||
    die "could not install $* from PyPI"
}

cmake_flags=()

# Builds the named targets. Standard output is left to whatever runs afterwards.
build_targets() {
  local log
  say "building in $build"
  log=$(cmake -S "$root" -B "$build" -DCUDAToolkit_ROOT="$cuda_root" "${cmake_flags[@]}" \
    ${REDUX_WERROR:+-DREDUX_WERROR="$REDUX_WERROR"} 2>&1) || die "$log"
  cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}
