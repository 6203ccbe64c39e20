// Package features turns spike times into what is known of each unit and of
// each pool of units: counts, PSTHs and responses to concepts, then the
// intersections of the concepts' assemblies and their associations.
//
// A [Design] holds what the units of one recording share. Each goroutine takes
// an [Analyzer] from it and passes the units through one at a time.
//
// The package takes and returns plain values and touches no file.
package features
