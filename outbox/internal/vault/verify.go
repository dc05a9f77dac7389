package vault

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"
)

// verify reads a whole file before it is trusted, and returns [ErrDamaged] if anything is amiss.
func verify(path string) (err error) {
	if err := verifyMetaPages(path); err != nil {
		return err
	}
	// bbolt maps the file, so a damaged pointer is a memory fault. Make that a panic, and recover from it.
	panickedOnFault := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(panickedOnFault)
	defer func() {
		panicked := recover()
		if panicked != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, panicked)
		}
	}()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: time.Second})
	if errors.Is(err, bbolterrors.ErrTimeout) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	defer db.Close()
	if err := db.View(verifyRecords); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

func verifyRecords(tx *bbolt.Tx) error {
	records := tx.Bucket(bucket)
	top := tx.Cursor()
	first, _ := top.First()
	second, _ := top.Next()
	if records == nil || !bytes.Equal(first, bucket) || second != nil { // there must be one bucket, and only one
		return errors.New("its records are gone")
	}
	count := uint64(0)
	err := records.ForEach(func(key, value []byte) error {
		record, whole := unframe(records.Get(key)) // looking it up reads the branch pages' keys, which a walk does not
		intact := whole && record.key == string(key) && bytes.Equal(frame(record), value)
		oneTooMany := count == records.Sequence() // the sequence is how many records were written
		if !intact || oneTooMany {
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

// metaPages is how many pages at the start of a bbolt file describe the rest.
const metaPages = 2

// pageTypes are what the other pages can be.
var pageTypes = []string{"free", "leaf", "branch", "freelist"}

// verifyPages comes last, because Check runs in a goroutine of its own, where
// following a damaged pointer would end the program.
func verifyPages(tx *bbolt.Tx) (err error) {
	// Look at each page's length first: Check would believe one that claims to run on for gigabytes.
	pages := int(tx.Size()) / tx.DB().Info().PageSize
	for id := metaPages; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		if page.Type != "free" {
			id += page.OverflowCount
		}
		if id >= pages || !slices.Contains(pageTypes, page.Type) {
			return errors.New("a page is not as it was written")
		}
	}
	for fault := range tx.Check(bbolt.WithKVStringer(blankStringer{})) {
		err = fault
	}
	return err
}

// blankStringer keeps Check from printing a key whose length is damaged.
type blankStringer struct{}

func (blankStringer) KeyToString([]byte) string   { return "" }
func (blankStringer) ValueToString([]byte) string { return "" }

// verifyMetaPages checks both of bbolt's meta pages, and that the file is as long as they
// say. bbolt itself is content with one good page, and would silently drop the last commit.
// After a 16-byte page header, each has its page size at 8, its page count at 40 and its checksum at 56.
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
	for page := range uint64(metaPages) {
		meta := make([]byte, 64)
		if _, err := file.ReadAt(meta, int64(page*pageSize+16)); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		sum := fnv.New64a()
		sum.Write(meta[:56])
		pageSize = uint64(binary.NativeEndian.Uint32(meta[8:]))
		pageCount := binary.NativeEndian.Uint64(meta[40:])
		checksum := binary.NativeEndian.Uint64(meta[56:])
		if sum.Sum64() != checksum || pageCount*pageSize > uint64(size) {
			return fmt.Errorf("%w: it was cut short, or its first pages were altered", ErrDamaged)
		}
	}
	return nil
}
