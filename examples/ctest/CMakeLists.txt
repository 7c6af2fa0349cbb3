# A project that gates its OpenCL devices in ctest, against the files in its own baselines/ folder.
cmake_minimum_required(VERSION 3.25)
project(gated LANGUAGES NONE)

find_package(clgate 1.0 REQUIRED)
enable_testing()
clgate_add_tests(BASELINES baselines)
