#include "memory/pixel_format.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace clgate::memory {
namespace {

/// A normalized write may err by this much of a step.
constexpr double kWriteError = 0.6;

std::pair<Encoding, cl_uint> encoding_and_size(cl_channel_type type) {
  switch (type) {
    case CL_UNSIGNED_INT8: return {Encoding::unsigned_integer, 1};
    case CL_UNSIGNED_INT16: return {Encoding::unsigned_integer, 2};
    case CL_UNSIGNED_INT32: return {Encoding::unsigned_integer, 4};
    case CL_SIGNED_INT8: return {Encoding::signed_integer, 1};
    case CL_SIGNED_INT16: return {Encoding::signed_integer, 2};
    case CL_SIGNED_INT32: return {Encoding::signed_integer, 4};
    case CL_UNORM_INT8: return {Encoding::unorm, 1};
    case CL_UNORM_INT16: return {Encoding::unorm, 2};
    case CL_SNORM_INT8: return {Encoding::snorm, 1};
    case CL_SNORM_INT16: return {Encoding::snorm, 2};
    case CL_HALF_FLOAT: return {Encoding::half, 2};
    case CL_FLOAT: return {Encoding::single, 4};
    default: throw std::logic_error("packed formats have no channels of whole bytes");
  }
}

double srgb_of(double linear) {
  return linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

double linear_of(double srgb) { return srgb <= 0.04045 ? srgb / 12.92 : std::pow((srgb + 0.055) / 1.055, 2.4); }

/// The code of an integer or a normalized value, before it is rounded.
double exact_code(const Channel& channel, double value) {
  const auto most = static_cast<double>(channel.most());
  const double scale = channel.encoding >= Encoding::unorm ? most : 1;
  return std::clamp(scale * (channel.encoding == Encoding::srgb ? srgb_of(value) : value),
                    static_cast<double>(channel.least()), most);
}

}  // namespace

std::int64_t Channel::most() const {
  const bool has_sign = encoding == Encoding::signed_integer || encoding == Encoding::snorm;
  return (std::int64_t{1} << (8 * size - (has_sign ? 1 : 0))) - 1;
}

std::int64_t Channel::least() const {
  return encoding == Encoding::signed_integer ? -most() - 1 : encoding == Encoding::snorm ? -most() : 0;
}

std::int64_t Channel::load(ConstBytes pixel) const {
  std::int64_t code = 0;
  std::memcpy(&code, &pixel[offset], size);
  return code > most() ? std::max(code - 2 * (most() + 1), least()) : code;
}

void Channel::store(std::int64_t code, Bytes pixel) const { std::memcpy(&pixel[offset], &code, size); }

double Channel::value_of(std::int64_t code) const {
  const double share = static_cast<double>(code) / static_cast<double>(most());
  switch (encoding) {
    case Encoding::unorm:
    case Encoding::snorm: return share;
    case Encoding::srgb: return linear_of(share);
    case Encoding::half: return cl_half_to_float(static_cast<cl_half>(code));
    case Encoding::single: return std::bit_cast<float>(static_cast<std::uint32_t>(code));
    default: return static_cast<double>(code);
  }
}

bool Channel::may_read(std::int64_t code, double seen) const {
  constexpr double kTwoUlps = 0x1p-22;
  const double value = value_of(code);
  if (encoding == Encoding::srgb) return std::abs(exact_code(*this, seen) - static_cast<double>(code)) <= 0.5;
  const bool is_normalized = encoding == Encoding::unorm || encoding == Encoding::snorm;
  return std::abs(seen - value) <= (is_normalized ? kTwoUlps * std::abs(value) : 0);
}

bool Channel::may_store(double value, std::int64_t code) const {
  const auto single = static_cast<float>(value);
  if (encoding == Encoding::single) return value_of(code) == single;
  if (encoding == Encoding::half)
    return code == cl_half_from_float(single, CL_HALF_RTE) || code == cl_half_from_float(single, CL_HALF_RTZ);
  return std::abs(exact_code(*this, value) - static_cast<double>(code)) <= kWriteError;
}

cl_uint PixelFormat::channel_size() const { return encoding_and_size(format.image_channel_data_type).second; }

Channel PixelFormat::channel(std::size_t index) const {
  const auto [encoding, size] = encoding_and_size(format.image_channel_data_type);
  const bool has_gamma = format.image_channel_order == CL_sRGBA || format.image_channel_order == CL_sBGRA;
  return {has_gamma && order[index] != 'a' ? Encoding::srgb : encoding, index * size, size,
          std::string_view("rgba").find(order[index])};
}

}  // namespace clgate::memory
