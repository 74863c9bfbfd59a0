package median

// Median returns the middle one of an odd number of values.
func Median(values []int) int {
	return values[len(values)/2]
}
