#!/usr/bin/env bash
# Usage, as root on Debian: ci/try/clean-root.sh [RELEASE]
# Makes a bare Debian root, by default of bullseye. There a user who is not root and has no compiler clones this
# repository, runs the quickstart through conda-forge, and runs a job with the installed clgate. Then the tarball in
# build/ lists that system's own PoCL. It needs debootstrap and micromamba.
set -euo pipefail
if (($$ != 1)); then exec unshare --mount --pid --fork --kill-child "$0" "$@"; fi
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../common.sh"

tarball=$(compgen -G "$root/build/clgate-*-linux-*.tar.gz") || {
  echo "Run ci/package/tarball.sh first" >&2
  exit 2
}
system=$(mktemp -d)
trap 'umount --quiet --recursive --lazy "$system" || true; rm -rf --one-file-system "$system"' EXIT
chmod 755 "$system"
debootstrap --variant=minbase --include=ca-certificates "${1:-bullseye}" "$system" >/dev/null
mount --bind "$system" "$system"
mount -t proc proc "$system/proc"
for folder in dev sys; do mount --rbind "/$folder" "$system/$folder"; done
# It reaches the package servers as this system does.
cp /etc/hosts "$system/etc"
cp /etc/ssl/certs/ca-certificates.crt "$system/etc/ssl/certs"
cp "$(type -P micromamba)" "$system/usr/local/bin"
chroot "$system" useradd --create-home user
git clone --quiet "file://$root" "$system/home/user/clgate"
cp "$tarball" "$system/home/user"
chroot "$system" chown -R user: /home/user
as_user() { chroot --userspec=user:user "$system" env -i -C /home/user HOME=/home/user PATH=/usr/local/bin:/usr/bin:/bin bash -ec "$1"; }

echo "== The quickstart, through conda-forge"
as_user '! type cc c++ cmake 2>/dev/null; cd clgate; ./ci/quickstart.sh' | tail -n 5

echo "== A job, with clgate installed outside the checkout"
# shellcheck disable=SC2016  # the inner shell expands these
as_user 'clgate/ci/install.sh ~/.local >/dev/null; mkdir project; cd project
  export PATH=~/.local/bin:$PATH CLGATE_ICD=~/clgate/build-pocl CLGATE_PROFILE=quick CLGATE_NO_TIMING=1
  ~/.local/share/clgate/ci/job.sh record | tail -n 1; ~/.local/share/clgate/ci/job.sh gate' | tail -n 3

echo "== The tarball"
chroot "$system" apt-get install -qy --no-install-recommends ocl-icd-libopencl1 pocl-opencl-icd >/dev/null
# An old system's PoCL builds no kernel on a newer CPU, so conda-forge's does the transfers.
as_user 'tar -xf clgate-*.tar.gz; clgate-*/bin/clgate devices; clgate-*/bin/clgate health --icd clgate/build-pocl'
echo "== All went as expected"
