// The types, shapes and conventions in which HDF5 files hold columns.
#include <array>
#include <cmath>

#include "column_readings.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;
using Hdf5Forms = Hdf5Files;

TEST_F(Hdf5Forms, AnyNumericTypeServes) {
  const Hdf5Handle half(H5Tcopy(H5T_IEEE_F32LE));
  H5Tset_fields(half.get(), 15, 10, 5, 0, 10);
  H5Tset_size(half.get(), 2);
  H5Tset_ebias(half.get(), 15);
  for (const hid_t type : {H5T_IEEE_F32BE, H5T_IEEE_F64BE, H5T_NATIVE_LDOUBLE, half.get(),
                           H5T_STD_U8LE, H5T_STD_I16BE, H5T_STD_U32LE, H5T_STD_U64BE}) {
    const bool is_float = H5Tget_class(type) == H5T_FLOAT;
    const auto file = make([&](FileMaker& maker) {
      maker.numbers("probability", is_float ? std::vector{0.3, 0.7} : std::vector{30., 70.}, type);
      maker.numbers("outcome", {0, 1}, type);
    });
    EXPECT_THAT(read_file(file, with(&InputPlan::percent, !is_float)).keys(), kPairKeys)
        << H5Tget_size(type);
  }
}

TEST_F(Hdf5Forms, LabelsKeepEveryByte) {
  const auto labels = [&](hid_t type, const void* values) {
    const auto file = make([&](FileMaker& maker) {
      maker.pair();
      maker.add("question", type, {2}, values);
    });
    return read_file(file, {}, kQuestion).labels();
  };
  EXPECT_THAT(labels(text_type(3).get(), std::array<char, 6>{"qèb"}.data()),
              ElementsAre("qè", "b"));
  EXPECT_THAT(labels(text_type(H5T_VARIABLE).get(), std::array{"qè", "b "}.data()),
              ElementsAre("qè", "b "));
  EXPECT_THAT(labels(H5T_FORTRAN_S1, "ab"), ElementsAre("a", "b"));
  EXPECT_THAT(labels(H5T_NATIVE_UINT64, std::array{UINT64_MAX, 7UL}.data()),
              ElementsAre("18446744073709551615", "7"));
  const Hdf5Handle names(H5Tenum_create(H5T_NATIVE_INT));
  const std::array codes = {5, 2};
  H5Tenum_insert(names.get(), "five", codes.data());
  H5Tenum_insert(names.get(), "two", &codes[1]);
  EXPECT_THAT(labels(names.get(), codes.data()), ElementsAre("five", "two"));
}

TEST_F(Hdf5Forms, MatrixColumnsAreNamedByIndex) {
  const auto file = make([](FileMaker& maker) {
    maker.numbers("Proba", {0.7, 0.3, 0.3, 0.7}, H5T_NATIVE_DOUBLE, chunked({2, 1}).get(), {2, 2});
    maker.numbers("outcome", {0, 1}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, {1, 2});
  });
  EXPECT_THAT(read_file(file, with(&InputPlan::probability, "proba[1]")).keys(), kPairKeys);
  for (const char* name : {"proba", "proba[2]"}) {
    EXPECT_THAT(refusal(file, with(&InputPlan::probability, name)), HasSubstr("'Proba[1]'"));
  }
}

TEST_F(Hdf5Forms, LogicalsOfRKeepTheirNa) {
  const auto file = make([](FileMaker& maker) {
    const Hdf5Handle two_bits(H5Tcopy(H5T_STD_U8LE));  // As hdf5r declares it.
    H5Tset_precision(two_bits.get(), 2);
    const Hdf5Handle logical(H5Tenum_create(two_bits.get()));
    const std::array<std::uint8_t, 3> codes = {0, 1, 2};
    for (const std::uint8_t& code : codes) {
      H5Tenum_insert(logical.get(), std::array{"FALSE", "TRUE", "NA"}[code], &code);
    }
    maker.numbers("probability", {0.3, 0.7, 0.5});
    maker.add("outcome", logical.get(), {3}, codes.data());
    set_attribute(maker.numbers("rhdf5", {0, 1, -128}, H5T_STD_I8LE), "storage.mode", "logical");
  });
  for (const char* column : {"outcome", "rhdf5"}) {
    EXPECT_THAT(read_file(file, with(&InputPlan::outcome, column)).keys(),
                ElementsAre(no(300'000'000), yes(700'000'000), unresolved(500'000'000)));
    EXPECT_THAT(numbers_in(file, column), ElementsAre(0, 1, kGap));
  }
}

