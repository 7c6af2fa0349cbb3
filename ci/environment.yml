# All that the build and the tests need, from conda-forge. The sysroot makes programs that run on glibc 2.28 and later.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc
  - gxx
  - binutils
  - sysroot_linux-64=2.28
  - patchelf
  - cmake
  - ninja
  - libboost-devel
  - fmt
  - gtest
  - elfutils
  - rapidjson
  - tinyxml2
  - ocl-icd
  - opencl-headers
  - clhpp
  - pocl=3.1
  - rapidcheck
  - python
  - jsonschema
  - jq
  - libxml2
  - git
  - time
