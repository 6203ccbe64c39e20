package groups_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/groups"
	"neurovenn/schemas"
)

// comparison is the rows for all of a pool's neurons, and the areas that have rows.
type comparison struct {
	Groups      []schemas.GroupOverlap
	Differences []schemas.GroupDifference
	Areas       []string
}

func compare(t testing.TB, s *study, p *groups.Pairs) (c comparison) {
	t.Helper()
	overlaps, differences, err := p.Compare(t.Context(), s.Evidence)
	if err != nil || p.Validate() != nil {
		t.Fatal(err, p.Validate())
	}
	for _, o := range overlaps {
		c.Areas = slices.Compact(append(c.Areas, o.Area))
	}
	c.Groups = slices.DeleteFunc(overlaps, func(o schemas.GroupOverlap) bool { return o.Area != "" })
	c.Differences = slices.DeleteFunc(differences, func(d schemas.GroupDifference) bool { return d.Area != "" })
	return c
}

func covers(low, high, truth float64) bool { return low <= truth && truth <= high }

// rates returns the share of simulated studies in which each thing happens.
func rates(t testing.TB, studies, subjects int, measured bool) map[string]float64 {
	random, shares := rand.New(rand.NewPCG(1, uint64(subjects))), map[string]float64{}
	related, unrelated := trueOverlaps()
	grouped, scored := byFamily(false), byFamily(true)
	for range studies {
		s, categories := drawStudy(random, subjects), map[string][]string{}
		if measured {
			s = s.measured(t, random)
		}
		for c, place := range random.Perm(concepts) {
			categories[name(c)] = []string{fmt.Sprint(place / familySize)}
		}
		c, trend := compare(t, s, grouped), compare(t, s, scored).Differences[0]
		for what, happens := range map[string]bool{
			"covers-related":            covers(c.Groups[0].Low, c.Groups[0].High, related),
			"covers-unrelated":          covers(c.Groups[1].Low, c.Groups[1].High, unrelated),
			"covers-difference":         covers(c.Differences[0].Low, c.Differences[0].High, related-unrelated),
			"covers-trend":              covers(trend.Low, trend.High, related-unrelated),
			"found":                     c.Differences[0].PValue < 0.05,
			"false-shuffled-groups":     compare(t, s, shuffled(random, grouped)).Differences[0].PValue < 0.05,
			"false-shuffled-scores":     compare(t, s, shuffled(random, scored)).Differences[0].PValue < 0.05,
			"false-shuffled-categories": compare(t, s, &groups.Pairs{Categories: categories}).Differences[0].PValue < 0.05,
		} {
			if shares[what] += 0; happens {
				shares[what] += 1 / float64(studies)
			}
		}
	}
	return shares
}

// Sixty studies show a gross fault; BenchmarkCalibration holds the rates to 93% and 7%.
func TestIntervalsCoverAndShuffledGroupsDoNotDiffer(t *testing.T) {
	for what, share := range rates(t, 60, 8, false) {
		if isFalse := strings.HasPrefix(what, "false"); isFalse && share > 0.1 || !isFalse && share < 0.9 {
			t.Errorf("%s in %.3f of the studies", what, share)
		}
	}
}

// BenchmarkCalibration reports those shares over 200 studies, with missed and false calls.
func BenchmarkCalibration(b *testing.B) {
	for _, subjects := range []int{5, 12} {
		b.Run(fmt.Sprint(subjects, " subjects"), func(b *testing.B) {
			for b.Loop() {
				for what, share := range rates(b, 200, subjects, true) {
					b.ReportMetric(100*share, "%"+what)
					if share = math.Round(200*share) / 200; strings.HasPrefix(what, "false") && share > 0.07 || strings.HasPrefix(what, "covers") && share < 0.93 {
						b.Errorf("%s in %.3f of the studies", what, share)
					}
				}
			}
		})
	}
}

func TestMissedAndFalseCallsAreAllowedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	s := drawStudy(random, 20)
	want, got := compare(t, s, byFamily(false)).Groups, compare(t, s.measured(t, random), byFamily(false)).Groups
	for g := range want {
		if ratio := got[g].Overlap / want[g].Overlap; math.Abs(ratio-1) > 0.08 {
			t.Errorf("got %+v, and from the true responses %+v", got[g], want[g])
		}
	}
}

