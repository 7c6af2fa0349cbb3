#!/usr/bin/env bash
# Usage: ci/package/tarball.sh
# Makes build/clgate-VERSION-linux-ARCH.tar.gz with conda-forge's compiler. Where it is unpacked, it needs only glibc 2.28
# and an ICD loader.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../common.sh"

newest_glibc=2.28
build=$root/build-tarball
enter_environment "$environment"
cmake -S "$root" -B "$build" --preset default --log-level=WARNING -DBUILD_TESTING=OFF -DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed
cmake --build "$build" --target clgate

name=$("$build/bin/clgate" --version | tr ' ' -)-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tree=$stage/$name
cmake --install "$build" --prefix "$tree" --strip >/dev/null

# The licences of what is bundled, and of the headers that are compiled in.
packages=(libboost-headers clhpp rapidjson)
while read -r library; do
  install -D -m 644 -t "$tree/lib/clgate" "$library"
  packages+=("$(jq -r --arg file "lib/${library##*/}" 'select(.files | index($file)).name' "$environment"/conda-meta/*.json)")
done < <(ldd "$build"/bin/* | awk -v own="$environment/" 'index($3, own) == 1 && !/libOpenCL/ { print $3 }' | sort -u)
mkdir "$tree/share/doc/clgate/licenses"
for package in $(printf '%s\n' "${packages[@]}" | sort -u); do
  read -r unpacked < <(jq -r --arg name "$package" 'select(.name == $name).extracted_package_dir' "$environment"/conda-meta/*.json)
  jq -r --arg name "$package" 'select(.name == $name) | "\(.name) \(.version) of conda-forge: \(.license)"' \
    "$environment"/conda-meta/*.json >>"$tree/share/doc/clgate/licenses/index"
  [[ ! -d $unpacked/info/licenses ]] || cp -r "$unpacked/info/licenses" "$tree/share/doc/clgate/licenses/$package"
done
strip --strip-unneeded "$tree"/lib/clgate/*
# RPATH, unlike RUNPATH, outranks LD_LIBRARY_PATH, which a driver's prefix with older libraries may be on.
# shellcheck disable=SC2016  # for the dynamic linker
patchelf --force-rpath --set-rpath '$ORIGIN/../lib/clgate' "$tree"/bin/*

if ldd "$tree"/bin/* | grep -F '=>' | grep -vF "$name/" | grep -vE '\blib(c|m|dl|rt|pthread|OpenCL)\.so|ld-linux' >&2; then
  echo "The programs must need only glibc and the ICD loader from the system, but they also need the above" >&2
  exit 1
fi
needed=$(objdump -p "$tree"/bin/* "$tree"/lib/clgate/* | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
if [[ $(printf '%s\n' "$needed" $newest_glibc | sort -V | tail -n 1) != "$newest_glibc" ]]; then
  echo "The files must need no glibc past $newest_glibc, but they need $needed" >&2
  exit 1
fi
mkdir -p "$root/build"
tar -C "$stage" --owner=0 --group=0 -czf "$root/build/$name.tar.gz" "$name"
echo "$root/build/$name.tar.gz needs glibc $needed or later"
