package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/features/findings"
	"neurovenn/features/groups"
	"neurovenn/internal/english"
	"neurovenn/schemas"
)

// resultsNamed is how many areas, groups or comparisons one sentence gives.
const resultsNamed = 8

// Results returns a paragraph for a paper.
func (s *study) Results() string {
	if s.Settings.Testing == nil {
		return sentences(s.structure(), s.Verdicts())
	}
	return sentences(s.calls(), s.selectivity(), s.Sparseness(), s.associations(), s.Groups(), s.structure(), s.shuffled(), s.Verdicts(),
		s.Decoding())
}

func (s *study) calls() string {
	t, c := s.Total, s.Census
	return sentences(
		fmt.Sprintf("Of %s, %s passed the criterion for at least one concept, where false calls alone would give about %.1f%s.",
			english.Count(t.Units, "unit"), english.Grouped(t.Cells), c.Chance,
			when(c.LikeChance() && t.Cells > 0, ", so they are too few to tell from chance")),
		when(t.Alone > 0, fmt.Sprintf("Another %s responded only to single stimuli, and not to their concepts; "+
			"false calls alone would give about %.1f.", english.Count(t.Alone, "unit"), t.ChanceAlone)),
		when(t.Misaligned > 0, fmt.Sprintf("In %s, the units' activity rose at a lag from the onsets at which no response can come.",
			english.Count(t.Misaligned, "recording"))),
		when(t.Nonselective > 0, fmt.Sprintf("Another %s rose alike for all concepts.", english.Count(t.Nonselective, "unit"))),
		when(c.ShuffledTests > 0, fmt.Sprintf("With the trials' labels shuffled, the criterion called %s of %s tests (%s).",
			english.Grouped(c.ShuffledCalls), english.Grouped(c.ShuffledTests), percent(c.ShuffledCalls, c.ShuffledTests))))
}

// selectivity gives the one proportion of concept cells that the text has, which is net of false calls.
func (s *study) selectivity() string {
	var all, latency string
	var areas []string
	for _, a := range s.Areas {
		share := selective(&a)
		if a.Area != "" {
			areas = append(areas, fmt.Sprintf("%s of %s in %s", share, english.Grouped(a.Neurons), shortName(a.Area)))
			continue
		}
		all = fmt.Sprintf("Net of false calls, %s of the %s were concept cells; intervals are 95%%, with %s as the unit of replication.",
			share, english.Count(a.Neurons, "distinct neuron"), a.Replicates)
		latency = when(!math.IsNaN(a.Latency), fmt.Sprintf("The median latency was %s, in %s.",
			withInterval(a.Latency, a.LatencyLow, a.LatencyHigh, milliseconds), english.Count(a.LatencyNeurons, "neuron")))
	}
	return sentences(all, when(len(areas) > 1, "The proportion was "+some(areas)+"."), latency)
}

func selective(a *schemas.Area) string {
	return withInterval(a.Selective, a.SelectiveLow, a.SelectiveHigh, percentage)
}

// AllAreas is the row of all neurons, if the areas give it.
func (s *study) AllAreas() *schemas.Area {
	if i := slices.IndexFunc(s.Areas, func(a schemas.Area) bool { return a.Area == "" && !math.IsNaN(a.Selective) }); i >= 0 {
		return &s.Areas[i]
	}
	return nil
}

// Sparseness gives that of all neurons.
func (s *study) Sparseness() string {
	a := s.AllAreas()
	if a == nil || !(a.Called > 0) || math.IsNaN(a.Sparseness) {
		return ""
	}
	write := func(x float64) string { return strconv.FormatFloat(100*x, 'g', 3, 64) + "%" }
	return fmt.Sprintf("A neuron responded to %s of the concepts, allowing for missed responses; %s were "+
		"called.", withInterval(a.Sparseness, a.SparsenessLow, a.SparsenessHigh, write), write(a.Called))
}

// Decoding gives the first accuracies.
func (s *study) Decoding() string {
	var tests []string
	for _, a := range s.Accuracies {
		tests = append(tests, fmt.Sprintf("%s from %s in %s%s%s (chance %s, %s%s)", withInterval(a.Accuracy, a.Low, a.High, percentage),
			english.Count(a.Neurons, "neuron"),
			cmp.Or(shortName(a.Area), "all areas"), s.inPool(a.Pool), when(a.Across == "stimuli", " across stimuli"),
			percentage(a.Chance), groups.PValueText(a.PValue), when(a.PValue >= 0.05, ", which may be chance")))
	}
	return when(tests != nil, "The decoding accuracy was "+some(tests)+".")
}

func (s *study) associations() string {
	return when(s.Found.Pairs > 0, fmt.Sprintf("Of %s of concepts shown together, %s shared more neurons than chance gives.",
		english.Count(s.Found.Pairs, "pair"), cmp.Or(when(s.Found.Associated == 0, "none"), english.Grouped(s.Found.Associated))))
}

func (s *study) inPool(name string) string {
	return when(s.Total.Pools > 1, " in pool "+shortName(name))
}

