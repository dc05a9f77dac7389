package vault

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"
)

// A sealed record can be found and trusted without bbolt's pages. It is stored
// as: marker, checksum (4), length of the rest (4), commit (8), key, NUL, JSON.
type sealed struct {
	key    string
	commit uint64
	text   []byte
}

const marker = "\xffPCv1\x00" // cannot occur in JSON

func seal(record sealed) []byte {
	rest := append(append(append(binary.BigEndian.AppendUint64(nil, record.commit), record.key...), 0), record.text...)
	head := binary.BigEndian.AppendUint32([]byte(marker), crc32.ChecksumIEEE(rest))
	return append(binary.BigEndian.AppendUint32(head, uint32(len(rest))), rest...)
}

// unseal reads the record that data starts with.
func unseal(data []byte) (record sealed, whole bool) {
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
	return sealed{string(key), binary.BigEndian.Uint64(rest), text}, true
}

// Salvage finds the newest whole copy of each record anywhere in a file's
// bytes. bbolt leaves earlier copies in its free pages, so some may be old.
func Salvage(data []byte) map[string]json.RawMessage {
	records := map[string]json.RawMessage{}
	commits := map[string]uint64{}
	for at := bytes.Index(data, []byte(marker)); at >= 0; at = bytes.Index(data, []byte(marker)) {
		if record, whole := unseal(data[at:]); whole && record.commit >= commits[record.key] {
			records[record.key] = record.text
			commits[record.key] = record.commit
		}
		data = data[at+1:]
	}
	return records
}

func verify(path string) (err error) {
	if err := verifyMetaPages(path); err != nil {
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, panicked)
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: time.Second})
	if errors.Is(err, bbolterrors.ErrTimeout) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err == nil {
		defer db.Close()
		err = db.View(verifyRecords)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

func verifyRecords(tx *bbolt.Tx) error {
	records := tx.Bucket(bucket)
	top := tx.Cursor()
	first, _ := top.First()
	if second, _ := top.Next(); records == nil || !bytes.Equal(first, bucket) || second != nil {
		return errors.New("its records are gone")
	}
	count := uint64(0)
	err := records.ForEach(func(key, value []byte) error {
		record, whole := unseal(records.Get(key)) // looking it up reads the branch pages' keys, which a walk does not
		if !whole || record.key != string(key) || !bytes.Equal(seal(record), value) || count == records.Sequence() {
			return errors.New("a record is not as it was written")
		}
		count++
		return nil
	})
	if err != nil {
		return err
	}
	if count != records.Sequence() {
		return errors.New("some records are gone")
	}
	return verifyPages(tx)
}

// verifyPages comes last, because Check runs in a goroutine of its own, where
// following a damaged pointer would end the program.
func verifyPages(tx *bbolt.Tx) (err error) {
	// Check would believe a page that claims to run on for gigabytes.
	for id, pages := 2, int(tx.Size())/tx.DB().Info().PageSize; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		if page.Type != "free" {
			id += page.OverflowCount
		}
		if id >= pages || (page.Type != "free" && page.Type != "leaf" && page.Type != "branch" && page.Type != "freelist") {
			return errors.New("a page is not as it was written")
		}
	}
	for fault := range tx.Check(bbolt.WithKVStringer(unread{})) {
		err = fault
	}
	return err
}

// unread keeps Check from printing a key whose length is damaged.
type unread struct{}

func (unread) KeyToString([]byte) string   { return "" }
func (unread) ValueToString([]byte) string { return "" }

// verifyMetaPages checks both of bbolt's meta pages, where it would settle for
// one, and that the file is as long as they say. After a 16-byte page header
// each has its page size at 8, its page count at 40 and its checksum at 56.
func verifyMetaPages(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var pageSize uint64
	for page := range uint64(2) {
		meta := make([]byte, 64)
		if _, err := file.ReadAt(meta, int64(page*pageSize+16)); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		sum := fnv.New64a()
		sum.Write(meta[:56])
		pageSize = uint64(binary.NativeEndian.Uint32(meta[8:]))
		if sum.Sum64() != binary.NativeEndian.Uint64(meta[56:]) || binary.NativeEndian.Uint64(meta[40:])*pageSize > uint64(size) {
			return fmt.Errorf("%w: it was cut short, or its first pages were altered", ErrDamaged)
		}
	}
	return nil
}
