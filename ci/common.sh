# shellcheck shell=bash
# What the scripts in this folder share: installing packages and building. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

packages_for() {
  case $1 in
    product)
      echo g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libgtest-dev \
        libboost-program-options-dev libboost-dev libtinyxml2-dev nlohmann-json3-dev rapidjson-dev libfmt-dev
      ;;
    tests) echo libgmock-dev librapidcheck-dev libxml2-utils chromium python3-jsonschema dpkg-dev file git jq time ;;
    lint) echo clang-format clang-tidy shellcheck ;;
  esac
}

# Installs what is missing of the named groups. Elsewhere than on Debian it lists them, and the build says what it lacks.
install_packages() {
  local group package wanted=() missing=() as_root=()
  for group; do read -ra wanted <<<"${wanted[*]} $(packages_for "$group")"; done
  if ! grep -qsx 'ID=debian' /etc/os-release; then
    echo "This is not Debian, so nothing is installed. You need your system's packages for:" >&2
    printf '  %s\n' "${wanted[@]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 2
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -q
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}

# Configures build/ with these CMake options. Warnings are errors when CI is set.
configure() {
  local preset=default
  [[ -z ${CI:-} ]] || preset=ci
  cmake -S "$root" --preset "$preset" --log-level=WARNING "$@"
}

# Builds build/bin/clgate. A new build folder leaves the tests out, so their packages are not needed.
build_product() {
  install_packages product
  if [[ -f $root/build/build.ninja ]]; then configure; else configure -DBUILD_TESTING=OFF; fi
  cmake --build "$root/build" --target clgate
}
