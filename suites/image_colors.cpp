// The conversion between the colours that kernels and fills use, and what an image of each format stores.

#include <bit>
#include <cmath>

#include "memory/image.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kConversionRule = "Conversion Rules";
constexpr std::size_t kPixels = 16;
constexpr ImageShape kOneRow{"", ObjectKind::image_2d, {kPixels, 1, 1}};

/// Each order with each type that the specification allows it.
std::vector<PixelFormat> color_formats() {
  struct Order {
    const char* name;
    cl_channel_order value;
    const char* channels;
    bool has_only_bytes = false;
  };
  constexpr auto kOrders = std::to_array<Order>({{"Rgba", CL_RGBA, "rgba"},
                                                 {"Rg", CL_RG, "rg"},
                                                 {"R", CL_R, "r"},
                                                 {"A", CL_A, "a"},
                                                 {"Bgra", CL_BGRA, "bgra", true},
                                                 {"Argb", CL_ARGB, "argb", true},
                                                 {"Abgr", CL_ABGR, "abgr", true}});
  constexpr auto kTypes = std::to_array<std::pair<const char*, cl_channel_type>>({{"Unorm8", CL_UNORM_INT8},
                                                                                  {"Unorm16", CL_UNORM_INT16},
                                                                                  {"Snorm8", CL_SNORM_INT8},
                                                                                  {"Snorm16", CL_SNORM_INT16},
                                                                                  {"Int8", CL_SIGNED_INT8},
                                                                                  {"Int16", CL_SIGNED_INT16},
                                                                                  {"Int32", CL_SIGNED_INT32},
                                                                                  {"Uint8", CL_UNSIGNED_INT8},
                                                                                  {"Uint16", CL_UNSIGNED_INT16},
                                                                                  {"Uint32", CL_UNSIGNED_INT32},
                                                                                  {"Half", CL_HALF_FLOAT},
                                                                                  {"Float", CL_FLOAT}});
  static std::set<std::string> names;
  std::vector<PixelFormat> formats;
  for (const Order& order : kOrders) {
    for (const auto& [word, type] : kTypes) {
      const PixelFormat format{
          names.insert(std::string(order.name) + word).first->c_str(), {order.value, type}, order.channels};
      if (!order.has_only_bytes || format.channel_size() == 1) formats.push_back(format);
    }
  }
  formats.insert(formats.end(),
                 {{"Srgba8", {CL_sRGBA, CL_UNORM_INT8}, "rgba"}, {"Sbgra8", {CL_sBGRA, CL_UNORM_INT8}, "bgra"}});
  return formats;
}

/// Values that a channel holds exactly, that lie between two of those, and that lie beyond its range.
enum class Values { exact, between, beyond };
constexpr auto names_of(Values) { return std::array{"Exact", "Between", "Beyond"}; }

bool is_integer(const Channel& channel) { return channel.encoding <= Encoding::signed_integer; }

bool has_values(const PixelFormat& format, Values values) {
  const Channel channel = format.channel(0);
  if (values == Values::exact) return true;
  if (channel.size == 4) return false;  // a colour has no more bits than that
  return values == Values::between ? !is_integer(channel) : channel.encoding != Encoding::half;
}

/// Both ends of the range, and codes all over it. Those of floats are normal numbers of either sign.
std::int64_t code_at(const Channel& channel, std::size_t pixel) {
  const std::uint32_t mixed = (seed() + static_cast<std::uint32_t>(4 * pixel + channel.component)) * 0x9e3779b1U;
  if (channel.encoding == Encoding::half) return (mixed >> 16 & 0x9fff) + 0x2000;
  if (channel.encoding == Encoding::single) return (mixed & 0x8fffffff) + 0x38000000;
  if (pixel < 2) return (pixel + channel.component) % 2 == 0 ? channel.least() : channel.most();
  return channel.least() + (mixed ^ mixed >> 15) % (channel.most() - channel.least() + 1);
}

