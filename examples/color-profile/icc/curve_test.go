package icc

import (
	"math"
	"testing"
)

func TestEvalGamma(t *testing.T) {
	checkPoints(t, Curve{Gamma: 2}, []point{{0, 0}, {0.5, 0.25}, {1, 1}})
}

func TestEvalInterpolatesTable(t *testing.T) {
	curve := Curve{Table: []float64{0, 0.2, 1}}
	checkPoints(t, curve, []point{{0, 0}, {0.25, 0.1}, {0.5, 0.2}, {0.75, 0.6}, {1, 1}})
}

func TestEvalClampsInput(t *testing.T) {
	curve := Curve{Table: []float64{0.1, 0.9}}
	checkPoints(t, curve, []point{{-1, 0.1}, {2, 0.9}, {math.NaN(), 0.1}})
}
