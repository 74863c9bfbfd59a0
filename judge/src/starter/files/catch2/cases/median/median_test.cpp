#include <catch2/catch.hpp>

#include "median.h"

TEST_CASE("takes the only value") {
    REQUIRE(median({7}) == 7);
}

TEST_CASE("sorts the values") {
    REQUIRE(median({10, 2, 9}) == 9);
}
