package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
)

// With this variable set to a folder, the test binary is that folder's outbox and nothing more.
const beAnOutbox = "PUNCHCARD_TEST_AS_OUTBOX"

// An outboxTask is either a code to enrol with, or an operation to add for a card.
type outboxTask struct {
	Code      string
	Card      api.CardNumber
	Operation client.Operation
}

// An outboxReceipt says that a task is done, and so must be on the disk.
type outboxReceipt struct {
	Enrolment outbox.Enrolment
	Operation client.Operation
}

// runOutbox reads tasks, does several at once, and prints a receipt for each.
// Meanwhile it delivers its queue. It runs until a task fails or its input ends.
func runOutbox(folder string) error {
	const tasksAtOnce = 4
	box, err := outbox.Open(folder, outbox.Options{})
	if err != nil {
		return err
	}
	go box.Run(context.Background())
	tasks := make(chan outboxTask)
	failed := make(chan error)
	go func() { failed <- readTasks(tasks) }()
	for range tasksAtOnce {
		go func() { failed <- doTasks(box, tasks) }()
	}
	return <-failed
}

func readTasks(tasks chan<- outboxTask) error {
	input := json.NewDecoder(os.Stdin)
	for {
		var task outboxTask
		if err := input.Decode(&task); err != nil {
			return fmt.Errorf("reading a task: %w", err)
		}
		tasks <- task
	}
}

func doTasks(box *outbox.Outbox, tasks <-chan outboxTask) error {
	// Each receipt is one short write to a pipe, so those of several goroutines do not mix.
	output := json.NewEncoder(os.Stdout)
	for {
		task := <-tasks
		if err := doTask(box, task); err != nil {
			return err
		}
		if err := output.Encode(outboxReceipt{box.Enrolment(), task.Operation}); err != nil {
			return fmt.Errorf("printing a receipt: %w", err)
		}
	}
}

func doTask(box *outbox.Outbox, task outboxTask) error {
	if task.Code != "" {
		return box.Enrol(context.Background(), task.Code)
	}
	defer box.Leave(task.Operation.Key)
	return box.Add(outbox.Entry{Operation: task.Operation, Who: api.Who{Card: task.Card}, At: box.Now()})
}
