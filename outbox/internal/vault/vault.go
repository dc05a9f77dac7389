// Package vault is a bbolt file of checksummed JSON records. bbolt alone would
// open a file cut to nothing as new, pass an altered value, and silently drop
// the last commit if its meta page were damaged.
package vault

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"go.etcd.io/bbolt"
)

// ErrDamaged means that the file is not as it was written. See [Salvage].
var ErrDamaged = errors.New("the file is damaged")

var bucket = []byte("records")

// A Vault is an open file. It is safe for concurrent use.
type Vault struct {
	path     string
	swapping sync.RWMutex // keeps readers out while [Vault.EnsureInPlace] changes files
	db       *bbolt.DB
	identity fs.FileInfo

	writing   sync.Mutex
	lastWrite int // bbolt's id of it
}

// Open checks every record, and makes the file if it is missing.
func Open(path string) (*Vault, error) {
	err := verify(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = Create(path, nil)
	}
	if err != nil {
		return nil, err
	}
	v := &Vault{path: path}
	return v, v.open()
}

func (v *Vault) open() error {
	db, err := bbolt.Open(v.path, 0o600, &bbolt.Options{Timeout: time.Second})
	if err != nil {
		return err
	}
	identity, err := os.Stat(v.path)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	v.db = db
	v.identity = identity
	v.lastWrite, err = lastWriteOf(db)
	return err
}

// Create puts a file with these records at path, whole or not at all.
func Create(path string, records map[string]json.RawMessage) error {
	return Replace(path, func(draft string) error {
		db, err := bbolt.Open(draft, 0o600, &bbolt.Options{Timeout: time.Second})
		if err != nil {
			return err
		}
		return errors.Join(write(db, records), db.Close())
	})
}

// Replace puts a file at path, whole or not at all. It gives write another name to write
// and sync, and then renames that.
func Replace(path string, write func(draft string) error) error {
	draft := path + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := write(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// syncFolder makes a new name in a folder last through a power cut.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Close waits for the writes that have begun.
func (v *Vault) Close() error {
	v.swapping.RLock()
	defer v.swapping.RUnlock()
	return v.db.Close()
}

// Write stores and deletes records in one transaction, and returns once it is on
// disk, in a file that a restart would find.
func Write[Record any](v *Vault, put map[string]Record, remove ...string) error {
	v.writing.Lock()
	defer v.writing.Unlock()
	// Check before writing as well as after. Otherwise a record could be reported as not saved,
	// and turn up later when the deleted file is put back.
	if err := v.ensureInPlace(); err != nil {
		return err
	}
	err := write(v.db, put, remove...)
	v.lastWrite, _ = lastWriteOf(v.db) // even a write that failed may have been stored
	if err != nil {
		return err
	}
	return v.ensureInPlace()
}

func write[Record any](db *bbolt.DB, put map[string]Record, remove ...string) error {
	return db.Update(func(tx *bbolt.Tx) error {
		records, err := tx.CreateBucketIfNotExists(bucket)
		if err != nil {
			return err
		}
		count := records.Sequence() // it holds the number of records, so that a lost page is noticed
		for key, record := range put {
			text, err := json.Marshal(record)
			if err != nil {
				return err
			}
			if records.Get([]byte(key)) == nil {
				count++
			}
			value := frame(framed{key: key, commit: uint64(tx.ID()), text: text})
			if err := records.Put([]byte(key), value); err != nil {
				return err
			}
		}
		for _, key := range remove {
			if records.Get([]byte(key)) != nil {
				count--
			}
			if err := records.Delete([]byte(key)); err != nil {
				return err
			}
		}
		return records.SetSequence(count)
	})
}

// Read finds one record.
func Read[Record any](v *Vault, key string) (record Record, found bool, err error) {
	v.swapping.RLock()
	defer v.swapping.RUnlock()
	err = v.db.View(func(tx *bbolt.Tx) error {
		value := tx.Bucket(bucket).Get([]byte(key))
		found = value != nil
		if !found {
			return nil
		}
		return decode(value, &record)
	})
	return record, found, err
}

// Each visits the records whose keys have a prefix, in the order of their keys.
func Each[Record any](v *Vault, prefix string, visit func(key string, record Record)) error {
	v.swapping.RLock()
	defer v.swapping.RUnlock()
	return v.db.View(func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(bucket).Cursor()
		start := []byte(prefix)
		for key, value := cursor.Seek(start); bytes.HasPrefix(key, start); key, value = cursor.Next() {
			var record Record
			if err := decode(value, &record); err != nil {
				return err
			}
			visit(string(key), record)
		}
		return nil
	})
}
