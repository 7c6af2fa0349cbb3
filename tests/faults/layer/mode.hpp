// The table of modes, and those that FAULT_LAYER_MODES selects.
#pragma once

#include <atomic>
#include <list>
#include <map>

#include "layer/intercepted.hpp"

namespace clgate::faults {

using namespace layer;

class Mode;
using Condition = bool (*)(const Intercepted&);
using Effect = void (*)(Intercepted&, const Mode&);

constexpr unsigned kDamagesData = 1;  // buffer contents, or what the host gets of them, end up wrong
constexpr unsigned kDiscrete = 2;     // implies the mode `discrete`
constexpr unsigned kTimed = 4;        // sets Intercepted::duration

// A row of the table.
struct Spec {
  const char* name;
  const char* description;
  Ops ops;
  const char* defaults;  // keys, as in FAULT_LAYER_MODES; naming a key of the mode's own declares it
  Condition condition;
  Effect effect;
  unsigned marks = 0;
};

struct Family {
  const char* category;  // fault, legal or survival
  const char* kind;
  std::vector<Spec> specs;
};

std::vector<Family> catalogue();

// A selected row, with its keys.
class Mode {
 public:
  Mode(const Spec& spec, std::string_view keys);

  [[nodiscard]] const Spec& spec() const { return spec_; }
  [[nodiscard]] const std::string& text(const std::string& key) const { return keys_.at(key); }
  [[nodiscard]] double number(const std::string& key) const;
  [[nodiscard]] size_t count(const std::string& key) const { return static_cast<size_t>(number(key)); }

  // Counts the command if it meets the condition, and applies the effect if its turn has come.
  void consider(Intercepted& c);

 private:
  [[nodiscard]] bool matches(const Intercepted& c) const;
  bool takes_turn();

  Spec spec_;
  std::map<std::string, std::string> keys_;
  Ops ops_;
  size_t min_, max_, align_, offset_align_, size_align_, nth_, every_, from_;
  std::string call_, platform_, device_, once_;
  std::atomic<size_t> matched_ = 0;
  std::atomic<bool> fired_ = false;
};

// Reads the environment. Aborts on an unknown name or key.
void select_modes();
std::list<Mode>& selected_modes();

[[noreturn]] void die(const std::string& why);

// Creates the file; false if it was there already.
bool claim(const std::string& path);

}  // namespace clgate::faults
