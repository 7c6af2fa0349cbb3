# shellcheck shell=bash
# What the scripts in this folder share: installing what is needed, and building. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Where conda-forge's packages go, on a system whose own are too old or out of reach.
environment=$root/build-env
uses_environment=false
new_pocl=$root/build-pocl

# shellcheck disable=SC2034  # for the scripts in try/
tests_without_driver=({host,judge,report,runner,sequence,unit}-tests)

packages_for() {
  case $1 in
    product)
      echo g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libgtest-dev \
        libboost-program-options-dev libboost-dev libtinyxml2-dev rapidjson-dev libfmt-dev libdw-dev
      ;;
    tests)
      echo libgmock-dev librapidcheck-dev libxml2-utils python3-jsonschema dpkg-dev file git jq time
      # Ubuntu has it only as a snap.
      [[ $(system) == ubuntu* ]] || echo chromium
      ;;
    lint) echo clang-format clang-tidy shellcheck ;;
  esac
}

# Such as "debian 12". Debian's testing has no number.
system() {
  # shellcheck disable=SC1090  # the system's own file
  (source "${OS_RELEASE:-/etc/os-release}" 2>/dev/null && echo "${ID:-} ${VERSION_ID:-99}") || true
}

has_suitable_apt() {
  local name version
  read -r name version <<<"$(system)"
  [[ $name == debian && ${version%%.*} -ge 12 ]] || [[ $name == ubuntu && ${version%%.*} -ge 24 ]]
}

conda_program() { type -P micromamba || type -P mamba || type -P conda; }

# Makes the folder hold the packages of an environment file, by default ci/environment.yml, and puts it on PATH.
enter_environment() {
  local prefix=$1 file=${2:-$root/ci/environment.yml} program
  if ! cmp -s "$file" "$prefix/made-from.yml"; then
    program=$(conda_program) || {
      echo "This needs micromamba, mamba or conda on PATH." >&2
      exit 2
    }
    echo "Installing the packages of $file from conda-forge into $prefix"
    rm -rf "$prefix"
    "$program" env create --quiet --yes --prefix "$prefix" --file "$file"
    cp "$file" "$prefix/made-from.yml"
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++
}

# Debian 12 has no ruff.
python_linters=$root/build-python-linters
install_python_linters() {
  [[ -x $python_linters/bin/ruff ]] || (enter_environment "$python_linters" "$root/ci/python-linters.yml")
}

install_new_pocl() {
  [[ -f $new_pocl/etc/OpenCL/vendors/pocl.icd ]] ||
    "$(conda_program)" create --quiet --yes --prefix "$new_pocl" --override-channels --channel conda-forge pocl-cpu=7.1
}

# Takes the named groups from conda-forge. clgate reads the system's list of drivers whichever loader it has.
use_environment() {
  local pocl=$environment
  enter_environment "$environment"
  uses_environment=true
  if [[ -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] || compgen -G "${OPENCL_VENDOR_PATH:-/etc/OpenCL/vendors}/*.icd" >/dev/null; then
    return
  fi
  # The tests rest on the bugs of the environment's PoCL 3.1, but it builds no kernel on a CPU that its LLVM predates.
  if [[ $* != *tests* ]]; then
    install_new_pocl
    pocl=$new_pocl
  fi
  echo "This system has no OpenCL driver, so PoCL stands in. To use it yourself: export CLGATE_ICD=$pocl"
  export OCL_ICD_FILENAMES=$pocl/lib/libpocl.so.2
}

was_built_in_environment() { grep -qsF "$environment/" "$root/build/CMakeCache.txt"; }

# Installs what is missing of the named groups: with apt if that suits and we are root, and else from conda-forge.
# CLGATE_SETUP=apt or conda chooses.
install_packages() {
  local group package wanted=() missing=() as_root=() route=${CLGATE_SETUP:-}
  for group; do read -ra wanted <<<"${wanted[*]} $(packages_for "$group" | xargs)"; done
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  if [[ -z $route ]]; then
    route=apt
    if was_built_in_environment || ! has_suitable_apt || ((${#missing[@]} && EUID != 0)); then
      ! conda_program >/dev/null || route=conda
    fi
  fi
  if [[ $route == conda ]]; then
    use_environment "$@"
    return
  fi
  if ! has_suitable_apt; then
    echo "This is neither Debian 12 nor Ubuntu 24.04 or later. Put micromamba, mamba or conda on PATH, and run this again." >&2
    echo "Or install g++ 12, CMake 3.25 or later, and your system's packages for these:" >&2
    printf '  %s\n' "${wanted[@]}" >&2
    return
  fi
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. Put micromamba, mamba or conda on PATH, or run as root: apt-get install ${missing[*]}" >&2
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
  local preset=default was=false fresh=()
  [[ -z ${CI:-} ]] || preset=ci
  ! was_built_in_environment || was=true
  [[ $was == "$uses_environment" ]] || fresh=(--fresh)
  cmake -S "$root" --preset "$preset" --log-level=WARNING "${fresh[@]}" "$@"
}

# Builds build/bin/clgate. A new build folder leaves the tests out, so their packages are not needed.
build_product() {
  install_packages product
  if grep -qsx 'BUILD_TESTING:BOOL=ON' "$root/build/CMakeCache.txt"; then configure; else configure -DBUILD_TESTING=OFF; fi
  cmake --build "$root/build" --target clgate
}
