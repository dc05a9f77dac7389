package flow

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"example.com/punchcard/tui/kit"
)

// SaveFile writes a file in the desk's folder, off the UI loop, and says where it is.
// After a failure there is no half of one.
func SaveFile(d *kit.Desk, name string, write func(*os.File) error) {
	path := filepath.Join(d.Dir, name)
	kit.Background(d, func(context.Context) (struct{}, error) { return struct{}{}, writeWhole(path, write) }, func(_ struct{}, err error) {
		_, disk := errors.AsType[*os.PathError](err)
		_, inUse := errors.AsType[*os.LinkError](err)
		switch {
		case disk || inUse:
			d.Notice = d.T("error.file")
		case err != nil:
			d.Notice = d.Explain(err)
		default:
			d.Notice = d.T("receipt.saved", "Path", path)
		}
	})
}

func writeWhole(path string, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
