package icc

import (
	"errors"
	"testing"
)

func TestCurvWithoutEntriesIsIdentity(t *testing.T) {
	checkPoints(t, mustParseCurve(t, curvTag()), []point{{0, 0}, {0.3, 0.3}, {1, 1}})
}

func TestCurvTable(t *testing.T) {
	curve := mustParseCurve(t, curvTag(0, 0x3333, 0xffff))
	checkPoints(t, curve, []point{{0, 0}, {0.5, 0.2}, {1, 1}})
}

func TestParaType0IsGamma(t *testing.T) {
	checkPoints(t, mustParseCurve(t, paraTag(0, 2.5)), []point{{0, 0}, {0.25, 0.03125}, {1, 1}})
}

func TestParseCurveRejectsBadTags(t *testing.T) {
	tests := []struct {
		name string
		tag  []byte
		want error
	}{
		{"short header", []byte("curv"), ErrTruncated},
		{"short table", curvTag(1, 2, 3)[:16], ErrTruncated},
		{"no gamma", paraTag(0), ErrTruncated},
		{"unknown function type", paraTag(5, 2.2), ErrInvalid},
		{"not a curve", []byte("text\x00\x00\x00\x00sRGB"), ErrInvalid},
	}
	for _, tt := range tests {
		if _, err := ParseCurve(tt.tag); !errors.Is(err, tt.want) {
			t.Errorf("%s: error = %v, want %v", tt.name, err, tt.want)
		}
	}
}