TEST_F(Hdf5Forms, VectorsOfRKeepTheirNaAndTheirClass) {
  const auto file = beside_pair([](FileMaker& maker) {
    maker.numbers("integer", {INT32_MIN + 1, INT32_MIN}, H5T_STD_I32BE);
    maker.add("double", H5T_NATIVE_DOUBLE, {2},
              std::array<std::uint64_t, 2>{0, 0x7FF0'0000'0000'07A2}.data());
    set_numbers(maker.texts("text", {"NA", "b"}), "as.na", {1});
    maker.texts("country", {"NA", "b"});
    set_attribute(maker.numbers("time", {19723, NAN}), "class", "Date");
    const Hdf5Handle factor = maker.numbers("factor", {1, INT32_MIN}, H5T_STD_I32LE);
    set_attribute(factor, "class", "factor");
    set_attribute(factor, "levels", "alpha");
  });
  EXPECT_THAT(numbers_in(file, "integer"), ElementsAre(INT32_MIN + 1, kGap));
  EXPECT_THAT(numbers_in(file, "double"), ElementsAre(0, kGap));
  EXPECT_THAT(labels_in(file, "text"), ElementsAre("", "b"));
  EXPECT_THAT(labels_in(file, "country"), ElementsAre("NA", "b"));
  EXPECT_THAT(labels_in(file, "factor"), ElementsAre("alpha", ""));
  EXPECT_THAT(read_file(file, {}, kTime).times(), ElementsAre(kNewYear, kNoTime));
}

TEST_F(Hdf5Forms, MatlabIsTransposedBehindAUserBlock) {
  {
    const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
    H5Pset_userblock(creation.get(), 512);
    FileMaker maker(folder / "a.mat", creation.get());
    maker.pair();
    set_attribute(
        maker.numbers("time", {739252, 739252.25}, H5T_NATIVE_DOUBLE, H5P_DEFAULT, {1, 2}),
        "MATLAB_class", "double");
    set_attribute(maker.add("question", H5T_NATIVE_UINT16, {3, 2}, u"aγb c "), "MATLAB_class",
                  "char");
  }
  const ReadBack read = read_file(folder / "a.mat", {}, {{"question"}, {"time"}, {}});
  EXPECT_THAT(read.keys(), kPairKeys);
  EXPECT_THAT(read.labels(), ElementsAre("abc", "γ"));
  EXPECT_THAT(read.times(), ElementsAre(kNewYear, kNewYear + 6 * kHour));
}

TEST_F(Hdf5Forms, TableIsTheOnePlaceWithProbabilities) {
  const auto one = make([](FileMaker& maker) {
    maker.pair("runs/a");
    H5Lcreate_soft("/runs", maker.id(), "runs/a/loop", H5P_DEFAULT, H5P_DEFAULT);
  });
  EXPECT_THAT(read_file(one).keys(), kPairKeys);
  const auto two = make([](FileMaker& maker) {
    maker.pair("a");
    maker.pair("b");
  });
  EXPECT_THAT(refusal(two), AllOf(HasSubstr("--table"), HasSubstr("/a: "), HasSubstr("/b: ")));
  EXPECT_THAT(read_file(two, with(&InputPlan::table, "b/")).keys(), kPairKeys);
  EXPECT_THAT(refusal(two, with(&InputPlan::table, "c")), HasSubstr("no table \"c\""));
}

TEST_F(Hdf5Forms, FilesAreOneArchive) {
  const auto plain = [](FileMaker& maker) { maker.pair(); };
  const auto clustered = [](FileMaker& maker) {
    maker.pair();
    maker.numbers("question_id", {1, 2});
  };
  const auto read = [](const std::vector<std::filesystem::path>& files) {
    return read_back(Archive(files, {}, {}));
  };
  const ReadBack both = read({make(clustered), make(clustered, "b.h5")});
  EXPECT_EQ(both.rows.at(3).cluster, hash_label("2"));
  EXPECT_EQ(both.report.inputs.at(1).bytes, file_size(folder / "b.h5"));
  EXPECT_THAT(refusal_of([&] {
                read({make(plain), folder / "b.h5"});
              }),
              HasSubstr("only one has the column"));
  EXPECT_THAT(refusal_of([&] { read({folder / "b.h5", folder / "./b.h5"}); }), HasSubstr("twice"));
}

}  // namespace
}  // namespace calsweep
