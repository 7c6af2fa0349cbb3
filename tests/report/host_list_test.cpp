#include "fleet/host_list.hpp"

#include <gmock/gmock.h>

#include <random>

#include "fleet/host_names.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

using Hosts = std::vector<std::string>;

Hosts hosts_in(const std::string& text) {
  const os::TemporaryFolder folder;
  os::write_file(folder.path() / "hosts", text);
  return read_host_list(folder.path() / "hosts");
}

TEST(HostList, TakesTheFormsThatOperatorsHave) {
  for (const char* text :
       {"node[01-02,10]", "node01,node[02, 10]", "\"node01\"\n'node02'\n\"node10\"", "node01 node02\nnode10",
        "node01 slots=8 max_slots = 9\nnode02:8\nnode10 slots=8 # last",
        "\xef\xbb\xbfrack,Host Name\r\n\"r1, left\",node01\r\nr1,\"node02\"\r\n,\r\nr2,node10\r\n",
        "hostname;note\nnode01;Bob's\nnode02;\nnode10;x", "NODE   STATE\nnode[01-02] idle\nnode10 down",
        "host\nnode01\nnode02\nnode10", "PARTITION NODES STATE NODELIST\ngpu* 2 idle node[01-02]\ngpu* 1 down node10"})
    EXPECT_EQ(hosts_in(text), (Hosts{"node01", "node02", "node10"})) << text;
  EXPECT_EQ(hosts_in("r[1-2]n[9-10].lab"), (Hosts{"r1n9.lab", "r1n10.lab", "r2n9.lab", "r2n10.lab"}));
}

TEST(HostList, NamesTheLineThatItCannotRead) {
  for (const char* text :
       {"a\nnode[01-", "a\nnode[3-1]", "a\nnode[x]", "a\n\"node", "a\nroot@node", "a\nNodeName=node1", "a\nnode{1..3}",
        "a\nn[0-999999999]", "node01,r1\nnode02,r2", "10.0.0.1 node1\n10.0.0.2 node2", "rack,host\nr1"})
    EXPECT_THAT([&] { hosts_in(text); }, testing::ThrowsMessage<Error>(testing::HasSubstr("/hosts:2: "))) << text;
}

TEST(HostRange, ReadsBackAsTheSameHosts) {
  EXPECT_EQ(as_range({"node01.lab", "node02", "node04", "gpu9", "gpu10", "login"}), "gpu[9,10],login,node[01-02,04]");
  std::mt19937 random(3);
  for (int round = 0; round < 50; ++round) {
    std::set<std::string> hosts;
    while (hosts.size() < 30)
      hosts.insert(std::array{"n", "n0", "r1-n"}.at(random() % 3) + std::to_string(random() % 25) +
                   (random() % 9 == 0 ? "b" : ""));
    EXPECT_THAT(hosts_in(as_range(hosts)), testing::UnorderedElementsAreArray(hosts));
  }
}

TEST(HostNames, PairAShortNameWithItsOneFullName) {
  HostNames names({"b.east", "b", "b.west"});
  EXPECT_EQ(names.identify("a"), "a");
  EXPECT_EQ(names.identify("A.east."), "a");
  EXPECT_EQ(names.identify("a.west"), "a.west");
  EXPECT_EQ(names.identify("b"), "b");
}

}  // namespace
}  // namespace clgate::fleet
