package vault

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
)

// A framed record can be found and trusted without bbolt's pages, which is how [Salvage]
// reads a damaged file. Its parts, with their sizes in bytes, are: the marker, a
// checksum of the rest (4), the length of the rest (4), the commit (8), the key, NUL, JSON.
type framed struct {
	key    string
	commit uint64 // bbolt's id of the transaction that wrote it
	text   []byte
}

const marker = "\xffPCv1\x00" // cannot occur in JSON

func frame(record framed) []byte {
	rest := binary.BigEndian.AppendUint64(nil, record.commit)
	rest = append(rest, record.key...)
	rest = append(rest, 0)
	rest = append(rest, record.text...)

	data := []byte(marker)
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(rest))
	data = binary.BigEndian.AppendUint32(data, uint32(len(rest)))
	return append(data, rest...)
}

// unframe reads the record that data starts with.
func unframe(data []byte) (record framed, whole bool) {
	data, marked := bytes.CutPrefix(data, []byte(marker))
	if !marked || len(data) < 16 {
		return record, false
	}
	sum := binary.BigEndian.Uint32(data)
	length := uint64(binary.BigEndian.Uint32(data[4:]))
	rest := data[8:]
	if length < 8 || length > uint64(len(rest)) || crc32.ChecksumIEEE(rest[:length]) != sum {
		return record, false
	}
	key, text, _ := bytes.Cut(rest[8:length], []byte{0})
	return framed{key: string(key), commit: binary.BigEndian.Uint64(rest), text: text}, true
}

func decode[Record any](value []byte, into *Record) error {
	record, whole := unframe(value)
	if !whole {
		return fmt.Errorf("%w: a record fails its checksum", ErrDamaged)
	}
	return json.Unmarshal(record.text, into)
}

// Salvage finds the newest whole copy of each record anywhere in a file's
// bytes. bbolt leaves earlier copies in its free pages, so some may be old.
func Salvage(data []byte) map[string]json.RawMessage {
	records := map[string]json.RawMessage{}
	commits := map[string]uint64{}
	for {
		at := bytes.Index(data, []byte(marker))
		if at < 0 {
			return records
		}
		record, whole := unframe(data[at:])
		if whole && record.commit >= commits[record.key] {
			records[record.key] = record.text
			commits[record.key] = record.commit
		}
		data = data[at+1:]
	}
}
