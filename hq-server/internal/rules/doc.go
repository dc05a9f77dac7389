// Package rules holds the shop's policy, one package for each subject. A rule is a
// pure function of a ledger.Draft and a request: it reads no database and no clock.
// Only checkout, opening and reviews call other rules.
package rules
