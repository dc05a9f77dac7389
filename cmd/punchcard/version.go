package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"example.com/punchcard/hq-server/api"
)

// release is set by the packaging script. Other builds have the version that Go derives from git.
var release string

func version() api.Name {
	build, _ := debug.ReadBuildInfo() // every binary built with modules has it
	return api.Name(cmp.Or(release, build.Main.Version))
}

type versionCommand struct{ output }

func (c versionCommand) Run() error {
	built := map[string]string{"version": string(version()), "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH}
	return c.say(built, "punchcard %s (%s, %s)", built["version"], built["go"], built["platform"])
}
