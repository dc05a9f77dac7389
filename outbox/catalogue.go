package outbox

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

// The catalogue is kept in the outbox, and not with the copy of the members, because
// a desk cannot record a swipe without it and that copy may be thrown away.
const catalogueKey = "catalogue"

// Catalogue is the last one seen. Its edition is empty if there has been none.
func (o *Outbox) Catalogue() *api.Catalogue {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.catalogue
}

// KeepCatalogue replaces the catalogue. If the disk is full, memory still has it.
func (o *Outbox) KeepCatalogue(catalogue api.Catalogue) error {
	o.mu.Lock()
	o.catalogue = &catalogue
	o.mu.Unlock()
	o.changed.Ring()
	return vault.Write(o.file, map[string]api.Catalogue{catalogueKey: catalogue})
}

func (o *Outbox) loadCatalogue() {
	catalogue, _, _ := vault.Read[api.Catalogue](o.file, catalogueKey) // what does not parse is copied again
	o.catalogue = &catalogue
}
