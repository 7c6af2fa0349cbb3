#pragma once

#include <gmock/gmock.h>

#include <fstream>

#include "host/nvml.hpp"
#include "os/files.hpp"

namespace clgate::host {

inline const std::string kGpu = "0000:17:00.0";

struct FakeCard : NvmlCard {
  std::optional<model::Link> best, current;
  bool chip_to_chip = false;
  bool virtual_gpu = false;
  std::optional<Memory> bytes;
  std::uint64_t reasons = 0;
  std::vector<Process> users;
  std::optional<std::uint64_t> bytes_of_users;
  std::map<model::Counter, std::uint64_t> errors;

  std::optional<model::Link> best_link() const override { return best; }
  std::optional<model::Link> current_link() const override { return current; }
  bool has_chip_to_chip_link() const override { return chip_to_chip; }
  bool is_virtual_gpu() const override { return virtual_gpu; }
  std::optional<Memory> memory() const override { return bytes; }
  std::uint64_t clock_limit_reasons() const override { return reasons; }
  std::vector<Process> processes() const override { return users; }
  std::optional<std::uint64_t> memory_of_users() const override { return bytes_of_users; }
  std::map<model::Counter, std::uint64_t> error_counts() const override { return errors; }
};

/// An empty /proc and /sys for a test to fill.
class FakeMachine : public testing::Test {
 protected:
  const os::Path& root() const { return folder_.path(); }

  /// The machine's GPU, of which NVML knows only if `nvml` is given.
  Card gpu(const NvmlCard* nvml = nullptr) const {
    Card card(kGpu, root());
    card.nvml = {nvml, [](const NvmlCard*) {}};
    return card;
  }

  void put(const os::Path& file, const std::string& text) const {
    std::filesystem::create_directories((root() / file).parent_path());
    std::ofstream(root() / file) << text << '\n';
  }

  void put_pci(const std::string& file, const std::string& text, const std::string& address = kGpu) const {
    put(os::Path("sys/bus/pci/devices") / address / file, text);
  }

 private:
  os::TemporaryFolder folder_;
};

}  // namespace clgate::host
