#include "io/array_file.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace idem::test {
namespace {

using io::Shape;
using testing::HasSubstr;

struct Files : testing::Test {
  ScratchFolder folder;

  Values values(const std::string& name, const std::string& bytes) const {
    return io::read_array(folder.write(name, bytes)).values;
  }
  std::string complaint(const std::string& name, const std::string& bytes) const {
    return message_of([&] { values(name, bytes); });
  }
};

std::string mtx(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}

template <class T>
std::string npy(const std::string& type, const std::string& order, const std::string& shape,
                const std::vector<T>& data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  std::string bytes = std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header;
  return bytes.append(reinterpret_cast<const char*>(data.data()), data.size() * sizeof(T));
}

TEST_F(Files, MatrixMarketKinds) {
  EXPECT_EQ(values("a.mtx", mtx("coordinate real general", "2 2 2\n1 2 1.5\n2 1 -2e0\n")), (Values{0, 1.5, -2, 0}));
  EXPECT_EQ(values("a.mtx", mtx("coordinate integer symmetric", "2 2 2\n1 1 4\n2 1 3\n")), (Values{4, 3, 3, 0}));
  EXPECT_EQ(values("a.mtx", mtx("coordinate pattern symmetric", "2 2 1\n1 2\n")), (Values{0, 1, 1, 0}));
  EXPECT_EQ(values("a.mtx", mtx("array real general", "2 3\n1\n2\n3\n4\n5\n6\n")), (Values{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(values("a.mtx", mtx("array real symmetric", "2 2\n1\n2\n3\n")), (Values{1, 2, 2, 3}));
  EXPECT_EQ(values("a.mtx", mtx("array real skew-symmetric", "2 2\n5\n")), (Values{0, -5, 5, 0}));
}

TEST_F(Files, MatrixMarketAsPeopleSaveIt) {
  const auto a = io::read_sparse(folder.write("a.MTX",
                                              "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General\r\n% "
                                              "note\r\n\r\n 2\t2 4 \r\n1 2 +1D1\r\n%\r\n1 1 0\r\n\r\n1 2 .5\r\n2 2 1"));
  EXPECT_EQ(a.offsets, (Shape{0, 2, 3}));
  EXPECT_EQ(a.indices, (std::vector<std::int32_t>{0, 1, 1}));
  EXPECT_EQ(a.values, (Values{0, 10.5, 1}));
}

TEST_F(Files, MatrixMarketFaultsNameTheirLine) {
  const auto general = [&](const std::string& body) {
    return complaint("a.mtx", mtx("coordinate real general", body));
  };
  EXPECT_THAT(general("2 2 2\n1 1 1\n"), HasSubstr("a.mtx:3: the file ends after 1 of its 2 entries"));
  EXPECT_THAT(general("2 2 1\n\n3 1 1\n"), HasSubstr("a.mtx:4: the row index 3 is out of range"));
  EXPECT_THAT(general("2 2 1\n1 0 1\n"), HasSubstr("a.mtx:3: the column index 0"));
  EXPECT_THAT(general("2 2 1\n1 1\n"), HasSubstr("a.mtx:3: a value is missing"));
  EXPECT_THAT(general("2 2 1\n1 1 1,5\n"), HasSubstr("'1,5' is not a number"));
  EXPECT_THAT(general("2 2 1\n1 1 1\n2 2 1\n"), HasSubstr("a.mtx:4: there are more than the 1 entries"));
  EXPECT_THAT(general("2 2 9000000000000000000\n"), HasSubstr("ends after 0"));
  EXPECT_THAT(general("2000000000 2000000000 0\n"), HasSubstr("GB of memory"));
  EXPECT_THAT(complaint("a.mtx", mtx("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n")),
              HasSubstr("a.mtx:4: a symmetric file holds one triangle"));
  EXPECT_THAT(complaint("a.mtx", mtx("coordinate complex general", "")), HasSubstr("a.mtx:1: the field is 'complex'"));
}

TEST_F(Files, NumPyTypesAndOrders) {
  EXPECT_EQ(values("a.npy", npy<float>("<f4", "False", "(2,)", {1.5F, -2})), (Values{1.5, -2}));
  EXPECT_EQ(values("a.npy", npy<std::int64_t>("<i8", "True", "(2, 3)", {1, 2, 3, 4, 5, -6})),
            (Values{1, 3, 5, 2, 4, -6}));
  // Each value is its own place by rows.
  std::vector<int> by_columns;
  Values by_rows;
  for (int k = 0; k < 19 * 2 * 3 * 5; ++k) {
    by_columns.push_back(((k % 19 * 2 + k / 19 % 2) * 3 + k / 38 % 3) * 5 + k / 114);
    by_rows.push_back(k);
  }
  EXPECT_EQ(values("a.npy", npy<int>("<i4", "True", "(19, 2, 3, 5)", by_columns)), by_rows);
  EXPECT_EQ(values("a.npy", npy<std::uint8_t>(">u2", "False", "(1,)", {1, 2})), Values{258});
  EXPECT_THAT(complaint("a.npy", npy<double>("<f8", "False", "(99999999999,)", {1})), HasSubstr("but it holds 8"));
  EXPECT_THAT(complaint("a.npy", npy<double>("<c8", "False", "(1,)", {1})), HasSubstr("'<c8'"));
  EXPECT_THAT(complaint("a.npy", "1,2,3,4,5,6,7\n"), HasSubstr("not a NumPy"));
}

TEST_F(Files, CsvAsPeopleSaveIt) {
  for (const char* text : {"1.5,2\n3,4", "Loads 2024\nx1,x2\r\n1.5, 2,\r\n,,\r\n\"3\",4\r\n", "sep=;\n1,5;2\n3;4\n",
                           "1.5\t2\r3\t4", " 1.5  2\n3 4\n", ",0,1\n0,1.5,2\n1,3,4\n"}) {
    EXPECT_EQ(values("a.csv", text), (Values{1.5, 2, 3, 4})) << text;
  }
  EXPECT_EQ(values("a.csv", std::string("\xFF\xFE"
                                        "7\0\n\0",
                                        6)),
            Values{7});
  EXPECT_THAT(complaint("a.csv", "1,2\n3\n"), HasSubstr("a.csv:2: a value is missing (row 2, column 2)"));
  EXPECT_THAT(complaint("a.csv", "# note\n1\n#N/A\n"), HasSubstr("a.csv:3: '#N/A'"));
  EXPECT_THAT(complaint("a.csv", "1.o\n3\n"), HasSubstr("a.csv:1: '1.o'"));
  for (const std::string first : {"about 1.5", "\uFF11\uFF15"})
    EXPECT_THAT(complaint("a.csv", "b\n" + first + "\n2\n"), HasSubstr("a.csv:3: the line above"));
  EXPECT_EQ(values("a.csv", "Loads 2024\nPM2.5\n\u22121.5\n"), Values{-1.5});
  EXPECT_THAT(complaint("a.csv", "b\n1,5\n2,5\n"), HasSubstr("decimal comma"));
  EXPECT_THAT(complaint("a.csv", "\"1,234\",2\n"), HasSubstr("decimals or thousands"));
}

TEST_F(Files, CsvGapsNameTheirRowAndColumn) {
  EXPECT_THAT(complaint("a.csv", "a,b\n,2\n3,4\n"), HasSubstr("a.csv:2: a value is missing (row 1, column 1)"));
  EXPECT_THAT(complaint("a.csv", "a,b,c\n,0,1\n3,4,5\n"), HasSubstr("missing (row 1, column 1)"));
  EXPECT_THAT(complaint("a.csv", "a,b,c\n1,2,\n3,4,\n"), HasSubstr("missing (row 1, column 3)"));
  EXPECT_THAT(complaint("a.csv", "1,2,\n3,4,5\n"), HasSubstr("row 1 has none in column 3"));
  EXPECT_THAT(complaint("a.csv", "1,2,3\n4,NA,6\n"),
              HasSubstr("'NA' is not a number that a double can hold (row 2, column 2)"));
  EXPECT_EQ(values("a.csv", "one,income\n1,250000\n"), (Values{1, 250000}));
  EXPECT_EQ(values("a.csv", "\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n"), (Values{5, 6, 7, 8}));
}

TEST_F(Files, NumbersThatAreNotFiniteAreRefusedOnRequest) {
  const auto strict = [&](const std::string& name, const std::string& bytes) {
    return message_of([&] { io::read_array(folder.write(name, bytes), io::Entries::finite); });
  };
  EXPECT_THAT(strict("a.csv", "x,y\n1,2\n3,-inf\n"), HasSubstr("a.csv:3: '-inf' is not finite (row 2, column 2)"));
  EXPECT_THAT(strict("a.npy", npy<double>("<f8", "False", "(2, 1, 2)", {1, 2, NAN, 4})),
              HasSubstr("matrix 2, row 1, column 1"));
  EXPECT_THAT(strict("a.npy", npy<double>("<f8", "False", "(2,)", {1, HUGE_VAL})),
              HasSubstr("row 2 (counting from 1): inf"));
}

TEST_F(Files, EveryBitSurvivesEachFormat) {
  io::Array array{{50, 2}, Random(15).uniforms(100)};
  std::copy_n(Values{-0.0, 0x1p-1074, 1e308, HUGE_VAL, 3, 1234567}.begin(), 6, array.values.begin());
  for (const char* name : {"a.npy", "a.mtx", "a.csv"}) {
    io::write_array(folder / name, array);
    const io::Array back = io::read_array(folder / name);
    ASSERT_EQ(back.shape, array.shape) << name;
    EXPECT_EQ(back.values, array.values) << name;
    EXPECT_TRUE(std::signbit(back.values[0])) << name;
  }
}

TEST_F(Files, AnySliceOfAnyFormatHoldsItsOwnValues) {
  Random random(17);
  for (int trial = 0; trial < 40; ++trial) {
    const bool is_text = trial % 4 < 2;
    const Shape shape{1 + random.below(40), 1 + random.below(40), is_text ? 1 : 1 + random.below(40)};
    const auto axis = static_cast<std::size_t>(random.below(is_text ? 2 : 3));
    const std::int64_t first = random.below(shape[axis] + 1), last = first + random.below(shape[axis] - first + 1);
    // Each value is its own place by rows.
    Values by_rows, by_columns(shape[0] * shape[1] * shape[2]), expected;
    for (std::int64_t k = 0; k < std::ssize(by_columns); ++k) {
      const Shape at{k / shape[2] / shape[1], k / shape[2] % shape[1], k % shape[2]};
      by_columns[(at[2] * shape[1] + at[1]) * shape[0] + at[0]] = by_rows.emplace_back(k);
      if (first <= at[axis] && at[axis] < last) expected.push_back(by_rows.back());
    }
    const char* const name = !is_text ? "a.npy" : trial % 2 == 0 ? "a.csv" : "a.mtx";
    io::write_array(folder / name, {is_text ? Shape{shape[0], shape[1]} : shape, by_rows});
    if (trial % 4 == 3) folder.write(name, npy("<f8", "True", io::shape_text(shape), by_columns));
    const io::Array part = io::ArrayFile(folder / name).read({axis, first, last});
    EXPECT_EQ(part.values, expected) << "trial " << trial;
    EXPECT_EQ(part.shape[axis], last - first);
  }
}

TEST_F(Files, ASliceOfNumPyValuesIsReadWithoutTheRest) {
  Values values(4 * 5000, 0.5);
  values[2 * 5000 + 6] = NAN;
  const Path path = folder / "a.npy";
  io::write_array(path, {{4, 5000}, values});
  io::ArrayFile second(path, io::Entries::finite), third(path, io::Entries::finite), fourth(path);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 5000 * sizeof(double));
  EXPECT_EQ(second.read({0, 1, 2}).values, Values(5000, 0.5));
  EXPECT_THAT(message_of([&] { third.read({0, 2, 3}); }), HasSubstr("row 3, column 7"));
  EXPECT_THAT(message_of([&] { fourth.read({0, 3, 4}); }), HasSubstr("cannot read: it has become shorter"));
}

TEST_F(Files, PiecesOfAnySizeGiveTheSameFile) {
  Random random(18);
  for (const Shape& shape : {Shape{60}, Shape{20, 3}}) {
    const Values values = random.uniforms(60);
    for (const std::string extension : {".npy", ".mtx", ".csv"}) {
      io::write_array(folder / ("whole" + extension), {shape, values});
      io::write_array(folder / ("pieces" + extension), shape, io::Precision::float64, [&](const io::TakeValues& take) {
        for (std::span<const double> rest = values; !rest.empty();) {
          const std::int64_t count = random.below(std::min<std::int64_t>(std::ssize(rest), 9) + 1);
          take(rest.first(count));
          rest = rest.subspan(count);
        }
      });
      EXPECT_EQ(folder.read("pieces" + extension), folder.read("whole" + extension)) << extension;
    }
  }
}

TEST_F(Files, DamagedFilesAreReadOrRefusedCleanly) {
  Random random(16);
  const std::vector<std::pair<std::string, std::string>> samples{
      {"a.mtx", mtx("coordinate real symmetric", "3 3 3\n1 1 2\n2 1 -1\n3 3 1e3\n")},
      {"a.mtx", mtx("array real symmetric", "2 2\n1\n2\n3\n")},
      {"a.csv", "x;y\n\"1,5\";2\n3;4\n"},
      {"a.npy", npy<std::int16_t>("<i2", "True", "(2, 2)", {1, 2, 3, 4})}};
  const std::string alphabet = "0123456789 \n,;\"()-.e%\xFF";
  for (int trial = 0; trial < 2000; ++trial) {
    auto [name, bytes] = samples[trial % samples.size()];
    bytes[random.below(std::ssize(bytes))] = alphabet[random.below(std::ssize(alphabet))];
    if (trial % 3 == 0) bytes.erase(random.below(std::ssize(bytes)), random.below(9));
    const Path path = folder.write(name, bytes);
    EXPECT_THAT(message_of([&] { io::read_sparse(path); }), testing::AnyOf("", testing::StartsWith(path.string())))
        << bytes;
  }
}

TEST_F(Files, UnusableOutputsAreRefusedEarly) {
  EXPECT_THAT(message_of([&] { io::check_array_output(folder / "no/x.csv"); }),
              HasSubstr("cannot write: No such file"));
  EXPECT_THAT(message_of([&] { io::check_array_output(folder / "x.txt"); }), HasSubstr("extension"));
  io::check_array_output(folder / "x.csv");
  EXPECT_TRUE(std::filesystem::is_empty(folder / ""));
}

}  // namespace
}  // namespace idem::test
