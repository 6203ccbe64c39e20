package features

import (
	"context"
	"fmt"

	"neurovenn/assemblies"
	"neurovenn/assemblies/mixture"
)

// proposalEffort bounds the core's search: on noisy estimates, what it finds
// after its first steps is noise.
const proposalEffort = 0.01

// coreProposals returns the regions that the recovery core finds in a table and
// the fit lacks, and the method that found them ("" if it did not run).
func (p *Pool) coreProposals(ctx context.Context, table assemblies.Table, fit *mixture.Result, opt PoolOptions) ([]assemblies.Set, assemblies.Method, error) {
	if len(table.Rows) > 0 && table.Concepts != p.data.Concepts {
		return nil, "", fmt.Errorf("the intersections are of %d concepts, but the pool has %d", table.Concepts, p.data.Concepts)
	}
	if len(table.Rows) == 0 || newCallErrors(fit).callers == 0 {
		return nil, "", nil
	}
	found, err := assemblies.Recover(ctx, table, assemblies.Options{Method: opt.Method, Seed: opt.Seed, Jobs: opt.Jobs, Effort: proposalEffort})
	if err != nil {
		return nil, "", fmt.Errorf("proposing regions: %w", err)
	}
	known := map[string]bool{"": true}
	for _, r := range fit.Regions {
		known[r.Concepts.Key()] = true
	}
	var proposals []assemblies.Set
	for _, r := range found.Diagram {
		if !known[r.Concepts.Key()] {
			proposals = append(proposals, r.Concepts)
		}
	}
	return proposals, found.Method, nil
}
