package journal

// An Outcome is what [Journal.Submit] would have returned.
type Outcome struct {
	Answer
	Fault error
}

// RunTogether runs commands as one batch, as if they had all been queued at once.
// Nothing else may be submitted meanwhile.
func (j *Journal) RunTogether(commands ...Command) []Outcome {
	requests := make([]*request, len(commands))
	for i, command := range commands {
		requests[i] = &request{Command: command, done: make(chan struct{})}
	}
	j.commitOrSplit(requests)
	outcomes := make([]Outcome, len(requests))
	for i, r := range requests {
		outcomes[i] = Outcome{r.answer, r.fault}
	}
	return outcomes
}
