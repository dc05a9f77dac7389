package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mustReach is what a run has to have come to. One that never met a guard proves nothing about it.
var mustReach = []string{
	"swipe: accepted", "swipe: duplicate", "swipe: possible_repeat", "swipe: no_visits_left", "swipe: limit_reached",
	"reversal: accepted", "pack sale: accepted", "transfer: accepted", "refund: accepted", "refund: pack_closed",
	"top-up: accepted", "wallet payment: accepted", "wallet payment: not_enough_money",
	"earning: accepted", "spending: accepted", "spending: not_enough_points",
	"hold: accepted", "hold: not_enough_money", "capture: accepted", "capture: hold_closed", "release: accepted", "release: hold_closed",
	"coupon claim: accepted", "coupon claim: limit_reached", "coupon claim: sold_out", "coupon sale: accepted", "coupon sale: coupon_used",
	"delivery: accepted", "goods sale: accepted", "goods sale: limit_reached", "goods sale: sold_out",
	"replayed answer", "review", "corrected time", "doubtful time",
	"restore: confirm", "restore: without", "restore by hand: confirm", "lost and resent", "lost and refilled", "double charge in review",
}

func (j *judge) requireReach() {
	for _, edge := range mustReach {
		j.expect(j.reached[edge] > 0, neverExercised, edge)
	}
}

func (j *judge) describeReach() string {
	var counts []string
	for _, edge := range slices.Sorted(maps.Keys(j.reached)) {
		counts = append(counts, fmt.Sprint(edge, " ", j.reached[edge]))
	}
	return strings.Join(counts, "; ")
}
