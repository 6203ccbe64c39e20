// Package analysis holds the steps that Analyze and the program both run.
//
// A [Job] does all the work that needs only one recording. Whatever compares recordings
// (copies, pools, pictures, repeated neurons) is decided afterwards, so it does not matter
// where or when each was read. [Study.Run] does that, and takes them through the stages.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"neurovenn/export/tables"
	"neurovenn/features/decode"
	"neurovenn/features/findings"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/schemas"
)

// The stages of a study, in order.
const (
	Ingest    = "ingest"
	Intersect = "intersect"
	Recover   = "recover"
	Decode    = "decode"
)

// Output is where a study's tables go.
type Output interface {
	// Stage calls write with the folder that has the earlier stages' tables, unless it has those of this stage too.
	Stage(name string, write func(columnar.Folder) error) error
	// Share gives that folder a recording's own file.
	Share(from columnar.Piece, as string) error
}

// Study runs the stages. Each reads only the tables of those before it, so running them
// one by one gives the same tables as running them together, which fits each model once.
type Study struct {
	Recordings []*Recording     // for Ingest, in order of name
	Pool       pool.Pooling     // likewise
	Angles     bool             // the labels are directions of motion
	Testing    response.Options // by which responses were called
	Options    pool.Options
	Pairs      *groups.Pairs // to compare in Intersect; may be nil
	Decoding   decode.Options
	Spell      option.Speller // words the options that a recording's message names

	// What has been read from the tables.
	rows      []schemas.Recording
	pools     []*pooled
	latencies map[pool.Key][]float64
	decided   bool
}

// pooled is a pool, with what the stages have learnt of it so far.
type pooled struct {
	*pool.Pool
	neurons *pool.Neurons // behind its units
	model   *population.Model
	found   *findings.Analysis
	fault   error // why it could not be analysed
}

