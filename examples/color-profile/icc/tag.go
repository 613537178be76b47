package icc

import (
	"encoding/binary"
	"fmt"
	"math"
)

// curveHeaderSize covers what both curve encodings start with: a signature,
// four reserved bytes, and four bytes that say how much data follows.
const curveHeaderSize = 12

// ParseCurve decodes the data of one 'curv' or 'para' tag.
func ParseCurve(tag []byte) (Curve, error) {
	if len(tag) < curveHeaderSize {
		return Curve{}, fmt.Errorf("%w: curve header", ErrTruncated)
	}
	body := tag[curveHeaderSize:]
	switch signature := string(tag[:4]); signature {
	case "curv":
		return parseCurv(binary.BigEndian.Uint32(tag[8:]), body)
	case "para":
		return parsePara(binary.BigEndian.Uint16(tag[8:]), body)
	default:
		return Curve{}, fmt.Errorf("%w: tag type %q is not a curve", ErrInvalid, signature)
	}
}

// parseCurv decodes a curveType body of count 16-bit entries.
func parseCurv(count uint32, body []byte) (Curve, error) {
	if uint64(len(body)) < 2*uint64(count) {
		return Curve{}, fmt.Errorf("%w: curve of %d entries", ErrTruncated, count)
	}
	switch count {
	case 0:
		// No entries stand for the identity.
		return Curve{Gamma: 1}, nil
	case 1:
		// A single entry is a constant output level.
		return Curve{Gamma: float64(binary.BigEndian.Uint16(body)) / 256}, nil
	}
	table := make([]float64, count)
	for i := range table {
		table[i] = float64(binary.BigEndian.Uint16(body[2*i:])) / math.MaxUint16
	}
	return Curve{Table: table}, nil
}
