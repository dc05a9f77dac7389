package access

import (
	"crypto/rand"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/records/catalogue"
	"example.com/punchcard/hq-server/internal/store"
)

// Any other token has the id of the operation that made it. The owner's is made by
// `punchcard init`, before there are operations.
const ownerTokenID ledger.TokenID = -1

// AddOwnerToken makes a new chain's secrets, and returns the owner's token.
func AddOwnerToken(tx *db.Tx) (api.Secret, error) {
	certificate, err := newCertificate()
	if err != nil {
		return "", err
	}
	secret := api.Secret(rand.Text())
	token := api.Token{Name: "owner", Kind: api.OwnerToken}
	return secret, tx.Run(
		db.Statement(`INSERT INTO secrets (id, sessions, certificate, address) VALUES (1, $1, $2, '{}')`, rand.Text(), certificate),
		db.Statement(saveToken, ownerTokenID, token.Name, db.JSON{Of: token}, hashOf(secret)),
	)
}

const saveToken = `INSERT INTO tokens (id, code, fields, hash) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET fields = $3, hash = $4`

// issue gives a token a new secret, which ends any that it had.
func issue(e store.Edit, token api.Token) (api.Issued, error) {
	if _, err := e.Branches.Find(token.Branch); err != nil {
		return api.Issued{}, err
	}
	id := ledger.TokenID(e.Op.ID)
	before := db.JSON{}
	if known := e.Tokens.ID(token.Name); known != 0 {
		id = known
		before = db.JSON{Of: e.Tokens.Get(known)}
	}
	secret := api.Secret(rand.Text())
	after := db.JSON{Of: token}
	if _, err := e.Change(before, after, saveToken, id, token.Name, after, hashOf(secret)); err != nil {
		return api.Issued{}, err
	}
	err := e.Tx.Run(stamp("tokens", "changed", int64(id), e.Op.Received))
	return api.Issued{Verdict: e.Op.Verdict(), Token: token, Secret: secret}, err
}

// AddToken makes an integration's token.
func AddToken(e store.Edit, request api.NewToken) (api.Issued, error) {
	if err := e.Tokens.Free(request.Name); err != nil {
		return api.Issued{}, err
	}
	return issue(e, api.Token{Name: request.Name, Kind: api.IntegrationToken, Branch: request.Branch, Scopes: request.Scopes})
}

// Rotate replaces the secret of the owner's or an integration's token, and
// brings it back if it was revoked.
func Rotate(e store.Edit, request api.NamedToken) (api.Issued, error) {
	id, err := e.Tokens.Find(request.Name)
	if err != nil {
		return api.Issued{}, err
	}
	token := e.Tokens.Get(id)
	if isDesk(token) {
		return api.Issued{}, api.NewProblem(api.UnknownToken, "%q is a desk: make it a new enrolment code instead", token.Name)
	}
	token.Revoked = false
	token.Suspended = false
	return issue(e, token)
}

// Revoke ends a token, a desk or an unused enrolment code.
func Revoke(e store.Edit, request api.NamedToken) (api.Saved, error) {
	id := e.Tokens.ID(request.Name)
	token := e.Tokens.Get(id)
	token.Revoked = true
	saved, err := catalogue.Replace(e, "tokens", &e.Tokens, request.Name, token)
	if err != nil {
		return saved, err
	}
	return saved, e.Tx.Run(stamp("tokens", "changed", int64(id), e.Op.Received))
}

// Tokens lists the owner's and the integrations' tokens.
func Tokens(r store.Reading, _ api.Nothing) (api.Page[api.Token], error) {
	return api.Page[api.Token]{Items: slices.DeleteFunc(r.Tokens.All(), isDesk)}, nil
}

func isDesk(token api.Token) bool {
	return token.Kind == api.DeskToken || token.Kind == api.EnrolmentToken
}
