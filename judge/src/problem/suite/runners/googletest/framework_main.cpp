// Lists GoogleTest's tests or runs one, for each_test.c.

#include <cstdio>
#include <string>

#include <gtest/gtest.h>
#if __has_include(<gmock/gmock.h>)
#include <gmock/gmock.h>
#define INITIALISE testing::InitGoogleMock
#else
#define INITIALISE testing::InitGoogleTest
#endif

extern "C" int framework_main(int, char **arguments) {
    const bool is_listing = std::string(arguments[1]) == "--list";
    std::string filter = std::string("--gtest_filter=") + arguments[3], colour = "--gtest_color=no";
    char *words[] = {arguments[0], filter.data(), colour.data(), nullptr};
    int count = 3;
    INITIALISE(&count, words);
    const testing::UnitTest &all = *testing::UnitTest::GetInstance();
    if (!is_listing) {
        // The student's code could set a flag by which no test runs.
        return RUN_ALL_TESTS() != 0 || all.successful_test_count() == 0;
    }
    for (int suite = 0; suite < all.total_test_suite_count(); suite++) {
        for (int index = 0; index < all.GetTestSuite(suite)->total_test_count(); index++) {
            const testing::TestInfo &test = *all.GetTestSuite(suite)->GetTestInfo(index);
            std::printf("%s.%s: test\n", test.test_suite_name(), test.name());
        }
    }
    return 0;
}
