// Package client makes typed calls to Punchcard's HQ, one attempt each.
//
// The routes are values in package api, and carry their own request and result
// types. [Ask] makes a call that changes nothing, and [Do] makes an operation:
//
//	hq := client.New(api.Credentials{Address: api.Address{URL: url}, Token: token})
//	card, err := client.Ask(ctx, hq, api.GetCard, api.CardQuery{Number: "8800001"})
//
// # Charging once
//
// No error proves that an operation was not charged: the answer may be all that
// was lost. So a program that moves value does not use [Do]. It makes an
// [Operation] with [Prepare], stores it, and calls [Client.Send] until there is
// a [Verdict]. HQ gives one key the same verdict however often it is sent.
//
// Give each redemption its Order, so that HQ knows it when it also comes from a
// desk, and its At, so that a late retry falls on the right day. Never set Again
// unless a person has seen the earlier redemptions.
//
// # Errors
//
// What HQ itself says is an [*api.Problem], with a stable Code that
// [api.Meanings] explains. Send again after status 408, 429 or 5xx, and after
// any other kind of error, [ErrNotHQ] included. Sending again cannot cure a 400,
// 413 or 422; after a 401 or 403, keep the operation until the token is mended.
package client
