#include "apps/app_test.hpp"
#include "spectrum/patterns.hpp"

#include <png.h>

#include <cstring>

namespace idem::test {
namespace {

using testing::HasSubstr;

struct SpectrumApp : AppTest {
  SpectrumApp() : AppTest("idem-spectrum") {}

  /// Mirrored, without the repeat, and with the stored zero.
  const DirectSum exact{{17, 17, {0, 2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 5}, {0, 3, 16, 0, 2}, {}}};

  void SetUp() override {
    folder.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n17 17 4\n1 1 0\n4 1 2\n17 3 -1\n4 1 -2\n");
  }

  template <class Scalar>
  Numbers read_spectrum(const std::string& type) const {
    const std::string file = folder.read("y.npy");
    EXPECT_THAT(file, HasSubstr("'descr': '" + type + "', 'fortran_order': True, 'shape': (17, 9)"));
    const std::size_t start = file.find('\n') + 1;
    std::vector<std::complex<Scalar>> values((file.size() - start) / (2 * sizeof(Scalar)));
    std::memcpy(values.data(), file.data() + start, values.size() * 2 * sizeof(Scalar));
    return {values.begin(), values.end()};
  }
};

TEST_F(SpectrumApp, WritesTheHalfSpectrumInEitherPrecision) {
  ASSERT_EQ(run("--matrix=a.mtx --spectrum=y.npy --json"), 0) << err;
  EXPECT_LE(exact.error_of(read_spectrum<double>("<c16")), 1e-14);
  EXPECT_NEAR(json()["energy"], 17 * 17 * 5, 1e-10);
  ASSERT_EQ(json()["peaks"].size(), 8);
  const auto peak = json()["peaks"][0];
  EXPECT_NEAR(peak["magnitude"], std::abs(exact(peak["u"], peak["v"])), 1e-12);
  ASSERT_EQ(run("--matrix=a.mtx --spectrum=y.npy --precision=float --workspace-bytes=2000"), 0) << err;
  EXPECT_LE(exact.error_of(read_spectrum<float>("<c8")), 2e-6);
  EXPECT_THAT(out, HasSubstr("magnitude"));
}

TEST_F(SpectrumApp, WritesTextFormats) {
  folder.write("a.csv", "0,7,0,0\n0,0,0,0\n");
  ASSERT_EQ(run("--matrix=a.csv --spectrum=y.csv"), 0) << err;
  EXPECT_THAT(folder.read("y.csv"), testing::MatchesRegex("(1.0j,-?0-1j,-1.0j\n){2}"));
  ASSERT_EQ(run("--matrix=a.csv --spectrum=y.mtx"), 0) << err;
  EXPECT_THAT(folder.read("y.mtx"),
              testing::MatchesRegex(".*complex general\n2 3\n(1 -?0\n){2}(-?0 -1\n){2}(-1 -?0\n){2}"));
}

TEST_F(SpectrumApp, IgnoresValuesOfAnyKind) {
  ASSERT_EQ(run("--matrix=a.mtx --json"), 0) << err;
  const std::string fingerprint = json()["fingerprint"];
  folder.write("b.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n17 17 3\n1 1 nan 0\n1 4 2 1\n17 3 0 0\n");
  ASSERT_EQ(run("--matrix=b.mtx --json"), 0) << err;
  EXPECT_EQ(json()["fingerprint"], fingerprint);
}

TEST_F(SpectrumApp, DrawsZeroFrequencyInTheMiddle) {
  folder.write("a.csv", "1,1,1,1,1\n1,1,1,1,1\n1,1,1,1,1\n");
  ASSERT_EQ(run("--matrix=a.csv --picture=y.png"), 0) << err;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, (folder / "y.png").c_str()), 0);
  std::vector<png_byte> pixels(PNG_IMAGE_SIZE(image));
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  EXPECT_THAT(pixels, testing::ElementsAre(0, 0, 0, 0, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0));
}

TEST_F(SpectrumApp, RefusesBadInputAndKeepsOldFiles) {
  folder.write("y.npy", "old");
  const std::string banner = "%%MatrixMarket matrix coordinate pattern general\n";
  folder.write("none.mtx", banner + "0 3 0\n");
  folder.write("vast.mtx", banner + "2000000000 2000000000 0\n");
  folder.write("wide.mtx", banner + "100000 1000000000 0\n");
  for (const auto& [arguments, cause] : {std::pair{"", "--matrix"},
                                         {"--matrix=none.mtx", "none.mtx: a matrix of 0 by 3"},
                                         {"--matrix=vast.mtx", "GB of memory"},
                                         {"--matrix=wide.mtx", "the disk has"},
                                         {"--matrix=a.mtx --picture=y.jpg", "must be .png"},
                                         {"--matrix=a.mtx --precision=half", "float"},
                                         {"--matrix=a.mtx --workspace-bytes=9", "need at least"}}) {
    EXPECT_EQ(run(std::string(arguments) + " --spectrum=y.npy"), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(cause));
  }
  EXPECT_EQ(folder.read("y.npy"), "old");
}

}  // namespace
}  // namespace idem::test
