package median

import "sort"

// Median returns the middle one of an odd number of values.
func Median(values []int) int {
	sort.Ints(values)
	return values[len(values)/2]
}
