#pragma once

// Turns the arguments of one call into the values of a step.

#include <map>
#include <string>
#include <vector>

#include "device/recorded_memory.hpp"
#include "device/recording.hpp"

namespace clgate::device {

/// The variables of a script, and what they stand for in this process.
class Variables {
 public:
  std::string make(const std::string& stem) { return stem + std::to_string(++counts_[stem]); }
  void bind(std::uint64_t handle, const std::string& name) { by_handle_[handle] = name; }

  /// Empty if the handle is not known.
  std::string of(std::uint64_t handle) const { return by_handle_.contains(handle) ? by_handle_.at(handle) : ""; }

  /// By the variable of an image.
  std::map<std::string, std::size_t> pixel_sizes;

 private:
  std::map<std::string, int> counts_;
  std::map<std::uint64_t, std::string> by_handle_;
};

/// A call in progress.
class RecordedCall {
 public:
  RecordedCall(const char* function, std::span<const RawArgument> arguments, const char* returns, Variables& variables,
               RecordedMemory& memory);

  /// The argument of this name, as protocol::parameters_of() gives them; 0 if there is none.
  std::uint64_t word(std::string_view name) const;

  /// The variable that it gives the driver to fill in under this name, or else that it passes; or empty.
  std::string variable(std::string_view name) const;

  /// The box of an image or a rectangle, with its width in bytes.
  model::Triple box() const;

  script::Step step;
  std::vector<Extent> written;      ///< the memory to which its pointers let the driver write
  std::vector<Extent> allocations;  ///< the whole of each allocation that they point into
  std::map<std::string, std::pair<const void*, std::size_t>> outputs;  ///< by variable: its place and width
  std::size_t pixel_size = 1;

 private:
  script::Term value_at(std::size_t index);
  script::Term handle(std::uint64_t word, const std::string& type);
  script::Term list(std::size_t index, const std::string& type);
  script::Term output(const std::string& stem, std::size_t index, std::size_t width);
  script::Term address(std::uint64_t word, std::uint64_t size, bool is_written);
  script::Term by_name(std::size_t index);
  script::Term contents(std::uint64_t word, std::uint64_t size);
  script::Term image_description(const cl_image_desc& image);
  std::uint64_t host_extent() const;
  script::Term flawed(const std::string& reason);

  std::span<const RawArgument> arguments_;  ///< valid until the call returns
  std::vector<std::uint64_t> words_;
  std::vector<std::string> names_;
  Variables& variables_;
  RecordedMemory& memory_;
};

/// A constant such as CL_MEM_SIZE, with its name if it has one.
script::Term constant(std::uint64_t value);

}  // namespace clgate::device
