#pragma once

#include <vector>

// The middle one of an odd number of values.
int median(std::vector<int> values);
