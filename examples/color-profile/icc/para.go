package icc

import (
	"encoding/binary"
	"fmt"
)

// parsePara decodes a parametricCurveType body. ICC.1 defines function types 0 to 4.
func parsePara(funcType uint16, body []byte) (Curve, error) {
	if funcType > 4 {
		return Curve{}, fmt.Errorf("%w: function type %d", ErrInvalid, funcType)
	}
	if len(body) < 4 {
		return Curve{}, fmt.Errorf("%w: parameters of function type %d", ErrTruncated, funcType)
	}
	return Curve{Gamma: s15Fixed16(body)}, nil
}

// s15Fixed16 decodes a signed 32-bit number with 16 fraction bits.
func s15Fixed16(b []byte) float64 {
	return float64(int32(binary.BigEndian.Uint32(b))) / 65536
}
