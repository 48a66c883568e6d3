// A checkpoint is raw structs, so a change to one of them must not pass for the same format.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "analyses/compare/pair_estimates.hpp"
#include "analyses/recalibration/trial.hpp"
#include "engine/bootstrap/waves.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep {
namespace {

using namespace analyses;
using namespace engine;
using namespace kernels;
using namespace runtime;

/// Spells out what a Packer would write: each member's place in its owner, and its size.
class Layout {
 public:
  template <class T>
  static std::string of(T& value) {
    if constexpr (requires { value.resize(0); }) {
      typename T::value_type element = {};
      return "[" + of(element) + "]";
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      return std::to_string(sizeof(T));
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
  ASSERT_EQ(kCheckpointVersion, 3) << kAdvice;
  SavedReplicates slice;
  Trial trial;
  EXPECT_EQ(Layout::of(slice), "{ 0:4 8:[24] 32:[4] 56:[64] 80:[8] }") << kAdvice;
  EXPECT_EQ(Layout::of(trial),
            "{ 0:16 16:{ 0:24 24:{ 0:[4] 24:[4] } 72:72 } "
            "160:{ 0:24 24:{ 0:[4] 24:[4] } 72:72 } 304:360 664:152 }")
      << kAdvice;
  std::vector<PairFigures> pairs;
  EXPECT_EQ(Layout::of(pairs), "[208]") << kAdvice;
}

TEST(CheckpointFormat, PlainStructsKeepTheirOrder) {
  EXPECT_EQ(pack(Moments{.count = 1, .sum = 2, .squares = 3}), pack(1.0, 2.0, 3.0)) << kAdvice;
  EXPECT_EQ(pack(Tail{.size = 1, .trimmed = 2, .floor = 3}), pack(1U, 2U, 3.0)) << kAdvice;
  EXPECT_EQ(pack(ScoreChange{.before = 1, .after = 2, .low = 3, .high = 4, .is_stale = 5}),
            pack(1.0, 2.0, 3.0, 4.0, 5UL))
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
