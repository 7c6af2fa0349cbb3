#include "faults/layer/mode.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "faults/layer/timeline.hpp"
#include "layer/objects.hpp"

namespace clgate::faults {
namespace {

constexpr std::string_view kCommonKeys =
    "on=,call=,platform=,device=,driver=,once=,min=0,max=1e18,align=0,offset-align=0,size-align=0,nth=0,every=1,from=1";

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    parts.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), parts.back().size() + 1));
  }
  return parts;
}

std::map<std::string, std::string> parse_keys(std::string_view text) {
  std::map<std::string, std::string> keys;
  for (const std::string& pair : split(text, ',')) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) die("expected key=value, not " + pair);
    keys[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return keys;
}

std::optional<double> parse_number(std::string_view text) {
  static constexpr std::array<std::string_view, 4> kSuffixes{"", "K", "M", "G"};
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const auto* suffix = std::ranges::find(kSuffixes, std::string_view(end, text.end()));
  if (error != std::errc{} || suffix == kSuffixes.end() || !std::isfinite(value) || value < 0) return std::nullopt;
  return value * std::pow(1024, suffix - kSuffixes.begin());
}

std::map<std::string, std::string> merge_keys(const Spec& spec, std::string_view given) {
  auto keys = parse_keys(spec.defaults);
  keys.merge(parse_keys(kCommonKeys));
  for (const auto& [key, value] : parse_keys(given)) {
    if (!keys.contains(key)) die(std::string(spec.name).append(" has no key ").append(key));
    if (parse_number(keys[key]) && !parse_number(value)) die(std::string(key).append(" needs a number, not ") += value);
    keys[key] = value;
  }
  return keys;
}

Ops parse_ops(std::string_view text) {
  const std::map<std::string, Ops> names{{"read", kRead},
                                         {"write", kWrite},
                                         {"copy", kCopy},
                                         {"fill", kFill},
                                         {"map", kMap},
                                         {"unmap", kUnmap},
                                         {"kernel", kKernel},
                                         {"rect", kRects},
                                         {"migrate", kMigrate},
                                         {"marker", kMarker},
                                         {"barrier", kBarrier},
                                         {"image", kImageCommands},
                                         {"svm", kSvmCopy | kSvmFill},
                                         {"usm", kUsmCopy | kUsmFill},
                                         {"all", kEnqueues}};
  Ops ops = 0;
  for (const std::string& name : split(text, '/')) {
    if (!names.contains(name)) die("on= names an unknown command: " + name);
    ops |= names.at(name);
  }
  return ops;
}

void log(const char* what, const char* name) {
  const char* path = std::getenv("FAULT_LAYER_LOG");
  if (path == nullptr || *path == '\0') return;
  std::FILE* file = std::fopen(path, "ae");
  if (file == nullptr) die(std::string("cannot append to ") + path);
  std::fprintf(file, "%s %s\n", what, name);
  std::fclose(file);
}

Spec find_spec(const std::string& name) {
  for (const Family& family : catalogue()) {
    for (const Spec& spec : family.specs) {
      if (name == spec.name) return spec;
    }
  }
  die("unknown mode " + name + "; clgate-fault-list prints the modes");
}

// Whether the worker was given a library with this text in its path.
bool is_on_driver(const std::string& text) {
  const char* vendors = std::getenv("OCL_ICD_VENDORS");
  std::string library;
  std::getline(std::ifstream(std::string(vendors == nullptr ? "" : vendors) + "/driver.icd"), library);
  return library.find(text) != std::string::npos;
}

bool misses(size_t value, size_t alignment) { return alignment == 0 || value % alignment != 0; }

}  // namespace

Mode::Mode(const Spec& spec, std::string_view keys)
    : spec_(spec),
      keys_(merge_keys(spec, keys)),
      ops_(text("on").empty() ? spec.ops : parse_ops(text("on"))),
      min_(count("min")),
      max_(count("max")),
      align_(count("align")),
      offset_align_(count("offset-align")),
      size_align_(count("size-align")),
      nth_(count("nth")),
      every_(count("every")),
      from_(count("from")),
      call_(text("call")),
      platform_(text("platform")),
      device_(text("device")),
      once_(text("once")) {
  if (!is_on_driver(text("driver"))) ops_ = 0;
  if (every_ == 0) die("every must be at least 1");
  if (keys_.contains("percent") && number("percent") >= 100) die("percent must be under 100");
}

double Mode::number(const std::string& key) const {
  const auto value = parse_number(text(key));
  if (!value) die(key + " needs a number");
  return *value;
}

bool Mode::matches(const Intercepted& c) const {
  return (c.op & ops_) != 0 && (call_.empty() || c.name == call_) && c.size >= min_ && c.size <= max_ &&
         misses(reinterpret_cast<uintptr_t>(c.host), align_) && misses(c.offset, offset_align_) &&
         misses(c.size, size_align_) && spec_.condition(c) &&
         (platform_.empty() || platform_name(c).find(platform_) != std::string::npos) &&
         (device_.empty() || device_name(c).find(device_) != std::string::npos);
}

bool Mode::takes_turn() {
  const size_t turn = ++matched_;
  if (turn < from_ || turn % every_ != 0 || (nth_ != 0 && turn != nth_)) return false;
  return once_.empty() || fired_ || claim(once_);
}

void Mode::consider(Intercepted& c) {
  if (!matches(c) || !takes_turn()) return;
  if (!fired_.exchange(true)) log("fired", spec_.name);
  spec_.effect(c, *this);
}

std::list<Mode>& selected_modes() { return immortal<std::list<Mode>>(); }

void select_modes() {
  const char* variable = std::getenv("FAULT_LAYER_MODES");
  const char* modes = variable == nullptr ? "" : variable;
  unsigned marks = 0;
  for (const std::string& entry : split(modes, '+')) {
    const std::string name = entry.substr(0, entry.find(':'));
    const Spec spec = find_spec(name);
    marks |= spec.marks;
    // Discrete memory is added once, below, and holds for every buffer or for none.
    if (name == "discrete" && entry != name) die("discrete takes no keys");
    if (name != "discrete") selected_modes().emplace_back(spec, entry.substr(std::min(entry.size(), name.size() + 1)));
  }
  // It goes first, so that faults act on top of it.
  if ((marks & kDiscrete) != 0) selected_modes().emplace_front(find_spec("discrete"), "");
  if ((marks & kTimed) != 0) timeline::enable();
  log("loaded", modes);
}

void die(const std::string& why) {
  std::fprintf(stderr, "fault layer: %s\n", why.c_str());
  std::abort();
}

bool claim(const std::string& path) {
  const int file = open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
  if (file < 0 && errno != EEXIST) die("cannot create " + path);
  return file >= 0 && close(file) == 0;
}

}  // namespace clgate::faults
