#include "plan/lock.hpp"

#include <gmock/gmock.h>

#include "calsweep/error.hpp"
#include "plan/meaning.hpp"
#include "plan/plan_file.hpp"
#include "scratch_plan.hpp"

namespace calsweep {
namespace {

using namespace plan;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class LockedPlan : public ScratchPlan {
 protected:
  LockedPlan() {
    instructions_ = read_plan_file(written("sweep = 'width:5..6'\nby = 'model'"));
    lock_ = write_lock(file_, instructions_.plan);
  }
  void expect_refusal(Plan plan, const std::string& message) {
    EXPECT_THAT([&] { hold_to_lock(file_, plan); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }

  Instructions instructions_;
  Lock lock_;
};

TEST_F(LockedPlan, HoldsTheDigestAndTheTime) {
  const Lock lock = hold_to_lock(file_, instructions_.plan).value();
  EXPECT_EQ(lock.plan_sha256, plan_sha256(instructions_.plan));
  EXPECT_THAT(lock.locked_at, testing::MatchesRegex("2...-..-..T..:..:..Z"));
  EXPECT_TRUE(lock.rules_added.empty());
  EXPECT_FALSE(hold_to_lock(file_.parent_path() / "other.toml", instructions_.plan));
}

TEST_F(LockedPlan, RefusesEveryFixedSettingByName) {
  for (std::size_t index = 0; index < settings_of(instructions_).size(); ++index) {
    Instructions changed = instructions_;
    const Setting setting = settings_of(changed)[index];
    if (setting.binding == Binding::may_grow) continue;
    const bool is_flag = std::holds_alternative<bool*>(setting.member);
    assign(setting, std::vector<std::string>{is_flag ? "true" : "7"});
    if (setting.binding == Binding::fixed) {
      expect_refusal(changed.plan, "\n  " + std::string(setting.name) + " is locked as");
    } else {
      EXPECT_EQ(hold_to_lock(file_, changed.plan)->settings_changed.size(),
                setting.binding == Binding::extra ? 1U : 0U);
    }
  }
}

TEST_F(LockedPlan, ASweepMayOnlyGrow) {
  Plan plan = instructions_.plan;
  plan.sweep = "width:6,width:5,width:10";
  EXPECT_TRUE(hold_to_lock(file_, plan)->rules_added.empty());
  plan.sweep = "width:6..7";
  EXPECT_THAT(hold_to_lock(file_, plan)->rules_added, ElementsAre("width:7"));
  EXPECT_EQ(plan.sweep, "width:5..6,width:6..7");
  plan.sweep = "none";
  expect_refusal(plan, "only drops some, such as width:5");
}

TEST_F(LockedPlan, IsNeverReplaced) {
  const std::string text = read_plan_text(lock_.file);
  EXPECT_EQ(write_lock(file_, instructions_.plan).locked_at, lock_.locked_at);
  instructions_.plan.seed = 1;
  EXPECT_THROW(write_lock(file_, instructions_.plan), InputError);
  EXPECT_EQ(read_plan_text(lock_.file), text);
}

TEST_F(LockedPlan, AnEditedLockIsNotTrusted) {
  std::string edited = read_plan_text(lock_.file);
  edited.replace(edited.find("width:10"), 8, "width:12");
  for (const std::string& text : {edited, edited.substr(0, 90), std::string(99'999, '[')}) {
    std::ofstream(lock_.file) << text;
    expect_refusal(instructions_.plan, "damaged or was edited");
  }
}

}  // namespace
}  // namespace calsweep
