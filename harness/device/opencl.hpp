#pragma once

// The one way to include OpenCL: the C++ bindings with exceptions on, and with every call shown on the call board.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
// Debian 12's bindings do not compile with a minimum of 120. With 110 they choose the 1.2 calls at run time.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110

#include <list>
#include <string>
#include <vector>

#include "device/trace.hpp"

#ifdef __clang__
// The bindings copy a vector of build logs before they define cl::Device. In C++20 clang then needs that class at once.
namespace cl {
class Device;
}
template <>
class std::vector<std::pair<cl::Device, std::string>> : public std::list<std::pair<cl::Device, std::string>> {
  using list::list;
};
#endif

#define CLGATE_TRACED(call) clgate::device::traced(#call, ::call)
// The bindings pass query functions around, so these stand for objects and not for calls.
#define CLGATE_TRACED_QUERY(call) inline constexpr auto traced_##call = clgate::device::traced(#call, ::call)
// CMakeLists.txt writes this file, which puts one of those two in place of each function of CL/cl.h.
#include "traced_calls.inc"

#include <CL/opencl.hpp>
