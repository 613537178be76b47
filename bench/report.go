package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const mib = 1 << 20

// A target is a set of limits, all of which must hold. A zero field sets none.
type target struct {
	faster float64 // the peer takes at least this many times as long as layers
	within float64 // layers takes at most this many times as long as the peer
	under  time.Duration
	peak   int64
	syncs  int
	runs   int // of a whole test suite, at most
}

// A row is a job that has been run.
type row struct {
	job
	result
}

// judge puts the target into words, and says whether it is met. With no peer's time, a ratio is neither met nor missed.
func (r row) judge() (target, verdict string) {
	var limits, missed []string
	limit := func(set, holds bool, what, words string) {
		if set {
			limits = append(limits, words)
		}
		if set && !holds {
			missed = append(missed, what)
		}
	}
	t, ours, peer := r.target, r.ours, r.theirs
	alone, ratio := peer.time == 0, float64(ours.time)/float64(peer.time)
	limit(t.faster > 0, alone || ratio*t.faster <= 1, "time", strings.TrimPrefix(fmt.Sprintf("%g× faster", t.faster), "1× "))
	limit(t.within > 0, alone || ratio <= t.within, "time", fmt.Sprintf("within %g×", t.within))
	limit(t.under > 0, ours.time < t.under, "time", "under "+milliseconds(t.under))
	limit(t.peak > 0, ours.peak < t.peak, "memory", fmt.Sprintf("under %d MiB", t.peak/mib))
	limit(t.syncs > 0, ours.syncs <= t.syncs, "syncs", fmt.Sprintf("at most %d syncs", t.syncs))
	limit(t.runs > 0, ours.runs <= t.runs, "runs", fmt.Sprintf("at most %d", t.runs))
	switch {
	case len(limits) == 0:
		return "—", "—"
	case r.skipped:
		verdict = "not judged"
	case len(missed) > 0:
		verdict = "**missed** (" + strings.Join(missed, ", ") + ")"
	case alone && t.faster+t.within > 0:
		verdict = "not judged"
	default:
		verdict = "met"
	}
	return strings.Join(limits, ", "), verdict
}

func (r row) cells() []string {
	ours, peak, peer, ratio := milliseconds(r.ours.time), "—", "—", "—"
	if r.ours.syncs > 0 {
		ours += fmt.Sprintf(", %d syncs", r.ours.syncs)
	}
	if r.ours.peak > 0 {
		peak = mebibytes(r.ours.peak)
	}
	switch a, b := r.ours.time, r.theirs.time; {
	case r.skipped:
		ours = "not run"
	case r.ours.runs > 0:
		ours = strconv.Itoa(r.ours.runs)
	case r.ours.text > 0:
		ours, peer, ratio = kilobytes(r.ours.text), kilobytes(r.theirs.text), figure(float64(r.theirs.text)/float64(r.ours.text))+"× shorter"
	case b >= a:
		peer, ratio = milliseconds(b), figure(float64(b)/float64(a))+"× faster"
	case b > 0:
		peer, ratio = milliseconds(b), figure(float64(a)/float64(b))+"× as long"
	case r.peer != "":
		peer = "not run"
	}
	target, verdict := r.judge()
	return []string{r.work, ours, peak, cmp.Or(r.peer, "—"), peer, ratio, target, verdict}
}

func milliseconds(d time.Duration) string { return figure(d.Seconds()*1000) + " ms" }

func mebibytes(bytes int64) string { return fmt.Sprintf("%.0f MiB", float64(bytes)/mib) }

func kilobytes(bytes int) string { return figure(float64(bytes)/1000) + " KB" }

// figure gives three significant digits, but never an exponent.
func figure(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// report gives the table, and below it each distinct note.
func report(rows []row) string {
	table := "| Work | layers | Peak memory | Peer | Its figure | Ratio | Target | Result |\n|---|--:|--:|---|--:|--:|---|---|\n"
	var notes []string
	if slices.ContainsFunc(rows, func(r row) bool { return r.ours.time > 0 }) {
		notes = []string{fmt.Sprintf("Times are medians of %d to %d runs, taken in turn with the peer's, on %s/%s with %d cores. Memory is the highest of those runs.",
			minRounds, maxRounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())}
	}
	for _, r := range rows {
		table += "| " + strings.Join(r.cells(), " | ") + " |\n"
		for note := range strings.SplitSeq(r.note, "\n- ") {
			if note != "" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if len(notes) == 0 {
		return table
	}
	return table + "\n- " + strings.Join(notes, "\n- ") + "\n"
}

// growthReport gives the second table. Tenfold work should cost about tenfold at most.
func growthReport(rows []growth) string {
	const most = 12
	ratio := func(full, tenth int64) string {
		if full > most*tenth {
			return "**" + figure(float64(full)/float64(tenth)) + "×**"
		}
		return figure(float64(full)/float64(tenth)) + "×"
	}
	table := "| Work | Time | At a tenth | Ratio | Peak memory | At a tenth | Ratio |\n|---|--:|--:|--:|--:|--:|--:|\n"
	for _, r := range rows {
		table += "| " + strings.Join([]string{r.work, milliseconds(r.full.time), milliseconds(r.tenth.time), ratio(int64(r.full.time), int64(r.tenth.time)),
			mebibytes(r.full.peak), mebibytes(r.tenth.peak), ratio(r.full.peak, r.tenth.peak)}, " | ") + " |\n"
	}
	return table + fmt.Sprintf("\n- Times are medians of %d runs, and memory is the highest of them. A ratio over %d is in bold.\n", scaleRounds, most)
}
