package main

import (
	"encoding/json"
	"fmt"
	"os"
)

type output struct {
	JSON bool `name:"json" help:"Print JSON."`
}

// say prints a result as JSON, or a sentence about it.
func (o output) say(result any, format string, args ...any) error {
	if o.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Printf(format+"\n", args...)
	return err
}
