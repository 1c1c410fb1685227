#!/usr/bin/env bash
# Builds a user's programs outside the checkout, and runs them from an embedded table, with no
# NVRTC and no home. Usage: consumer_test.sh WAY BUILD_DIR, with the scripted driver on the
# loader's path. The ways are tarball, deb, pkg-config and git.
set -euo pipefail

way=$1
build=$2
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

skip() { echo "$*" && exit 77; }
expect() { [[ $2 == "$1" ]] || { echo "expected '$1', got '$2'" && exit 1; }; }
deployed() { env -u REDUX_DB -u REDUX_CACHE HOME=/proc REDUX_NVRTC=/absent "$@"; }
package() { cpack --config "$build/CPackConfig.cmake" -G "$1" -B packages; }

# The GPU's name would end a comment or a string, were it ever written into the source as it is.
make_table() {
  export FAKE_CUDA='name=*/"\x'
  "$1" --db tuned.db --sizes 1e3 --dtypes f32 --effort quick --block-sizes 128 --unrolls 2
  "$1" export --db tuned.db -o "my table.redux"
}

build_and_run() {
  cp -r "$here" consumer
  cmake -S consumer -B consumer-build -DTABLE="$work/my table.redux" "$@"
  cmake --build consumer-build --parallel "$(nproc)"
  expect "1000" "$(deployed consumer-build/consumer-c)"
  expect "1000 1000 1000 tuned" "$(deployed consumer-build/consumer-cpp)"
}

unpack_and_move_tarball() {
  package TGZ
  tar -xzf packages/*.tar.gz
  mv redux-* moved
  make_table moved/bin/redux-tune
}

case $way in
  tarball)
    unpack_and_move_tarball
    build_and_run -DCMAKE_PREFIX_PATH="$work/moved"
    # The build compiles again the kernels of a table from the first release.
    cmake consumer-build -DTABLE="$here/../release/format-1/app.redux"
    cmake --build consumer-build --target consumer-c
    expect "1000" "$(deployed consumer-build/consumer-c)"
    touch moved/bin/redux-tune
    cmake --build consumer-build --target consumer-c | grep 'Wrote 13 winners'
    library=$(find moved -name libredux.so.1)
    expect "" "$(nm -D --defined-only "$library" | grep -v ' redux_' || true)"
    expect "" "$(objdump -p "$library" | grep NEEDED |
      grep -vE ' (lib(c|m|dl|pthread|gcc_s|stdc\+\+|sqlite3)\.so|ld-linux)' || true)"
    ;;
  deb)
    command -v dpkg-shlibdeps >/dev/null || skip "this needs dpkg-dev"
    package DEB
    dpkg-deb --field packages/*.deb Depends | grep libsqlite3
    dpkg-deb --extract packages/*.deb root
    make_table root/usr/bin/redux-tune
    build_and_run -DCMAKE_PREFIX_PATH="$work/root/usr"
    ;;
  pkg-config)
    command -v pkg-config >/dev/null || skip "this needs pkg-config"
    unpack_and_move_tarball
    moved/bin/redux-tune export --db "my table.redux" -o table.cpp
    PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name redux.pc)")
    export PKG_CONFIG_PATH
    compile() {
      read -ra flags < <(pkg-config --cflags --libs "$@" redux)
      cc -std=c99 -Wall -Wextra -Wpedantic -Werror "$here/consumer.c" -x c table.cpp "${flags[@]}" \
        -ldl -Wl,-rpath,"$(pkg-config --variable=libdir redux)" -o consumer
    }
    compile
    expect "1000" "$(deployed ./consumer)"
    find moved -name 'libredux.so*' -delete
    compile --static
    expect "1000" "$(deployed ./consumer)"
    ;;
  git)
    git -C "$here" rev-parse 2>/dev/null || skip "this needs a git checkout"
    git init -q -b main origin
    (cd "$here/../.." && git ls-files -z --cached --others --exclude-standard |
      tar -c --null --ignore-failed-read -T -) | tar -x -C origin
    install -D /dev/null origin/build/keep  # the clone must bring the folder that it is built in
    git -C origin add -A --force
    git -C origin -c user.name=test -c user.email=test@localhost commit -q -m redux
    make_table "$build/bin/redux-tune"
    CCACHE_BASEDIR=$work build_and_run -DREDUX_GIT="file://$work/origin" \
      -DREDUX_WERROR="${REDUX_WERROR:-OFF}"
    ;;
  *) echo "no such way: $way" && exit 2 ;;
esac
