package simulate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
)

// familyWeight is the size of a random family beside a random region, which has 1 to 2.5.
const familyWeight = 4

// drawFamilies deals the concepts, shuffled, into families of nearly equal length. Crossed
// families are the rows and the columns of a grid, as people and views are.
func (s Study) drawFamilies(random *rand.Rand) []assemblies.Family {
	if s.Families == 0 {
		return nil
	}
	families, rows := make([]assemblies.Family, s.Families), s.familyRows()
	for i, concept := range random.Perm(s.Concepts) {
		homes := []int{i % rows}
		if s.Crossed {
			homes = append(homes, rows+i/rows%(s.Families-rows))
		}
		for _, home := range homes {
			families[home].Concepts = append(families[home].Concepts, concept)
		}
	}
	for i := range families {
		f := &families[i]
		slices.Sort(f.Concepts)
		k := len(f.Concepts)
		f.Shares, f.Size = slices.Repeat([]float64{max(s.Breadth, 1/float64(k))}, k), familyWeight
	}
	return families
}

// familyRows is the number of families that share no concept.
func (s Study) familyRows() int {
	if s.Crossed {
		return (s.Families + 1) / 2
	}
	return s.Families
}

// themeSize consecutive concepts share a theme, and most regions lie within one.
const themeSize = 6

const nouns = `
	cat dog horse rabbit fox owl
	apple pear cherry lemon grape peach
	piano violin drum flute guitar harp
	bridge tower castle lighthouse windmill barn
	bicycle train ship tractor airplane canoe
	hammer saw wrench drill ladder shovel
	river mountain forest desert island glacier
	chair table lamp sofa mirror clock
	hat scarf boot glove coat belt
	rose tulip daisy cactus fern oak
	whale crab octopus shark seal starfish
	bread cheese soup pizza rice honey
	moon sun comet planet galaxy rocket
	kettle spoon cup oven bowl whisk
	rain snow fog rainbow lightning tornado
	bee ant moth beetle spider snail`

// names returns those given, or else the nouns, which are numbered once they run out.
func (s Study) names() []string {
	if s.Names != nil {
		return s.Names
	}
	words := strings.Fields(nouns)
	return seq.Make(s.Concepts, func(i int) string {
		return words[i%len(words)] + english.If(i >= len(words), fmt.Sprint("_", i/len(words)+1))
	})
}

// drawRegions goes round the themes, drawing a set from each. Some sets reach
// into another theme, and a set that is taken is changed until it is new.
func (s Study) drawRegions(random *rand.Rand) assemblies.Diagram {
	themes := random.Perm((s.Concepts + themeSize - 1) / themeSize)
	taken := map[string]bool{assemblies.Set(nil).Key(): true}
	diagram := make(assemblies.Diagram, s.Regions)
	for i := range diagram {
		first := themes[i%len(themes)] * themeSize
		set := drawSet(random, first, min(first+themeSize, s.Concepts))
		if random.IntN(5) == 0 {
			set = set.Union(assemblies.Set{random.IntN(s.Concepts)})
		}
		for taken[set.Key()] || len(set) == s.Concepts { // a unit that responds to everything is no concept cell
			set = set.Flip(random.IntN(s.Concepts))
		}
		taken[set.Key()] = true
		diagram[i] = assemblies.Region{Concepts: set, Size: 1 + 1.5*random.Float64()}
	}
	return diagram
}

// drawSet draws from the concepts in [first, end): one, and then more with falling odds.
func drawSet(random *rand.Rand, first, end int) (set assemblies.Set) {
	for more := 1.0; len(set) < end-first && random.Float64() < more; more *= 0.8 {
		for size := len(set); len(set) == size; {
			set = set.Union(assemblies.Set{first + random.IntN(end-first)})
		}
	}
	return set
}
