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

// EnsureInPlace checks that the open file is the one that a restart would find. Outside Windows
// an open file can be deleted, and writing to it goes on succeeding. It is then put back.
func (v *Vault) EnsureInPlace() error {
	v.writing.Lock()
	defer v.writing.Unlock()
	return v.ensureInPlace()
}

func (v *Vault) ensureInPlace() error {
	if runtime.GOOS == "windows" {
		return nil
	}
	err := v.checkInPlace()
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

func (v *Vault) checkInPlace() error {
	found, err := os.Stat(v.path)
	if err != nil {
		return err
	}
	replaced := fmt.Errorf("%s: %w", v.path, ErrReplaced)
	// Reading the mapped pages of a file that was emptied would crash the program.
	if !os.SameFile(found, v.identity) || found.Size() < v.identity.Size() {
		return replaced
	}
	// If an older copy is written over the file, os.SameFile still holds, but its last write differs.
	last, err := lastWriteOf(v.db)
	if err != nil {
		return err
	}
	if last != v.lastWrite {
		return replaced
	}
	return nil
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
