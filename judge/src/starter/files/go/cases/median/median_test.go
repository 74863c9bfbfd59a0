package median

import "testing"

func TestTakesTheOnlyValue(t *testing.T) {
	if got := Median([]int{7}); got != 7 {
		t.Errorf("expected 7, got %d", got)
	}
}

func TestSortsTheValues(t *testing.T) {
	if got := Median([]int{10, 2, 9}); got != 9 {
		t.Errorf("expected 9, got %d", got)
	}
}
