#include "model/results_file.hpp"

#include <algorithm>

#include "model/fields.hpp"
#include "model/old_results.hpp"

namespace clgate::model {
namespace {

/// Reads the fields of runs and devices as usual, and of checks only counts the rates.
struct ContentsReader {
  ObjectReader reader;
  std::size_t& rates;

  template <class T>
  static void read(const Node& node, T& value, std::size_t& rates) {
    ContentsReader own{ObjectReader(node), rates};
    fields(own, value);
    own.reader.finish();
  }

  template <class T>
  void required(std::string_view key, T& value, Bounds bounds = Bounds::any) {
    reader.required(key, value, bounds);
  }

  void optional(std::string_view key, auto& value, auto... more) { reader.optional(key, value, more...); }

  template <class T>
  requires std::is_same_v<T, HostRun> || std::is_same_v<T, DeviceResult> || std::is_same_v<T, CheckResult>
  void required(std::string_view key, std::vector<T>& list) {
    reader.for_each_in(key, [&](const Node& element) {
      if constexpr (std::is_same_v<T, CheckResult>) {
        Kind kind = Kind::contract;
        ObjectReader(element).optional("kind", kind);
        rates += kind == Kind::rate ? 1 : 0;
      } else {
        read(element, list.emplace_back(), rates);
      }
    });
  }
};

}  // namespace

Results parse_results(std::string_view text, const std::string& origin) {
  const Document document(text, origin, UnknownKeys::ignored);
  document.require_format(kResultsFormat, "results");
  Results results;
  decode(document.root(), results);
  for (HostRun& run : results.runs) std::ranges::for_each(run.devices, migrate);
  return results;
}

Contents parse_contents(std::string_view text, const std::string& origin) {
  const Document document(text, origin, UnknownKeys::ignored);
  document.require_format(kResultsFormat, "results");
  Results results;
  std::size_t rates = 0;
  ContentsReader::read(document.root(), results, rates);
  return {std::move(results.runs), rates};
}

void write_results(const os::Path& file, const Results& results, ExitStatus status) {
  os::AtomicFile draft(file);
  draft.write(fmt::format("{{\"format\":{},\"runs\":[\n", kResultsFormat));
  for (const HostRun& run : results.runs) draft.write((&run == results.runs.data() ? "" : ",\n") + to_json(run));
  draft.write(fmt::format("\n],\"outliers\":{},\"status\":{}}}\n", to_json(results.outliers), to_json(status)));
  draft.commit();
}

}  // namespace clgate::model
