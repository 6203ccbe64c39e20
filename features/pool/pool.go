// Package pool gathers the units of recordings whose labels mean the same
// concepts, and tells which of them are one neuron.
package pool

import (
	"cmp"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Pool is units that are analysed together.
type Pool struct {
	Name       string
	Concepts   []string // ascending; a Set indexes them
	Recordings []Recording
	Units      []Unit
}

// Recording names one of a pool's recordings.
type Recording struct {
	Name, Subject string
	Order         uint64  // a digest of the order in which it showed its concepts
	Misaligned    bool    // its onsets seem to be on another clock than its spikes
	SmallestP     float64 // the least p-value that its trials allow; NaN if not known
}

// Unit is one unit's responses, with concepts numbered across the pool.
type Unit struct {
	Recording, Subject int // numbered within the pool
	Index              int // within its recording
	Area, Electrode    string
	Listed             string // the lab's own name for its neuron, if it has given one
	// Train is a digest of the spike times, or "" if they are too few to identify
	// a neuron. Units with equal trains are one neuron.
	Train    string
	Seen     assemblies.Set // the concepts that it saw; units may share the slice
	Z        []float64      // the response test's z-scores, parallel to Seen
	Rate     []float64      // mean rates in the window, likewise; may be nil
	Baseline []float64      // and before the onset
	Called   assemblies.Set // those of Seen to which it is responsive
	// Shuffled is its z-scores with the recording's labels shuffled: as many as Z for one shuffle after another. It may be nil.
	Shuffled []float32
}

// Hits returns the concepts whose z-scores pass [CallZ], whatever the criterion called.
func (u *Unit) Hits() assemblies.Set {
	return seq.Pick(u.Seen, seq.Where(len(u.Z), func(i int) bool { return u.Z[i] > CallZ }))
}

// Key names a unit in any pool.
type Key struct {
	Recording string
	Unit      int
}

// Key returns the name of one of Units.
func (p *Pool) Key(unit int) Key {
	return Key{p.Recordings[p.Units[unit].Recording].Name, p.Units[unit].Index}
}

// SubjectsKnown reports whether the pool's subjects can be counted.
func (p *Pool) SubjectsKnown() bool {
	return len(p.Recordings) == 1 || !slices.ContainsFunc(p.Recordings, func(r Recording) bool { return r.Subject == "" })
}

// Options steers the statistics of a pool. The zero value is the default.
type Options struct {
	Order    int     // of the largest intersection; 0 means 3
	FDR      float64 // the false discovery rate of findings and changes; 0 means 0.05
	Shuffles int     // how often the analysis is repeated on shuffled labels; 0 means DefaultShuffles
	Seed     uint64
	Jobs     int // 0 means all cores; no result depends on it
	Method   assemblies.Method
}

// MaxOrder returns Order or its default.
func (o Options) MaxOrder() int { return cmp.Or(o.Order, 3) }

// Level returns FDR or its default.
func (o Options) Level() float64 { return cmp.Or(o.FDR, 0.05) }

// The usual and the largest number of shuffles.
const (
	DefaultShuffles = 10
	MaxShuffles     = 1000
)

// Repeats returns Shuffles or its default.
func (o Options) Repeats() int { return cmp.Or(o.Shuffles, DefaultShuffles) }

// Pooling says which recordings share their concepts.
type Pooling string

// The ways to pool. Auto is All for recordings whose labels are names, and
// ByRecording for bare numbers, which mean other pictures in other files.
const (
	Auto        Pooling = "auto"
	All         Pooling = "all"
	BySubject   Pooling = "subject"
	ByRecording Pooling = "recording"
)

// Validate refuses a pooling that is none of those.
func (p Pooling) Validate() error {
	if p != Auto && p != All && p != BySubject && p != ByRecording {
		return option.Errorf("%s is %q, but must be %s, %s, %s or %s", option.Name("Pool"), p, Auto, All, BySubject, ByRecording)
	}
	return nil
}

// Validate finds the faults that show without a pool.
func (o Options) Validate() error {
	var err error
	if !(o.Level() > 0 && o.Level() < 1) {
		err = option.Errorf("%s is %g, but must lie between 0 and 1", option.Name("FDR"), o.FDR)
	}
	return cmp.Or(option.Within("Order", o.MaxOrder(), assemblies.MinOrder, assemblies.MaxOrder),
		option.Within("Shuffles", o.Repeats(), 1, MaxShuffles), err)
}
