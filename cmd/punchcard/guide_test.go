package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	hq "example.com/punchcard/hq-server"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestTheIntegratorsGuideRunsAsWritten(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	office := newMachine(t)
	for _, command := range manual(t)[:2] {
		office.run(command...)
	}
	ledger, err := hq.Open(t.Context(), filepath.Join(office.dir, "punchcard.db"), hq.Options{})
	Check(t, err)
	defer ledger.Close()
	server := httptest.NewServer(Documented(t, ledger))
	defer server.Close()

	page, err := os.ReadFile("../../docs/integrating.md")
	Check(t, err)
	steps := regexp.MustCompile("(?s)```sh\n(.*?)```\n```json\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	Equal(t, len(steps), strings.Count(string(page), "```sh"))
	const between = "\n--\n"
	var script strings.Builder
	script.WriteString(`punchcard() { "$PROGRAM" "$@"; }` + "\n")
	for _, step := range steps {
		fmt.Fprintf(&script, "%sprintf %%b %q\n", step[1], between)
	}
	program := office.command()
	onLoopback := strings.ReplaceAll(script.String(), "sms.example.com", "127.0.0.1")
	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", onLoopback)
	shell.Dir = office.dir
	shell.Env = append(program.Env, "PROGRAM="+program.Path, "HQ="+server.URL, "no_proxy=*")
	shell.Stderr = t.Output()
	output, err := shell.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	answers := strings.Split(string(output), between)
	Equal(t, len(answers), len(steps)+1)
	for i, step := range steps {
		shown := jsonValues(t, step[2])
		Equal(t, onlyFieldsOf(shown, jsonValues(t, answers[i])), any(shown))
	}
}

func jsonValues(t *testing.T, text string) (values []any) {
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		Check(t, decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}

// onlyFieldsOf drops from an answer the fields that the guide does not show.
func onlyFieldsOf(shown, answer any) any {
	switch answer := answer.(type) {
	case map[string]any:
		fields, _ := shown.(map[string]any)
		for name, value := range answer {
			answer[name] = onlyFieldsOf(fields[name], value)
			if fields[name] == nil {
				delete(answer, name)
			}
		}
	case []any:
		items, _ := shown.([]any)
		for i := range min(len(items), len(answer)) {
			answer[i] = onlyFieldsOf(items[i], answer[i])
		}
	}
	return answer
}
