package median

import "testing"

func TestTakesNegativeValues(t *testing.T) {
	if got := Median([]int{-5, -4321, -1}); got != -5 {
		t.Errorf("expected -5, got %d", got)
	}
}