// Run gives out the tables of the stages. By the time that it asks for those of Ingest, each recording has its final status.
func (s *Study) Run(ctx context.Context, out Output, stages ...string) error {
	s.compare()
	for _, stage := range stages {
		err := out.Stage(stage, func(folder columnar.Folder) error {
			switch stage {
			case Ingest:
				return s.join(ctx, folder, out)
			case Intersect:
				return s.intersect(ctx, folder)
			case Recover:
				return s.recover(ctx, folder)
			}
			return s.decode(ctx, folder)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Faults yields each pool that could not be analysed, with the reason.
func (s *Study) Faults(yield func(pool string, fault error) bool) {
	for _, p := range s.pools {
		if p.fault != nil && !yield(p.Name, p.fault) {
			return
		}
	}
}

// ReadPools gathers each pool's units from the ingest tables, in order of name.
func ReadPools(ctx context.Context, in columnar.Folder) ([]*pool.Pool, error) {
	var s Study
	err := s.read(ctx, in, nil)
	return seq.Map(s.pools, func(p *pooled) *pool.Pool { return p.Pool }), err
}

// read takes the pools from a folder's ingest tables, unless the study has them. While those are written, the units are given.
func (s *Study) read(ctx context.Context, in columnar.Folder, units []schemas.Unit) (err error) {
	if s.pools != nil {
		return nil
	}
	if s.rows, err = columnar.Read(ctx, in, schemas.Recordings); err == nil && units == nil {
		units, err = columnar.Read(ctx, in, schemas.Units)
	}
	var b pool.Builder
	for _, r := range s.rows {
		if r.Status.Used() {
			misaligned := !math.IsNaN(r.OnsetLag)
			b.AddRecording(r.Pool, pool.Recording{Name: r.Recording, Subject: r.Subject, SmallestP: r.SmallestP, Misaligned: misaligned})
		}
	}
	trials := schemas.Trials.Only("recording", "concept")
	err = cmp.Or(err, columnar.Each(ctx, in, trials, func(t *schemas.Trial) { b.AddTrial(t.Recording, t.Concept) }))
	for _, u := range units {
		b.AddUnit(u.Recording, pool.Unit{Index: u.Unit, Area: u.Area, Electrode: u.Electrode, Train: u.Train, Listed: u.ListedNeuron})
	}
	s.latencies = map[pool.Key][]float64{}
	responses := schemas.Responses.Only("recording", "unit", "concept", "z", "rate", "baseline_rate", "responsive", "latency")
	err = cmp.Or(err, columnar.Each(ctx, in, responses, func(r *schemas.Response) {
		key := pool.Key{Recording: r.Recording, Unit: r.Unit}
		b.AddResponse(key, r.Concept, r.Z, r.Rate, r.BaselineRate, r.Responsive)
		if !math.IsNaN(r.Latency) {
			s.latencies[key] = append(s.latencies[key], r.Latency)
		}
	}))
	if err != nil {
		return err
	}
	pools, err := b.Pools()
	for _, p := range pools {
		s.pools = append(s.pools, &pooled{Pool: p})
	}
	return err
}

// eachPool visits the pools side by side, each with its neurons, and with cores in proportion to its units.
func (s *Study) eachPool(ctx context.Context, visit func(p *pooled, options pool.Options)) error {
	units := 1 + seq.Sum(s.pools, func(p *pooled) int { return len(p.Units) })
	return parallel.Each(ctx, len(s.pools), s.Options.Jobs, func(_, i int) {
		p, options := s.pools[i], s.Options
		options.Jobs = 1 + parallel.Workers(options.Jobs)*len(p.Units)/units
		if p.neurons == nil {
			p.neurons = p.Neurons(pool.Defaults(), options.Jobs)
		}
		visit(p, options)
	})
}

// neuronNumbers returns, by pool and unit, the number of its neuron in the whole study.
func (s *Study) neuronNumbers() [][]int {
	return pool.Across(seq.Map(s.pools, func(p *pooled) *pool.Neurons { return p.neurons }))
}

// firstUnits returns that of each of the pool's neurons, ascending.
func (p *pooled) firstUnits() []int {
	isNew := seq.IsNew[int]()
	return seq.Where(len(p.Units), func(u int) bool { return isNew(p.neurons.Of[u]) })
}

func (p *pooled) origin(unit int) groups.Origin {
	r := &p.Recordings[p.Units[unit].Recording]
	return groups.Origin{Subject: r.Subject, Recording: r.Name, Area: p.Units[unit].Area}
}

// fit analyses every pool once, whatever becomes of the others. It fails only if all of them do.
func (s *Study) fit(ctx context.Context, in columnar.Folder) error {
	if err := s.read(ctx, in, nil); err != nil || s.analysed() != nil {
		return err
	}
	if len(s.pools) == 0 {
		return errors.New("the tables hold no usable recording")
	}
	if err := s.shuffle(ctx, in); err != nil {
		return err
	}
	err := s.eachPool(ctx, func(p *pooled, options pool.Options) {
		if p.model, p.fault = population.FitNeurons(ctx, p.Pool, p.neurons, options); p.fault == nil {
			p.found, p.fault = findings.Analyse(ctx, p.model, options)
		}
	})
	if err == nil && s.analysed() == nil {
		return fmt.Errorf("pool %s: %w", s.pools[0].Name, s.pools[0].fault)
	}
	return err
}

// analysed returns the pools that have findings.
func (s *Study) analysed() []*pooled {
	return seq.Filter(s.pools, func(p *pooled) bool { return p.found != nil && p.fault == nil })
}

func (s *Study) findings() []*findings.Analysis {
	return seq.Map(s.analysed(), func(p *pooled) *findings.Analysis { return p.found })
}

// recover writes the diagram of each pool.
func (s *Study) recover(ctx context.Context, folder columnar.Folder) error {
	if err := s.fit(ctx, folder); err != nil {
		return err
	}
	err := s.decide(ctx, folder)
	var diagrams tables.Diagrams
	for _, p := range s.pools {
		if p.fault == nil {
			diagrams.AddAnalysis(p.found)
			continue
		}
		diagrams.AddUnshuffled(schemas.Pool{
			Pool: p.Name, Units: -1, Concepts: len(p.Concepts), Order: -1, Residual: math.NaN(),
			Verdict: string(findings.Failed), Message: p.fault.Error(),
		})
	}
	return cmp.Or(err, diagrams.Write(folder))
}

// decide settles the findings of all pools together, once. The folder's groups of pairs bear on the verdicts.
func (s *Study) decide(ctx context.Context, in columnar.Folder) error {
	if s.decided {
		return nil
	}
	least, tests := map[string]float64{}, 0.0
	err := columnar.EachIfAny(ctx, in, schemas.GroupDifferences, func(d *schemas.GroupDifference) {
		if p, known := least[d.Pool]; d.Area == "" && !math.IsNaN(d.PValue) {
			if tests++; !known || d.PValue < p {
				least[d.Pool] = d.PValue
			}
		}
	})
	study := s.findings()
	for _, a := range study {
		pValue, known := least[a.Pool.Name]
		a.Power.GroupsDiffer = known && pValue*tests <= s.Options.Level()
	}
	findings.Decide(study, s.Options)
	s.decided = true
	return err
}
