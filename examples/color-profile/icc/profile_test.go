package icc

import (
	"encoding/binary"
	"errors"
	"testing"
)

// profileWith encodes a profile that has one tag.
func profileWith(name string, tag []byte) []byte {
	data := make([]byte, 128)
	copy(data[36:], "acsp")
	data = binary.BigEndian.AppendUint32(data, 1)
	data = append(data, name...)
	data = binary.BigEndian.AppendUint32(data, 144)
	data = binary.BigEndian.AppendUint32(data, uint32(len(tag)))
	return append(data, tag...)
}

func TestProfileCurve(t *testing.T) {
	profile, err := Parse(profileWith("rTRC", paraTag(0, 2)))
	if err != nil {
		t.Fatalf("Parse: %v", err)
	}
	curve, err := profile.Curve("rTRC")
	if err != nil {
		t.Fatalf("Curve: %v", err)
	}
	checkPoints(t, curve, []point{{0.5, 0.25}})
	if _, err := profile.Curve("gTRC"); !errors.Is(err, ErrNoTag) {
		t.Errorf("missing tag: error = %v, want %v", err, ErrNoTag)
	}
}

func TestParseRejectsBadProfiles(t *testing.T) {
	data := profileWith("rTRC", curvTag())
	for size := range len(data) {
		if _, err := Parse(data[:size]); !errors.Is(err, ErrTruncated) {
			t.Errorf("first %d bytes: error = %v, want %v", size, err, ErrTruncated)
		}
	}
	if _, err := Parse(make([]byte, len(data))); !errors.Is(err, ErrInvalid) {
		t.Errorf("no signature: error = %v, want %v", err, ErrInvalid)
	}
}
