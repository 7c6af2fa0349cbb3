#include "device/replay.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>

#include "os/error.hpp"

extern "C" void (*clgate_support_function(const char* name))();

namespace clgate::device {
namespace {

using Word = std::uint64_t;
using Words = std::array<Word, std::tuple_size_v<decltype(protocol::Call::arguments)>>;

/// Every parameter of OpenCL is an integer or a pointer. Linux passes each in a register or a slot of its own, and a
/// function ignores those beyond its own, so one prototype serves for all.
template <std::size_t... Indices>
Word call_with(const char* name, void* function, const Words& words, std::index_sequence<Indices...>) {
  return traced(name, reinterpret_cast<Word (*)(decltype(Indices)...)>(function))(words[Indices]...);
}

class Replay {
 public:
  explicit Replay(const std::vector<cl::Device>& devices) : platform_(devices.front().getInfo<CL_DEVICE_PLATFORM>()) {
    for (std::size_t index = 0; index < devices.size(); ++index)
      variables_[script::kDevices.at(index)] = word_of(devices[index]());
  }

  void run(std::span<const script::Step> steps) {
    const auto repeat = std::ranges::find(steps, script::Role::repeat, &script::Step::role);
    for (const script::Step& step : std::span(steps.begin(), repeat)) make(step);
    for (Word round = 0; repeat != steps.end() && static_cast<int>(call(repeat->function, {round})) != 0; ++round) {
      for (const script::Step& step : std::span(repeat + 1, steps.end())) make(step);
    }
  }

 private:
  void* function_of(const std::string& name) {
    void*& function = functions_[name];
    if (function == nullptr) function = reinterpret_cast<void*>(clgate_support_function(name.c_str()));
    if (function == nullptr && script::is_extension(name))
      function = clGetExtensionFunctionAddressForPlatform(platform_(), name.c_str());
    if (function == nullptr) function = ::dlsym(RTLD_DEFAULT, name.c_str());
    if (function == nullptr) throw Error("cannot go on: there is no function " + name);
    return function;
  }

  /// The trace keeps a pointer to the name.
  Word call(const std::string& name, const Words& words) {
    void* const function = function_of(name);
    return call_with(functions_.find(name)->first.c_str(), function, words, std::make_index_sequence<Words().size()>());
  }

  /// A compound keeps its place for good, as in C, and so a step that is repeated takes no more memory.
  Word pack(const script::Term& compound) {
    std::vector<Word>& words = compounds_[&compound];
    words.resize(compound.parts.size() + 1);
    std::size_t offset = 0;
    for (const script::Term& part : compound.parts) {
      const Word word = word_for(part);
      offset = (offset + part.width - 1) / part.width * part.width;
      std::memcpy(reinterpret_cast<std::byte*>(words.data()) + offset, &word, part.width);
      offset += part.width;
    }
    return word_of(words.data());
  }

  Word word_for(const script::Term& value) {
    switch (value.kind) {
      case script::Term::Kind::number: return value.number;
      case script::Term::Kind::address_of: return word_of(&variables_[value.name]);
      case script::Term::Kind::compound: return pack(value);
      case script::Term::Kind::text: return word_of(value.name.c_str());
      case script::Term::Kind::function: return word_of(function_of(value.name));
      case script::Term::Kind::variable: break;
    }
    Word sum = variables_[value.name] + value.number;
    for (const script::Term& part : value.parts) sum += variables_[part.name] * part.number;
    return sum;
  }

  void make(const script::Step& step) {
    Words words{};
    for (std::size_t index = 0; index < step.arguments.size(); ++index)
      words.at(index) = word_for(step.arguments[index]);
    variables_[step.result] = call(step.function, words);
    if (step.expects != script::Expects::nothing)
      call(step.expects == script::Expects::success ? "check" : "check_refused", {variables_[script::kStatus]});
  }

  cl::Platform platform_;
  std::map<std::string, Word> variables_;
  std::map<std::string, void*> functions_;
  std::map<const script::Term*, std::vector<Word>> compounds_;
};

}  // namespace

void replay(const std::vector<script::Step>& steps, const std::vector<cl::Device>& devices) {
  Replay replay(devices);
  replay.run(steps);
  std::puts("PASS");
  std::fflush(stdout);
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace clgate::device
