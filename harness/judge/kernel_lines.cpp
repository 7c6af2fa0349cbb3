#include "judge/kernel_lines.hpp"

#include <fmt/format.h>

#include <array>
#include <regex>

#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::judge {
namespace {

using model::Remedy;

struct Meaning {
  const char* words;
  Remedy remedy;
};

/// Those for which NVIDIA's catalogue of Xids asks for more than a restart of the program.
const std::map<std::uint64_t, Meaning>& grave_xids() {
  static const std::map<std::uint64_t, Meaning> xids{{46, {"it stopped processing", Remedy::reset}},
                                                     {48, {"double-bit memory error", Remedy::reset}},
                                                     {54, {"a power cable is not connected", Remedy::replace}},
                                                     {62, {"its microcontroller halted", Remedy::reset}},
                                                     {64, {"bad memory was not remapped", Remedy::reset}},
                                                     {74, {"NVLink error", Remedy::reset}},
                                                     {79, {"it has fallen off the bus", Remedy::reboot}},
                                                     {95, {"uncontained memory error", Remedy::reset}},
                                                     {109, {"a context switch timed out", Remedy::reset}},
                                                     {110, {"security fault", Remedy::reset}},
                                                     {119, {"its firmware does not answer", Remedy::reset}},
                                                     {120, {"firmware error", Remedy::reset}},
                                                     {136, {"link training failed", Remedy::reset}},
                                                     {140, {"unrecovered memory error", Remedy::reset}},
                                                     {143, {"it failed to start", Remedy::reset}},
                                                     {151, {"key rotation failed", Remedy::reboot}},
                                                     {155, {"NVLink error", Remedy::reset}},
                                                     {156, {"a part of it was retired", Remedy::reset}},
                                                     {158, {"fatal timeout", Remedy::reset}}};
  return xids;
}

/// What NVIDIA's driver, amdgpu, xe and i915 log of a card that they cannot go on with.
constexpr std::array<std::pair<const char*, Meaning>, 12> kGravePhrases{{
    {"fallen off the bus", {"it has fallen off the bus", Remedy::reboot}},
    {"device lost from bus", {"it has fallen off the bus", Remedy::reboot}},
    {"GPU reset end with ret", {"its reset failed", Remedy::reboot}},
    {"GPU reset(*) failed", {"its reset failed", Remedy::reboot}},
    {"GPU Recovery Failed", {"its reset failed", Remedy::reboot}},
    {"uncorrectable hardware error(", {"fatal hardware error", Remedy::reset}},
    {"reaches threshold value", {"it has too many bad pages", Remedy::replace}},
    {"exceed threshold:", {"it has too many bad pages", Remedy::replace}},
    {"GPU is in BAD status", {"it has too many bad pages", Remedy::replace}},
    {"wedged, needs recovery", {"its driver has given it up", Remedy::reset}},
    {"as wedged", {"its driver has given it up", Remedy::reset}},
    {"declaring it wedged", {"its driver has given it up", Remedy::reset}},
}};

/// `details` is what follows the number. It may hold the name of a program, which says nothing of the card.
std::optional<Meaning> meaning_of_xid(std::uint64_t xid, const std::string& details) {
  constexpr std::uint64_t kFirstOfNvlink = 144, kLastOfNvlink = 150, kRecoveryChanged = 154;
  if (const auto found = grave_xids().find(xid); found != grave_xids().end()) return found->second;
  if (xid >= kFirstOfNvlink && xid <= kLastOfNvlink) {
    const std::size_t name = details.find("name=");
    if (details.find(" Fatal", name == std::string::npos ? 0 : details.find(',', name)) != std::string::npos)
      return Meaning{"fatal NVLink error", Remedy::reset};
  }
  if (const std::size_t to = details.rfind(" to 0x"); xid == kRecoveryChanged && to != std::string::npos) {
    const Remedy remedy = remedy_for_recovery(os::leading_number(details.substr(to + 4)).value_or(0));
    if (remedy != Remedy::none) return Meaning{"the driver asks for recovery", remedy};
  }
  return std::nullopt;
}

/// The line's first address is the card's. That of an Xid has no function.
std::optional<LoggedError> error_at_address(const model::KernelLine& line, const std::string& error,
                                            const std::string& reason, Remedy remedy) {
  static const std::regex address(R"(([0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2})(\.[0-7])?)");
  std::smatch match;
  if (!std::regex_search(line.text, match, address)) return std::nullopt;
  return LoggedError{match.str(1) + (match[2].matched ? match.str(2) : ".0"),
                     {model::Health::sick, fmt::format("{}\nkernel: {}", reason, line.text), remedy, error}};
}

}  // namespace

std::optional<LoggedError> error_in(const model::KernelLine& line) {
  const std::string& text = line.text;
  if (const std::size_t end = text.find("): "); text.starts_with("NVRM: Xid (") && end != std::string::npos) {
    const std::uint64_t xid = os::leading_number(std::string_view(text).substr(end + 3)).value_or(0);
    const std::optional<Meaning> meaning = meaning_of_xid(xid, text.substr(end));
    if (!meaning) return std::nullopt;
    return error_at_address(line, fmt::format("Xid {}", xid), fmt::format("Xid {}, {}", xid, meaning->words),
                            meaning->remedy);
  }
  if (model::matches_glob("nvidia-nvswitch*: SXid (*): *, Fatal,*", text))
    return error_at_address(line, "SXid", "fatal error of an NVSwitch", Remedy::reboot);
  // Other devices' drivers use some of these phrases too.
  const auto is_of_card = [&](const char* driver) { return text.starts_with(driver); };
  if (std::ranges::none_of(std::array{"NVRM: ", "amdgpu ", "xe ", "i915 "}, is_of_card)) return std::nullopt;
  for (const auto& [phrase, meaning] : kGravePhrases) {
    if (model::matches_glob(fmt::format("*{}*", phrase), text))
      return error_at_address(line, meaning.words, meaning.words, meaning.remedy);
  }
  return std::nullopt;
}

// The other actions only stop traffic between cards.
Remedy remedy_for_recovery(std::uint64_t recovery) {
  constexpr std::uint64_t kReset = 1, kReboot = 2, kDrainAndReset = 4;
  if (recovery == kReboot) return Remedy::reboot;
  return recovery == kReset || recovery == kDrainAndReset ? Remedy::reset : Remedy::none;
}

}  // namespace clgate::judge
