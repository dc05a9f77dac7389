package importer

import (
	"encoding/json"

	"example.com/punchcard/hq-server/api"
)

const (
	// batchBytes is well below HQ's limit, because a swipe at a desk has to wait while HQ writes a batch.
	batchBytes = 100 << 10
	// maxMemberBytes is the size of the largest member who fits in a request of their own.
	maxMemberBytes = api.MaxBody - 1<<10
)

// A batch gathers members, and sends as many at a time as suit one request.
type batch[Member any] struct {
	send    func([]Member) error
	members []Member
	bytes   int
}

func (b *batch[Member]) add(member Member, bytes int) error {
	if len(b.members) == api.MaxOpenings || b.bytes+bytes > batchBytes {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.members = append(b.members, member)
	b.bytes += bytes
	return nil
}

func (b *batch[Member]) flush() error {
	members := b.members
	b.members = nil
	b.bytes = 0
	if len(members) == 0 {
		return nil
	}
	return b.send(members)
}

func encode(member api.Opening) []byte {
	encoded, _ := json.Marshal(member) // the api types always marshal
	return encoded
}

func (p *Plan) request(members []api.Opening) api.Import {
	return api.Import{Members: members, Replace: p.options.Replace, Reverse: p.options.Reverse}
}