// Groups gives the overlaps and differences that are of all areas.
func (s *study) Groups() string {
	var overlaps, differences []string
	for _, p := range s.Pools {
		where := s.inPool(string(p.Name))
		for _, r := range p.Groups.all {
			if g := r.values; g.Area == "" && !math.IsNaN(g.Overlap) {
				overlaps = append(overlaps, fmt.Sprintf("%s for “%s” (%s%s)",
					withInterval(g.Overlap, g.Low, g.High, percentage), shortName(g.Group), english.Count(g.Pairs, "pair"), where))
			}
		}
		for _, r := range p.Differences.all {
			if d := r.values; d.Area == "" && !math.IsNaN(d.Difference) {
				differences = append(differences, withInterval(d.Difference, d.Low, d.High, points)+
					when(d.Group2 == "", " for each unit of score")+
					when(d.Group2 != "", " for “"+shortName(d.Group1)+"” less “"+shortName(d.Group2)+"”")+where+
					when(!math.IsNaN(d.PValue), " ("+groups.PValueText(d.PValue)+", with "+d.Replicates+" as the unit of replication)")+
					when(!(d.PValue < 0.05), ", which may be chance"))
			}
		}
	}
	return sentences(when(overlaps != nil, "The overlap was "+some(overlaps)+"."),
		when(differences != nil, "In percentage points, the difference was "+some(differences)+"."))
}

func (s *study) structure() string {
	families, regions := s.Found.Families, s.Found.Regions
	if len(families)+len(regions) == 0 {
		return when(s.Settings.Method != "", "We found no "+when(s.MadeBy == "", "family and no ")+"shared region.")
	}
	doubtful := Doubtful(families) + Doubtful(regions)
	return sentences(
		fmt.Sprintf("We found %s%s.", when(families != nil, english.Count(len(families), "family")+" and "),
			english.Count(len(regions), when(s.Total.Units > 0, "shared ")+"region")),
		when(doubtful > 0, fmt.Sprintf("Of these, %d had %s, and should be confirmed.", doubtful, DoubtRule())),
		s.largest("family", families), s.largest("region", regions))
}

func (s *study) largest(noun string, classes []schemas.Family) string {
	if classes == nil {
		return ""
	}
	f := slices.MaxFunc(classes, func(a, b schemas.Family) int { return cmp.Compare(a.Size, b.Size) })
	return fmt.Sprintf("The largest %s (%s%s) had %s neurons", noun, shortName(f.Label), s.inPool(f.Pool),
		withInterval(f.Size, f.Low, f.High, tenths)) +
		when(f.Observed > 0, fmt.Sprintf("; %d neurons were called for its concepts together", f.Observed)) +
		when(f.Recordings > 0, ", from "+english.Count(f.Recordings, "recording")) +
		when(f.Subjects > 0 && s.Total.Subjects > 0, " in "+english.Count(f.Subjects, "subject")) +
		when(!math.IsNaN(f.Support), fmt.Sprintf(", and its support was %.0f%%", 100*f.Support)) + "."
}

func (s *study) shuffled() string {
	f := s.Found
	return when(f.Shuffles > 0, fmt.Sprintf("With shuffled labels, the analysis gave on average %.1f associated pairs, %.1f families "+
		"and %.1f shared regions.", f.ShuffledPairs, f.ShuffledFamilies, f.ShuffledRegions))
}

// Verdicts says what limits the structure, or its absence.
func (s *study) Verdicts() string {
	say := func(verdict assemblies.Verdict, what string) string {
		n := s.Found.Verdicts[verdict]
		text := when(s.Total.Pools > 1, fmt.Sprintf("In %d of %d pools ", n, s.Total.Pools)) + what + "."
		return when(n > 0, strings.ToUpper(text[:1])+text[1:])
	}
	return sentences(
		say(findings.Underpowered, "there were too few data to show structure, so its absence is no finding"),
		say(findings.NoStructure, "the study could have shown structure, and showed none"),
		say(findings.Failed, "the analysis failed"),
		say(assemblies.Ambiguous, "more than one diagram fitted"),
		say(assemblies.NoFit, "no diagram fitted, so its families and regions are unreliable"))
}

func tenths(x float64) string         { return fmt.Sprintf("%.1f", x) }
func percentage(share float64) string { return points(share) + "%" }
func points(share float64) string {
	return strings.Replace(fmt.Sprintf("%.1f", 100*share), "-", "−", 1)
}
func milliseconds(seconds float64) string { return fmt.Sprintf("%.0f ms", 1000*seconds) }

func withInterval(value, low, high float64, write func(float64) string) string {
	if math.IsNaN(value) {
		return "an unknown value"
	}
	return write(value) + when(!math.IsNaN(low+high), fmt.Sprintf(" (%s to %s)", write(low), write(high)))
}

// some lists the first items, and counts the rest.
func some(items []string) string {
	if more := len(items) - resultsNamed; more > 0 {
		items = append(slices.Clone(items[:resultsNamed]), english.Grouped(more)+" more in the tables")
	}
	if n := len(items) - 1; n > 0 {
		return strings.Join(items[:n], ", ") + " and " + items[n]
	}
	return strings.Join(items, "")
}