double value_at(const Channel& channel, std::size_t pixel, Values values) {
  const std::int64_t code = code_at(channel, pixel);
  const double exact = channel.value_of(code);
  if (values == Values::exact) return exact;
  if (values == Values::between) {
    const double next = channel.value_of(code == channel.most() ? code - 1 : code + 1);
    return exact + (next - exact) * (pixel % 2 == 0 ? 0.3 : 0.7);
  }
  const bool is_below = (pixel >> channel.component) % 2 == 1 && channel.encoding != Encoding::unsigned_integer;
  const double excess = static_cast<double>(1 + pixel * pixel) * (is_integer(channel) ? 1 : 0.125);
  return is_below ? channel.value_of(channel.least()) - excess : channel.value_of(channel.most()) + excess;
}

/// Four words, as kernels and fills take a colour.
using Color = std::array<cl_uint, 4>;
using Colors = std::array<Color, kPixels>;

cl_uint word_of(const Channel& channel, double value) {
  return is_integer(channel) ? static_cast<cl_uint>(static_cast<std::int64_t>(value))
                             : std::bit_cast<cl_uint>(static_cast<float>(value));
}

double value_in(const Channel& channel, cl_uint word) {
  if (channel.encoding == Encoding::signed_integer) return static_cast<cl_int>(word);
  return is_integer(channel) ? static_cast<double>(word) : std::bit_cast<float>(word);
}

void for_each_channel(const PixelFormat& format, const std::function<void(std::size_t pixel, const Channel&)>& visit) {
  for (std::size_t pixel = 0; pixel < kPixels; ++pixel) {
    for (std::size_t index = 0; index < format.channels(); ++index) visit(pixel, format.channel(index));
  }
}

Colors colors_for(const PixelFormat& format, Values values) {
  Colors colors{};
  for_each_channel(format, [&](std::size_t pixel, const Channel& channel) {
    colors.at(pixel).at(channel.component) = word_of(channel, value_at(channel, pixel, values));
  });
  return colors;
}

Image image_of(const PixelFormat& format, cl_mem_flags access) {
  return {kOneRow, format, {.access = access, .unused = true}};
}

/// Gives the image the codes of code_at().
void store_codes(const Image& image) {
  for_each_channel(image.format, [&](std::size_t pixel, const Channel& channel) {
    channel.store(code_at(channel, pixel), image.expected().subspan(pixel * image.element_size));
  });
  HostBlock codes(image, image.whole());
  enqueue(Command::write_image, {{.pointer = codes.lend_to(queue())}, image.at({}), image.shape},
          {.blocking = CL_TRUE});
}

void run_kernel(const char* verb, const Image& image, Colors& colors) {
  const Encoding encoding = image.format.channel(0).encoding;
  const char* type = encoding == Encoding::unsigned_integer ? "ui" : encoding == Encoding::signed_integer ? "i" : "f";
  const cl::Buffer buffer(session().context(), CL_MEM_COPY_HOST_PTR, sizeof colors, colors.data());
  const cl::Kernel kernel = session().kernel("color", fmt::format("{}_{}", verb, type).c_str(), image_language());
  enqueue(Command::image_kernel,
          {.target = image.at({}), .launch = launch_of(kernel, kPixels, cl::Memory(image), buffer, cl_uint{kPixels})});
  queue().enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof colors, colors.data());
  queue().finish();
}

void fill_each_pixel(const Image& image, const Colors& colors) {
  for (std::size_t pixel = 0; pixel < kPixels; ++pixel) {
    enqueue(Command::fill_image,
            {.target = image.at({pixel}), .size = {1, 1, 1}, .pattern = std::as_bytes(std::span(colors.at(pixel)))});
  }
  queue().finish();
}

/// Whether the image holds what a kernel may store for these colours.
Assertion stores(const Image& image, const Colors& colors) {
  Read read(Command::read_image, image, image.whole());
  read.submit(Sync::blocking);
  Assertion is_right;
  for_each_channel(image.format, [&](std::size_t pixel, const Channel& channel) {
    const double value = value_in(channel, colors.at(pixel).at(channel.component));
    const std::int64_t code = channel.load(read.bytes().subspan(pixel * image.element_size));
    if (!is_right || channel.may_store(value, code)) return;
    is_right = {"wrong colour stored",
                fmt::format("channel {} of pixel {} was given {:.9g}, and holds {}, which is {:.9g}",
                            "RGBA"[channel.component], pixel, value, code, channel.value_of(code)),
                device::claim_other_bytes(read.bytes().subspan(pixel * image.element_size, image.element_size))};
  });
  return is_right;
}

