// A checkpoint is raw structs, so a change to one of them must not pass for the same format.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <typeinfo>

#include "analyses/compare/pairs.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep {
namespace {

using namespace analyses;
using namespace engine;
using namespace kernels;
using namespace runtime;

/// Spells out what a Packer would write: each member's place in its owner, and its type.
class Layout {
 public:
  template <class T>
  static std::string of(T& value) {
    if constexpr (requires { value.resize(0); }) {
      typename T::value_type element = {};
      return "[" + of(element) + "]";
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      return fmt::format("{}/{}", typeid(T).name(), sizeof(T));
    } else {
      Layout parts(&value);
      value.members(parts);
      return "{" + parts.text_ + " }";
    }
  }

  template <class... Members>
  void operator()(Members&... members) {
    ((text_ +=
      fmt::format(" {}:{}", reinterpret_cast<const char*>(&members) - owner_, of(members))),
     ...);
  }

 private:
  explicit Layout(const void* owner) : owner_(static_cast<const char*>(owner)) {}

  const char* owner_;
  std::string text_;
};

constexpr const char* kAdvice = "Raise kCheckpointVersion, and record the new layout here.";

TEST(CheckpointFormat, StatesAreLaidOutAsTheirVersionSays) {
  ASSERT_EQ(kCheckpointVersion, 1) << kAdvice;
  const std::string moments = "N8calsweep7kernels7MomentsE/24";
  const std::string tail = "{ 0:j/4 8:d/8 16:[d/8] }";
  const std::string spread = fmt::format("{{ 0:{0} 24:{1} 64:{1} }}", moments, tail);
  const std::string rule =
      fmt::format("{{ 0:A2_d/16 16:A2_d/16 32:{0} 56:{0} 80:{1} }}", moments, tail);
  Replicates slice;
  PairReplicates pair;
  EXPECT_EQ(Layout::of(slice),
            fmt::format("{{ 0:j/4 8:A2_d/16 24:[{0}] 48:[d/8] 72:b/1 80:[{1}] "
                        "104:N8calsweep6engine12SampleScoresE/16 120:{2} 224:{2} 328:[{2}] "
                        "352:[N8calsweep6engine7BinSumsE/24] 376:[d/8] }}",
                        moments, rule, spread))
      << kAdvice;
  EXPECT_EQ(Layout::of(pair), fmt::format("{{ 0:{0} 104:{0} 208:{1} 232:[{1}] }}", spread, moments))
      << kAdvice;
  SlicePairs pairs;
  pairs.next_tile = 7;
  pairs.replicates = {pair};
  EXPECT_EQ(pack(pairs), pack(std::uint32_t{7}, std::uint64_t{1}, pair)) << kAdvice;
}

TEST(CheckpointFormat, PlainStructsKeepTheirOrder) {
  EXPECT_EQ(pack(Moments{.count = 1, .sum = 2, .squares = 3}), pack(1.0, 2.0, 3.0)) << kAdvice;
  EXPECT_EQ(pack(SampleScores{.brier = 1, .log_loss = 2}), pack(1.0, 2.0)) << kAdvice;
  EXPECT_EQ(pack(BinSums{.count = 1, .events = 2, .probability = 3}), pack(1.0, 2.0, 3.0))
      << kAdvice;
}

TEST(CheckpointFormat, TilesHoldTheSameReplicates) {
  EXPECT_EQ(kTile, 128U) << kAdvice;
  EXPECT_EQ(kPilotTiles, 4U) << kAdvice;
}

TEST(CheckpointFormat, AListIsItsLittleEndianLengthAndThenItsElements) {
  EXPECT_EQ(pack(std::vector<std::uint16_t>{0x0102}), Bytes("\1\0\0\0\0\0\0\0\2\1", 10));
}

}  // namespace
}  // namespace calsweep
