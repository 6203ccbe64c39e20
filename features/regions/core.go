package regions

import (
	"context"
	"fmt"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/families"
	"neurovenn/features/mixture"
	"neurovenn/features/pool"
)

// proposalEffort bounds the core's search: on noisy estimates, what it finds
// after its first steps is noise.
const proposalEffort = 0.01

// maxProposalRows bounds the tables that it sees. A larger one comes from broadly
// tuned neurons, which have no exact regions to propose.
const maxProposalRows = 100_000

// withProposals returns the model after it has weighed what the recovery core finds
// in a table, and the name of the method.
func (m *Model) withProposals(ctx context.Context, table assemblies.Table, opt pool.Options) (_ *Model, method string, err error) {
	if len(table.Rows) > 0 && table.Concepts != m.Concepts {
		return nil, "", fmt.Errorf("the intersections are of %d concepts, but the pool has %d", table.Concepts, m.Concepts)
	}
	if len(table.Rows) == 0 || len(table.Rows) > maxProposalRows || len(m.Tests) == 0 || m.clearCells() == 0 {
		return m, "mixture", nil
	}
	found, err := assemblies.Recover(ctx, table, assemblies.Options{Method: opt.Method, Seed: opt.Seed, Jobs: opt.Jobs, Effort: proposalEffort})
	if err != nil {
		return nil, "", fmt.Errorf("proposing regions: %w", err)
	}
	refined := *m
	if refined.Families, err = m.weighFamilies(ctx, found.Families); err != nil {
		return nil, "", err
	}
	var regions []assemblies.Set
	for _, r := range found.Diagram {
		if len(r.Concepts) > 0 && !slices.ContainsFunc(m.Fit.Regions, func(known mixture.Region) bool { return slices.Equal(known.Concepts, r.Concepts) }) {
			regions = append(regions, r.Concepts)
		}
	}
	if len(regions) > 0 || len(refined.Families.Families) > len(m.Families.Families) {
		refined.Fit, err = mixture.Fit(ctx, m.Neurons, mixture.Options{Families: refined.Families, Start: m.Fit, Proposals: regions, Seed: opt.Seed, Jobs: opt.Jobs})
	}
	return &refined, string(found.Method) + "+mixture", err
}

// weighFamilies fits the families again, if the core has any that are far from those found.
func (m *Model) weighFamilies(ctx context.Context, proposed []assemblies.Family) (families.Result, error) {
	var sets []assemblies.Set
	for _, f := range proposed {
		near := func(known families.Family) bool { return 2*len(setMinus(f.Concepts, known.Concepts)) < len(f.Concepts) }
		if !f.IsRegion() && !slices.ContainsFunc(m.Families.Families, near) {
			sets = append(sets, f.Concepts)
		}
	}
	if len(sets) == 0 {
		return m.Families, nil
	}
	found, err := m.search.Fit(ctx, sets, m.widened())
	if len(found.Families) <= len(m.Families.Families) {
		return m.Families, err
	}
	return found, err
}

// clearCells counts the neurons that more likely answer something than not.
func (m *Model) clearCells() (cells int) {
	draws := make([]int, len(m.All))
	for _, patterns := range m.Fit.Draws {
		for _, p := range patterns {
			if draws[p.Neuron]++; draws[p.Neuron] == mixture.Draws/2+1 {
				cells++
			}
		}
	}
	return cells
}
