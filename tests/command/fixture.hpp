#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "baseline/store.hpp"
#include "judge/status.hpp"
#include "support/command.hpp"
#include "support/samples.hpp"

namespace clgate::test {

using model::Verdict;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

inline const std::string kKey = "portable-computing-language_cpu";
inline const std::string kLibrary = "/lib/arch/libpocl.so";
inline const std::string kBaselineFile = "baselines/" + kKey + ".json";

/// Two cases of one contract, in the order in which they run. A fault with "max=1K" reaches only the first.
inline const std::string kSmall = "Visibility.MapShowsKernelWrites/Default_Whole_251B";
inline const std::string kLarge = "Visibility.MapShowsKernelWrites/Default_Whole_64KiB";
inline const std::string kOnlySmall = " --filter " + kSmall;
inline const std::string kBoth = kOnlySmall + ":" + kLarge;

/// A check that PoCL skips at once, for tests that need a run but no verdict.
inline const std::string kOnlySkipped = " --filter Link.SpeedAndWidth";

/// The command ended with this status, and printed each phrase on one of its two streams.
inline testing::AssertionResult ends(const Finished& run, int status, const std::vector<std::string>& phrases = {}) {
  if (run.status != status) return testing::AssertionFailure() << "expected status " << status << ", found " << run;
  const std::string printed = run.out + run.err;
  for (const std::string& phrase : phrases) {
    if (printed.find(phrase) == std::string::npos)
      return testing::AssertionFailure() << "no \"" << phrase << "\" in " << run;
  }
  return testing::AssertionSuccess();
}

class CommandTest : public testing::Test, protected Sandbox {
 protected:
  baseline::Baseline stored() const { return baseline::load_file(path(kBaselineFile)); }

  std::string xpath(const std::string& expression) {
    const Finished found = shell("xmllint --xpath '" + expression + "' clgate-results/junit.xml");
    EXPECT_TRUE(ends(found, 0));
    return found.out.substr(0, found.out.find_last_not_of('\n') + 1);
  }

  Finished validate(const std::string& schema, const os::Path& file) {
    return shell("'" CLGATE_PYTHON "' '" CLGATE_SOURCE_DIR "/tests/command/validate.py' '" CLGATE_SOURCE_DIR
                 "/docs/schemas/" +
                 schema + ".schema.json' '" + file.string() + "'");
  }

  /// All four reports are whole, and none can be taken for a green run.
  void expect_red_reports() {
    EXPECT_EQ(judge::Tally(results()).status(), model::ExitStatus::failed);
    EXPECT_NE(xpath("count(//testcase/failure | //testcase/error)"), "0");
    EXPECT_THAT(read("clgate-results/summary.md"), HasSubstr("FAILED"));
    EXPECT_THAT(read("clgate-results/report.html"), testing::AllOf(HasSubstr("FAILED"), HasSubstr("</html>")));
  }

  /// Makes FOLDER/kLibrary: PoCL with the same version and, unless `build` is empty, a build id that begins with it.
  void build_driver(const std::string& folder, const std::string& build) {
    const std::string system = clgate("devices --json | jq -j '.devices[0].library'").out;
    const os::Path real = os::identity_of(system);
    std::string bytes = os::read_file(real);
    bytes.replace(bytes.find(std::string("\x14\0\0\0\3\0\0\0GNU\0", 12)) + 12, build.size(), build);
    write(folder + kLibrary, bytes);
    // PoCL finds its device modules and its kernel library from its own place.
    ASSERT_TRUE(ends(shell(fmt::format("ln -sfn {0}/pocl {1}/lib/arch/pocl && ln -sfn {2}/share {1}/share",
                                       real.parent_path().string(), folder, prefix_of_pocl(real).string())),
                     0));
  }

  static os::Path prefix_of_pocl(os::Path folder) {
    while (folder.has_relative_path() && !exists(folder / "share/pocl")) folder = folder.parent_path();
    return folder;
  }

  void install_broken_driver() const { write(".vendors/broken.icd", CLGATE_BROKEN_DRIVER "\n"); }

  /// The start of a script that runs clgate without root's rights: as "nobody" if we are root, else as ourselves.
  std::string unprivileged_clgate() {
    EXPECT_TRUE(ends(shell("mkdir bin cache && cp \"$(command -v clgate)\" \"$(command -v clgate-suites)\" bin && "
                           "chmod -R a+rX . && chmod 1777 . .locks .tmp cache"),
                     0));
    return std::string("POCL_CACHE_DIR=$PWD/cache exec ") +
           (::geteuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups " : "") + "bin/clgate ";
  }
};

}  // namespace clgate::test
