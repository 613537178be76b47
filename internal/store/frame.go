package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A journal file is the magic line, then frames. A frame is a kind, the payload's length, a checksum of those
// two, the payload, and its checksum. The length has its own checksum so that damage to it is not taken for a
// record that was cut short.
const (
	magicPrefix = "layers journal "
	magic       = magicPrefix + "1\n"
	frameHead   = 1 + 4 + 4
	frameTail   = 4
)

// The kinds of frame. A commit is followed by one of the two marks once its fate is known.
const (
	frameHeader    = 'H'
	frameCommit    = 'C'
	frameApplied   = 'A'
	frameAbandoned = 'X'
)

func appendFrame(out []byte, kind byte, payload []byte) []byte {
	start := len(out)
	out = binary.BigEndian.AppendUint32(append(out, kind), uint32(len(payload)))
	out = binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
	return binary.BigEndian.AppendUint32(append(out, payload...), crc32.ChecksumIEEE(payload))
}

func mark(kind byte) []byte { return appendFrame(nil, kind, nil) }

// endsInMark reports whether a journal that ends in these bytes has no commit left to apply.
func endsInMark(tail []byte) bool {
	return bytes.HasSuffix(tail, mark(frameApplied)) || bytes.HasSuffix(tail, mark(frameAbandoned))
}

type frameState int

const (
	frameWhole   frameState = iota
	frameTorn               // the last write, cut short by a crash
	frameDamaged            // unreadable, with finished commits after it
)

// readFrame reads the frame that data starts with.
func readFrame(data []byte) (kind byte, payload []byte, state frameState) {
	if len(data) >= frameHead && crc32.ChecksumIEEE(data[:5]) == binary.BigEndian.Uint32(data[5:]) {
		end := frameHead + int(binary.BigEndian.Uint32(data[1:]))
		if end+frameTail > len(data) {
			return 0, nil, frameTorn
		}
		if payload = data[frameHead:end]; crc32.ChecksumIEEE(payload) == binary.BigEndian.Uint32(data[end:]) {
			return data[0], payload, frameWhole
		}
	}
	if bytes.Contains(data, mark(frameApplied)) || bytes.Contains(data, mark(frameAbandoned)) {
		return 0, nil, frameDamaged
	}
	return 0, nil, frameTorn
}
