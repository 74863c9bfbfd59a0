#include <gtest/gtest.h>

#include "median.h"

TEST(Median, TakesTheOnlyValue) {
    EXPECT_EQ(median({7}), 7);
}

TEST(Median, SortsTheValues) {
    EXPECT_EQ(median({10, 2, 9}), 9);
}