CLGATE_CONTRACT(Image, KernelReadsColors,
                "A kernel reads each channel's value, and 0 for a missing colour and 1 for a missing alpha",
                combine(color_formats()), .rule = kConversionRule) {
  const PixelFormat format = std::get<0>(GetParam());
  const Image image = image_of(format, CL_MEM_READ_ONLY);
  store_codes(image);
  Colors colors{};
  for (Color& color : colors) color.fill(7);

  run_kernel("read", image, colors);

  for (std::size_t pixel = 0; pixel < kPixels; ++pixel) {
    for (std::size_t component = 0; component < 4; ++component) {
      const std::size_t index = format.order.find("rgba"[component]);
      const bool is_stored = index != std::string_view::npos;
      const Channel channel = format.channel(is_stored ? index : 0);
      const double seen = value_in(channel, colors.at(pixel).at(component));
      const double expected = is_stored ? channel.value_of(code_at(channel, pixel)) : component == 3 ? 1 : 0;
      if (is_stored ? channel.may_read(code_at(channel, pixel), seen) : seen == expected) continue;
      fail("wrong colour read",
           fmt::format("channel {} of pixel {} reads as {:.9g}, not {:.9g}", "RGBA"[component], pixel, seen, expected),
           device::claim_other_bytes(std::as_bytes(std::span(&colors.at(pixel).at(component), 1))));
    }
  }
}

CLGATE_CONTRACT(Image, KernelStoresColors, "What a kernel writes is rounded and clamped as its format demands",
                combine(color_formats(), every<Values>()).where(has_values), .rule = kConversionRule) {
  const auto [format, values] = GetParam();
  require(!format.is_srgb() || session().capabilities().has_extension("cl_khr_srgb_image_writes"),
          "the device's kernels cannot write sRGB images");
  const Image image = image_of(format, CL_MEM_WRITE_ONLY);
  Colors colors = colors_for(format, values);

  run_kernel("write", image, colors);

  assert_that(stores(image, colors));
}

CLGATE_CONTRACT(Image, FillStoresColors, "A fill stores a colour that its format holds exactly",
                combine(color_formats()), .rule = rules::kFillingImages) {
  const Image image = image_of(std::get<0>(GetParam()), CL_MEM_READ_ONLY);
  const Colors colors = colors_for(image.format, Values::exact);

  fill_each_pixel(image, colors);

  assert_that(stores(image, colors));
}

// The specification says only that the colour of a fill is converted.
CLGATE_TRAIT(Image, FillConvertsLikeKernel, "Whether a fill rounds and clamps a colour as a kernel must",
             combine(color_formats(), std::array{Values::between, Values::beyond}).where(has_values)) {
  const auto [format, values] = GetParam();
  const Image image = image_of(format, CL_MEM_READ_ONLY);
  const Colors colors = colors_for(format, values);

  fill_each_pixel(image, colors);

  const bool is_alike = static_cast<bool>(stores(image, colors));
  record({.value = is_alike ? "yes" : "no",
          .evidence = "data",
          .meaning = fmt::format("a fill {} {} a colour as a kernel must", is_alike ? "does" : "does not",
                                 values == Values::between ? "round" : "clamp")});
}

CLGATE_CONTRACT(Image, ReaderKeepsCodes, "Reads, copies and maps convert nothing, whatever the format",
                combine(color_formats(), Readers{Command::read_image, Command::image_to_buffer, Command::map_image}),
                .rule = rules::kImageTransfers) {
  const auto [format, reader] = GetParam();
  const Image first = image_of(format, CL_MEM_READ_ONLY);
  const Image second = image_of(format, CL_MEM_READ_ONLY);
  store_codes(first);
  first.copy_expected(first.whole(), second.expected());

  enqueue(Command::copy_image, {first.at({}), second.at({}), first.shape});

  assert_that(is_intact(second, reader));
}

}  // namespace
}  // namespace clgate::suites
