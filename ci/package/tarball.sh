#!/usr/bin/env bash
# Usage: ci/package/tarball.sh
# Makes build/clgate-VERSION-linux-ARCH.tar.gz on Debian 12. It needs only glibc and an ICD loader where it is unpacked.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../common.sh"

build_product
cmake --build "$root/build" --target clgate-portable clgate-suites-portable
name=$("$root/build/bin/clgate" --version | tr ' ' -)-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tree=$stage/$name

cmake --install "$root/build" --prefix "$tree" >/dev/null
for program in clgate clgate-suites; do install -s "$root/build/portable/$program-portable" "$tree/bin/$program"; done
glibc='libc\.so|libm\.so|ld-linux'
for library in $(ldd "$tree/bin/clgate" | awk '/=> \// { print $3 }' | grep -vE "$glibc"); do
  install -D -m 644 -t "$tree/lib/clgate" "$library"
done
for package in libboost-dev libfmt-dev libgtest-dev libstdc++6 libtinyxml2-dev nlohmann-json3-dev opencl-clhpp-headers \
  rapidjson-dev; do
  install -D -m 644 "/usr/share/doc/$package/copyright" "$tree/share/doc/clgate/licenses/$package"
done

if ldd "$tree"/bin/* | grep -F '=>' | grep -vF "$name/" | grep -vE "$glibc|libOpenCL" >&2; then
  echo "The programs must need only glibc and the ICD loader from the system, but they also need the above" >&2
  exit 1
fi
tar -C "$stage" --owner=0 --group=0 -czf "$root/build/$name.tar.gz" "$name"
minimum=$(objdump -p "$tree"/bin/* "$tree"/lib/clgate/* | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
echo "$root/build/$name.tar.gz needs glibc $minimum or later"
