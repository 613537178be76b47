package icc

import (
	"encoding/binary"
	"math"
	"testing"
)

// tolerance leaves room for fixed-point rounding and for interpolation.
const tolerance = 1e-4

// point is an input and the output that a curve should give for it.
type point struct{ x, y float64 }

// curvTag encodes a curveType tag.
func curvTag(entries ...uint16) []byte {
	tag := binary.BigEndian.AppendUint32([]byte("curv\x00\x00\x00\x00"), uint32(len(entries)))
	for _, entry := range entries {
		tag = binary.BigEndian.AppendUint16(tag, entry)
	}
	return tag
}

// paraTag encodes a parametricCurveType tag. The parameters go in the order g, a, b, c, d, e, f.
func paraTag(funcType uint16, params ...float64) []byte {
	tag := binary.BigEndian.AppendUint16([]byte("para\x00\x00\x00\x00"), funcType)
	tag = append(tag, 0, 0)
	for _, param := range params {
		tag = binary.BigEndian.AppendUint32(tag, uint32(int32(math.Round(param*65536))))
	}
	return tag
}

func mustParseCurve(t *testing.T, tag []byte) Curve {
	t.Helper()
	curve, err := ParseCurve(tag)
	if err != nil {
		t.Fatalf("ParseCurve: %v", err)
	}
	return curve
}

func checkPoints(t *testing.T, curve Curve, points []point) {
	t.Helper()
	for _, p := range points {
		if got := curve.Eval(p.x); math.IsNaN(got) || math.Abs(got-p.y) > tolerance {
			t.Errorf("Eval(%g) = %.6f, want %.6f", p.x, got, p.y)
		}
	}
}
