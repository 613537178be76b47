package icc

import "math"

// Curve maps an encoded channel value to linear light. Both run from 0 to 1.
type Curve struct {
	// Gamma is the exponent of a pure power curve. It applies when Table is empty.
	Gamma float64
	// Table holds the outputs for evenly spaced inputs, from 0 to 1 inclusive.
	Table []float64
}

// Eval returns the curve's output at x, interpolating linearly between table
// entries. An x outside [0, 1] is clamped, and NaN counts as 0.
func (c Curve) Eval(x float64) float64 {
	x = clamp(x)
	if len(c.Table) == 0 {
		return math.Pow(x, c.Gamma)
	}
	last := len(c.Table) - 1
	pos := x * float64(last)
	i := int(pos)
	if i == last {
		return c.Table[last]
	}
	return c.Table[i] + (c.Table[i+1]-c.Table[i])*(pos-float64(i))
}

func clamp(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return min(max(x, 0), 1)
}
