package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"go.etcd.io/bbolt"
)

// ErrReplaced means that the path no longer leads to what was last written.
var ErrReplaced = errors.New("another file has been put in its place")

// Keep sees that the open file is the one that a restart would find. Outside Windows
// an open file can be deleted, and writing to it goes on succeeding. It is then put back.
func (v *Vault) Keep() error {
	v.writing.Lock()
	defer v.writing.Unlock()
	return v.keep()
}

func (v *Vault) keep() error {
	if runtime.GOOS == "windows" {
		return nil
	}
	err := v.check()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	v.swapping.Lock()
	defer v.swapping.Unlock()
	if err := v.putBack(); err != nil {
		return fmt.Errorf("%s was deleted, and could not be put back: %w", v.path, err)
	}
	return nil
}

func (v *Vault) check() error {
	found, err := os.Stat(v.path)
	if err != nil {
		return err
	}
	replaced := fmt.Errorf("%s: %w", v.path, ErrReplaced)
	// Reading the mapped pages of a file that was emptied would crash the program.
	if !os.SameFile(found, v.identity) || found.Size() < v.identity.Size() {
		return replaced
	}
	// An older copy that is written over the file is the same file to the system.
	last, err := lastWriteOf(v.db)
	if err == nil && last != v.lastWrite {
		return replaced
	}
	return err
}

func lastWriteOf(db *bbolt.DB) (id int, err error) {
	err = db.View(func(tx *bbolt.Tx) error {
		id = tx.ID()
		return nil
	})
	return id, err
}

func (v *Vault) putBack() error {
	if err := os.MkdirAll(filepath.Dir(v.path), 0o700); err != nil {
		return err
	}
	if err := v.copyTo(v.path); err != nil {
		return err
	}
	deleted := v.db
	if err := v.open(); err != nil {
		return err
	}
	return deleted.Close()
}

// CopyTo puts a copy of the file at a path, whole or not at all.
func (v *Vault) CopyTo(path string) error {
	v.swapping.RLock()
	defer v.swapping.RUnlock()
	return v.copyTo(path)
}

func (v *Vault) copyTo(path string) error {
	return Replace(path, func(draft string) error {
		file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		err = v.db.View(func(tx *bbolt.Tx) error {
			_, err := tx.WriteTo(file)
			return err
		})
		return errors.Join(err, file.Sync(), file.Close())
	})
}