func TestOverlapsWorkedByHand(t *testing.T) {
	s := newStudy()
	for _, n := range []struct {
		subject, area   string
		seen, responses assemblies.Set
	}{
		{"ann", "A", assemblies.Set{0, 1, 2}, assemblies.Set{0, 1}}, {"ann", "A", assemblies.Set{0, 1, 2}, assemblies.Set{0, 2}},
		{"ann", "H", assemblies.Set{0, 1, 2}, assemblies.Set{0, 1, 2}}, {"bo", "H", assemblies.Set{0, 1}, assemblies.Set{0, 1}},
		{"bo", "", assemblies.Set{0, 1}, assemblies.Set{1}}, {"bo", "", assemblies.Set{0, 3}, assemblies.Set{0}},
	} {
		s.add(groups.Origin{Subject: n.subject, Recording: n.subject, Area: n.area}, n.seen, n.responses)
	}
	rate := func(a, b, subject, group string, score float64) groups.Rating {
		return groups.Rating{Concept1: a, Concept2: b, Subject: subject, Group: group, Score: score}
	}
	for want, p := range map[string]groups.Pairs{
		// Pair 0,1 has 2 of 2.5 in ann and 1 of 1.5 in bo. Pair 0,2 has 2 of 2.5, and 1,2 has 1 of 2.
		"far 1 1 0.5; near 2 2 0.769; -0.269": {Ratings: []groups.Rating{
			rate("c00", "c01", "", "near", 0), rate("C02", "c00", "", "near", 0), rate("c01", "c02", "", "far", 0), rate("c01", "unseen", "", "far", 0),
		}},
		"far 2 2 0.571; near 1 1 0.8; -0.229": {Ratings: []groups.Rating{
			rate("c00", "c01", "", "near", 0), rate("c01", "c00", "BO", "far", 0), rate("c01", "c02", "ann", "far", 0), rate("c00", "c02", "cy", "far", 0),
		}},
		"1 1 1 0.5; 3 1 2 0.75; 0.125":                                 {Ratings: []groups.Rating{rate("c00", "c01", "", "", 3), rate("c01", "c02", "", "", 1)}},
		"same category 1 2 0.75; different category 2 1 0.667; 0.0833": {Categories: map[string][]string{"c00": {"x"}, "c01": {"y", "x"}, "c02": {"z"}}},
	} {
		all, got := compare(t, s, &p), ""
		for _, g := range all.Groups {
			got += fmt.Sprintf("%s %d %d %.3g; ", g.Group, g.Pairs, g.Subjects, g.Overlap)
		}
		if got += fmt.Sprintf("%.3g", all.Differences[0].Difference); got != want || len(all.Areas) != 3 || all.Areas[2] != "H" || all.Groups[0].Replicates != groups.Neurons {
			t.Errorf("got %s, want %s, in %+v", got, want, all)
		}
	}
}

func TestTheUnitOfReplication(t *testing.T) {
	for subjects, want := range map[int]string{5: groups.Subjects, 4: groups.Recordings, 2: groups.Neurons} {
		s := drawStudy(rand.New(rand.NewPCG(2, 2)), subjects)
		if got := compare(t, s, byFamily(false)); got.Groups[0].Replicates != want || got.Groups[0].Subjects != subjects {
			t.Errorf("%d subjects: got %+v", subjects, got)
		}
		s.Neurons[0].Subject = ""
		if got := compare(t, s, byFamily(false)); got.Groups[0].Replicates == groups.Subjects || got.Groups[0].Subjects != -1 {
			t.Errorf("%d subjects and one without a name: got %+v", subjects, got)
		}
	}
}

