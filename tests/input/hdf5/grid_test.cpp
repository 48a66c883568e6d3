// Arrays of any rank, in any storage, give a row for each cell.
#include <set>

#include "hdf5_fixture.hpp"

namespace calsweep {
namespace {

using Grids = Hdf5Files;

constexpr hsize_t kDays = 7, kSites = 5, kLeads = 3;

std::vector<double> values_of(std::size_t count, const auto& value_at) {
  std::vector<double> values(count);
  for (std::size_t at = 0; at < count; ++at) values[at] = static_cast<double>(value_at(at));
  return values;
}

void label_dimensions(const runtime::Hdf5Handle& dataset, const std::vector<const char*>& names) {
  const runtime::Hdf5Handle type = text_type(H5T_VARIABLE);
  const runtime::Hdf5Handle made(H5Acreate2(dataset.get(), "DIMENSION_LABELS", type.get(),
                                            space_of({names.size()}).get(), H5P_DEFAULT,
                                            H5P_DEFAULT));
  H5Awrite(made.get(), type.get(), static_cast<const void*>(names.data()));
}

/// The forecasts are by day, site and lead. The outcomes are by site and day.
void add_grid(FileMaker& maker, hid_t creation) {
  const auto said = values_of(kDays * kSites * kLeads, [](auto at) { return (at + 1) / 1000.0; });
  label_dimensions(
      maker.numbers("probability", said, H5T_NATIVE_FLOAT, creation, {kDays, kSites, kLeads}),
      {"day", "site", "lead"});
  const auto seen = values_of(kSites * kDays, [](auto at) { return at % 3 == 0; });
  label_dimensions(maker.numbers("outcome", seen, H5T_NATIVE_INT8, H5P_DEFAULT, {kSites, kDays}),
                   {"site", "day"});
  maker.texts("site", {"a", "b", "c", "d", "e"});
}

TEST_F(Grids, GiveTheSameRowsFromEveryStorage) {
  const input::ExtraColumns extra = {{"site", "lead"}, {}, {}};
  const ReadBack plain =
      read_file(make([](auto& maker) { add_grid(maker, H5P_DEFAULT); }), {}, extra);
  ASSERT_EQ(plain.rows.size(), kDays * kSites * kLeads);
  std::set<std::uint64_t> clusters;
  for (std::size_t at = 0; at < plain.rows.size(); ++at) {
    const std::size_t day = at / kLeads / kSites, site = at / kLeads % kSites;
    const Tick tick = (at + 1) * 1'000'000;
    EXPECT_EQ(plain.rows[at].key, (site * kDays + day) % 3 == 0 ? yes(tick) : no(tick));
    EXPECT_THAT(plain.rows[at].labels,
                ElementsAre(std::string(1, 'a' + site), std::to_string(at % kLeads)));
    EXPECT_EQ(plain.rows[at].cluster, plain.rows[at - at % kLeads].cluster);
    clusters.insert(plain.rows[at].cluster);
  }
  EXPECT_EQ(clusters.size(), kDays * kSites);

  for (const auto& chunk : {std::vector<hsize_t>{2, 5, 3}, {3, 2, 2}, {1, 1, 1}, {7, 4, 3}}) {
    // Only libhdf5 undoes the second of these filters.
    for (const bool is_for_library : {false, true}) {
      const runtime::Hdf5Handle creation = chunked(chunk);
      is_for_library ? H5Pset_nbit(creation.get()) : H5Pset_deflate(creation.get(), 1);
      const auto file = make([&](auto& maker) { add_grid(maker, creation.get()); });
      EXPECT_TRUE(read_file(file, {}, extra, on_threads(3, 4)).sorted() == plain.sorted());
      EXPECT_TRUE(read_in_parts(input::Archive(std::span(&file, 1), {}, extra), 4).rows ==
                  plain.rows);
    }
  }
}

TEST_F(Grids, AnEnsembleBecomesAProbabilityWhereverItsMembersLie) {
  // Cell c has c members above 0.5, of 4.
  for (const bool members_first : {false, true}) {
    const auto file = make([&](FileMaker& maker) {
      const auto rain =
          values_of(16, [&](auto at) { return members_first ? at / 4 < at % 4 : at % 4 < at / 4; });
      const auto members = maker.numbers(
          "rain", rain, H5T_NATIVE_FLOAT, H5P_DEFAULT,
          members_first ? std::vector<hsize_t>{4, 2, 2} : std::vector<hsize_t>{2, 2, 4});
      if (members_first) label_dimensions(members, {"member", "x", "y"});
      const auto seen =
          maker.numbers("outcome", {0, 0, 1, 1}, H5T_NATIVE_INT8, H5P_DEFAULT, {2, 2});
      label_dimensions(seen, {"x", "y"});
    });
    InputPlan plan;
    plan.derive = {"probability: share_above(rain, 0.5)"};
    EXPECT_THAT(read_file(file, plan).keys(),
                ElementsAre(no(0), no(250'000'000), yes(500'000'000), yes(750'000'000)));
  }
}

TEST_F(Grids, DimensionsThatCannotBeMatchedAreRefused) {
  for (const hsize_t length : {2, 5}) {  // Two of the forecasts' dimensions fit, or none.
    const auto file = make([&](FileMaker& maker) {
      maker.numbers("probability", std::vector(12, 0.5), H5T_NATIVE_FLOAT, H5P_DEFAULT, {2, 2, 3});
      maker.numbers("outcome", std::vector(length, 1.0));
    });
    EXPECT_THAT(refusal(file), AllOf(HasSubstr("cannot be matched"), HasSubstr("(2, 2, 3)")));
  }
}

TEST_F(Grids, AVocabularyIsReadInLittleMemory) {
  constexpr hsize_t kWords = 50'257;
  const auto file = make([&](FileMaker& maker) {
    std::vector<double> logits(3 * kWords, -30);
    logits[7] = logits[kWords + 50'000] = logits[2 * kWords] = logits[2 * kWords + 1] = 9;
    maker.numbers("probability", logits, H5T_NATIVE_FLOAT, chunked({2, 1000}).get(), {3, kWords});
    maker.numbers("outcome", {7, 3, 0});
  });
  const InputPlan plan = with(&InputPlan::classes, "top", with(&InputPlan::scale, "logit"));
  input::Archive archive(std::span(&file, 1), plan, {});
  EXPECT_LT(archive.read_bytes({}), 16 << 20);
  EXPECT_THAT(read_back(archive).keys(),
              ElementsAre(yes(999'999'999), no(999'999'999), yes(500'000'000)));
}

}  // namespace
}  // namespace calsweep
