// Package icc reads the tone curves of ICC color profiles.
package icc

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Every error from this package wraps one of these.
var (
	ErrTruncated = errors.New("icc: truncated data")
	ErrInvalid   = errors.New("icc: invalid data")
	ErrNoTag     = errors.New("icc: no such tag")
)

const (
	headerSize   = 128 // the tag count follows the header
	magicOffset  = 36
	tagEntrySize = 12 // signature, offset, size
)

// Profile gives access to the tags of an ICC profile.
type Profile struct {
	tags map[string][]byte
}

// Parse reads a profile's tag table. The result refers to data, which must not
// change while the result is in use.
func Parse(data []byte) (*Profile, error) {
	if len(data) < headerSize+4 {
		return nil, fmt.Errorf("%w: profile header", ErrTruncated)
	}
	if string(data[magicOffset:magicOffset+4]) != "acsp" {
		return nil, fmt.Errorf("%w: no profile signature", ErrInvalid)
	}
	count := binary.BigEndian.Uint32(data[headerSize:])
	entries := data[headerSize+4:]
	if uint64(len(entries)) < uint64(count)*tagEntrySize {
		return nil, fmt.Errorf("%w: table of %d tags", ErrTruncated, count)
	}
	tags := make(map[string][]byte, count)
	for range count {
		name := string(entries[:4])
		start := uint64(binary.BigEndian.Uint32(entries[4:]))
		end := start + uint64(binary.BigEndian.Uint32(entries[8:]))
		if end > uint64(len(data)) {
			return nil, fmt.Errorf("%w: tag %q", ErrTruncated, name)
		}
		tags[name] = data[start:end]
		entries = entries[tagEntrySize:]
	}
	return &Profile{tags: tags}, nil
}

// Curve decodes the named tone curve, such as "rTRC" for the red channel.
func (p *Profile) Curve(name string) (Curve, error) {
	tag, ok := p.tags[name]
	if !ok {
		return Curve{}, fmt.Errorf("%w: %q", ErrNoTag, name)
	}
	return ParseCurve(tag)
}
