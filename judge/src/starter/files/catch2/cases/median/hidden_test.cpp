#include <catch2/catch.hpp>

#include "median.h"

TEST_CASE("takes negative values") {
    REQUIRE(median({-5, -4321, -1}) == -5);
}
