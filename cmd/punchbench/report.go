package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// report prints a row of the table, with whether it met its target.
func report(what, measured, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	printRow(what, measured, target, verdict)
}

// note prints a row that has no target.
func note(what, measured string) { printRow(what, measured, "", "") }

func printRow(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func percentile[T cmp.Ordered](all []T, percent int) T {
	return slices.Sorted(slices.Values(all))[len(all)*percent/100]
}

// timed is the median time of some work, done so many times.
func timed(times int, work func() error) (time.Duration, error) {
	took := make([]time.Duration, times)
	for i := range took {
		began := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		took[i] = time.Since(began)
	}
	return percentile(took, 50), nil
}
