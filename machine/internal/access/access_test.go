package access

import "testing"

func TestWidenBits(t *testing.T) {
	for size, want := range map[int]uint64{1: 0x85, 2: 0xC033, 4: 0xF0000F0F, 8: 0xFF00000000FF00FF} {
		if got := widenBits(0x85, size); got != want {
			t.Errorf("size %d: got %#x, want %#x", size, got, want)
		}
	}
}