func TestScoresAreCutIntoBands(t *testing.T) {
	s, p := drawStudy(rand.New(rand.NewPCG(3, 3)), 5), byFamily(true)
	for i := range p.Ratings {
		p.Ratings[i].Score = float64(max(0, i-699))
	}
	var got []string
	for _, g := range compare(t, s, p).Groups {
		got = append(got, fmt.Sprint(g.Group, ": ", g.Pairs))
	}
	if want := []string{"0: 700", "1 to 20: 20", "21 to 40: 20", "41 to 60: 20", "61 to 80: 20"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNoNeuronsGiveNoOverlapAndNoSharedOnesAWideInterval(t *testing.T) {
	s := newStudy()
	for n := range 12 {
		s.add(groups.Origin{Subject: fmt.Sprint(n % 6)}, assemblies.Set{0, 1, 2, 3}, assemblies.Set{n % 2})
	}
	c := compare(t, s, &groups.Pairs{Ratings: []groups.Rating{{Concept1: "c00", Concept2: "c01", Group: "a"}, {Concept1: "c02", Concept2: "c03", Group: "b"}}})
	if a, b := c.Groups[0], c.Groups[1]; a.Overlap != 0 || a.Low != 0 || !(a.High > 0.3) || !math.IsNaN(b.Overlap) || !math.IsNaN(c.Differences[0].PValue) {
		t.Errorf("got %+v", c)
	}
}

func TestAreasAreNetOfFalseCalls(t *testing.T) {
	const studies, selective, chance, latency = 400, 0.2, 0.08, 0.3
	random := rand.New(rand.NewPCG(4, 4))
	var mean float64
	covered := map[string]int{}
	for range studies {
		var neurons []groups.Selectivity
		believed := chance * (1 + 0.1*random.NormFloat64())
		for subject := range 10 {
			own, delay := selective*(0.4+1.2*random.Float64()), latency+0.03*random.NormFloat64()
			for n := range 20 + random.IntN(150) {
				u := groups.Selectivity{Origin: groups.Origin{Subject: fmt.Sprint(subject), Area: "AH"[n%2:][:1]}, Weight: 1, Units: 1, Chance: believed}
				if random.Float64() < own {
					u.Cells, u.Latencies = 1, []float64{delay + 0.06*random.NormFloat64()}
				} else if random.Float64() < chance {
					u.Cells = 1
				}
				neurons = append(neurons, u)
			}
		}
		areas := groups.Areas(neurons, groups.Chance{CallError: 0.1})
		if len(areas) != 3 || areas[0].Neurons != len(neurons) || areas[1].ConceptCells+areas[2].ConceptCells != areas[0].ConceptCells || areas[2].Subjects != 10 {
			t.Fatalf("got %+v", areas)
		}
		mean += areas[0].Selective / studies
		for _, a := range areas[:2] {
			for what, ok := range map[string]bool{"share": covers(a.SelectiveLow, a.SelectiveHigh, selective), "latency": covers(a.LatencyLow, a.LatencyHigh, latency)} {
				if covered[what+a.Area] += 0; ok {
					covered[what+a.Area]++
				}
			}
		}
	}
	if t.Log(covered); math.Abs(mean-selective) > 0.004 {
		t.Errorf("the mean share is %g", mean)
	}
	for what, n := range covered {
		if n < 0.93*studies || n > 0.995*studies {
			t.Errorf("%s: %d of %d intervals cover", what, n, studies)
		}
	}
}

// However the responses of five neurons fall, and however many silent ones lie around them, they are five observations.
func TestAFewNeuronsGiveNoTinyPValue(t *testing.T) {
	random, least := rand.New(rand.NewPCG(6, 6)), 1.0
	for range 150 {
		s, seen := newStudy(), assemblies.Set(random.Perm(concepts)[:15+random.IntN(25)])
		slices.Sort(seen)
		subjects, families := 1+random.IntN(6), 1+random.IntN(5)
		for n := range 5 + 40*random.IntN(3) {
			family := random.IntN(families)
			own := slices.DeleteFunc(slices.Clone(seen), func(c int) bool { return n >= 5 || c/familySize != family })
			s.add(groups.Origin{Subject: fmt.Sprint(n % subjects), Recording: fmt.Sprint(n % subjects)}, seen, own)
		}
		for _, study := range []*study{s, s.measured(t, random)} {
			if d := compare(t, study, byFamily(false)).Differences[0]; d.PValue < least {
				least = d.PValue
			}
		}
	}
	if t.Log(least); least < 1e-4 || least > 0.05 {
		t.Errorf("the least p-value is %g", least)
	}
}
