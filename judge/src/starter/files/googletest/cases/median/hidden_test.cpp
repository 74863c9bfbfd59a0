#include <gtest/gtest.h>

#include "median.h"

TEST(Median, TakesNegativeValues) {
    EXPECT_EQ(median({-5, -4321, -1}), -5);
}
