package main

import (
	"fmt"
	"os"

	hq "example.com/punchcard/hq-server"
)

type referenceCommand struct {
	File string `arg:"" optional:"" type:"path" default:"punchcard-api.html" help:"The default is ${default}."`
}

func (c referenceCommand) Run() error {
	page, err := hq.Reference()
	if err != nil {
		return err
	}
	// It never overwrites, because a slip of the hand could give it the database's name.
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if _, err := file.Write(page); err != nil {
		_ = file.Close() // the write's error says more
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	_, err = fmt.Println("Open", c.File, "in a browser.")
	return err
}

type openAPICommand struct{}

func (openAPICommand) Run() error {
	document, err := hq.OpenAPI()
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\n", document)
	return err
}
