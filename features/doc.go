// Package features holds the statistics, a step to each subpackage, in this order:
//
//   - counts: spikes in the windows around each onset
//   - response: the concepts to which a unit responds; tuning, for directions
//   - pool: the units that are analysed together, and the neurons behind them
//   - association: which concepts share their neurons, without any model of them
//   - population: the model of those neurons, as families and a Venn diagram
//   - overlap: the sizes of intersections, overlaps and sparseness
//   - findings: what stands out from shuffled labels, over the whole study
//   - groups: areas, and groups of pairs
//   - compare: what changed between two conditions
//
// screen picks pictures, and latent fits population dynamics. All take and return plain values, and touch no file.
package features
