package longform

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/recording"
)

// places are the columns within which a lab may number its units, widest first.
var places = []string{"probe", "shank", "tetrode", "electrode", "channel", "wire"}

// placeName matches the spellings of a place, such as ch, ChannelID and electrode_name. Their first two letters tell which it is.
var placeName = regexp.MustCompile(`^(` + strings.Join(places, "|") + `|ch|chan|chn|elec)[ _.-]?(id|name|label|number|num|no|nr|index|idx)?$`)

// findColumn returns the position of a column, or -1. A place may have any of its spellings.
func findColumn(file stored, name string) int {
	if at := file.find(name); at >= 0 || !slices.Contains(places, name) {
		return at
	}
	for _, own := range file.columns() {
		if m := placeName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(own))); m != nil && name[:2] == m[1][:2] {
			return file.find(own)
		}
	}
	return -1
}

// traits are the columns that say something of a unit, as in a unit list.
var traits = []string{"subject", "area", "quality"}

// keys is a vector that numbers each row's unit together with its places, whose codes are the digits.
type keys struct {
	*Recording
	digits []*column // the unit's is last
}

func (r *Recording) keys() keys {
	k := keys{Recording: r}
	for _, name := range append(slices.Clone(places), unit) {
		if c := r.table.column(name); c != nil {
			k.digits = append(k.digits, c)
		}
	}
	return k
}

func (k keys) Len() int { return k.vector(unit).Len() }

func (k keys) Read(dst []float64, start int) error {
	err := k.vector(unit).Read(dst, start)
	base, codes := float64(len(k.table.column(unit).texts)), []float64(nil)
	for _, c := range slices.Backward(k.digits[:len(k.digits)-1]) {
		codes = slices.Grow(codes[:0], len(dst))[:len(dst)]
		err = cmp.Or(err, k.vector(c.name).Read(codes, start))
		for i, code := range codes {
			if !math.IsNaN(code) {
				dst[i] += base * (code + 1)
			}
		}
		base *= float64(len(c.texts) + 1)
	}
	return err
}

// name returns the places, joined, and the unit that a key stands for.
func (k keys) name(key float64) (place, id string) {
	ids, rest := k.table.column(unit).texts, int(key)
	id, rest = ids[rest%len(ids)], rest/len(ids)
	for _, c := range slices.Backward(k.digits[:len(k.digits)-1]) {
		if code := rest % (len(c.texts) + 1); code > 0 {
			place = strings.TrimSuffix(c.texts[code-1]+"_"+place, "_")
		}
		rest /= len(c.texts) + 1
	}
	return place, id
}

// listUnits gives u the units that some groups are keyed by, in order of id, and returns their keys.
// Where one id recurs in several places, the place is part of every unit's id.
func (k keys) listUnits(u *recording.Units, groups *format.Groups) ([]float64, error) {
	all, trains, recurs := groups.IDs(), map[float64]recording.Train{}, map[string]int{}
	var words []float64
	widest, last := 0, k.digits[max(0, len(k.digits)-2)].name
	for _, key := range all {
		place, id := k.name(key)
		trains[key], recurs[id] = recording.Train{ID: id, Electrode: place}, recurs[id]+1
		if widest = max(widest, recurs[id]); !label.IsNumber(id) {
			words = append(words, key)
		}
	}
	switch isProbe := last == "probe" || last == "shank"; {
	case len(words) == 1 && len(all) > 1 && groups.Vector(words[0]).Len() == 1:
		return nil, fmt.Errorf("one row has the unit %.40q, where all others have a number; correct it, or leave it out", trains[words[0]].ID)
	case widest > 1 && !isProbe && k.strays(all):
		return nil, fmt.Errorf("some units have rows on more than one %s, so it is unclear whether that is part of a unit's name; "+
			"if it is, put it into the column unit, and if it is each spike's own, remove the column", last)
	default:
		for key, t := range trains {
			if widest > 1 {
				t.ID = t.Electrode + "_" + t.ID
			}
			if isProbe {
				t.Electrode = ""
			}
			trains[key] = t
		}
	}
	if widest > 1 {
		u.Notes = append(u.Notes, "the units are numbered anew on each "+last+", so that is part of their source_id")
	}
	slices.SortFunc(all, func(a, b float64) int {
		x, _ := label.Number(trains[a].ID)
		y, _ := label.Number(trains[b].ID)
		if words == nil && x != y {
			return cmp.Compare(x, y)
		}
		return label.Compare(trains[a].ID, trains[b].ID)
	})
	for _, key := range all {
		u.Trains = append(u.Trains, trains[key])
	}
	return all, k.readTraits(u, all)
}

// strays reports whether ids recur on the narrowest places of a wider one, but on at most half: numbers that start anew recur on most.
func (k keys) strays(all []float64) bool {
	ids, narrowest := len(k.table.column(unit).texts), len(k.digits[len(k.digits)-2].texts)+1
	recurs, widest, placed, sum := map[[2]int]int{}, map[int]int{}, map[int]bool{}, 0
	for _, key := range all {
		place := int(key) / ids
		wider := place / narrowest
		id := [2]int{wider, int(key) % ids}
		if recurs[id], placed[place] = recurs[id]+1, true; recurs[id] > widest[wider] {
			widest[wider], sum = recurs[id], sum+1
		}
	}
	return sum > len(widest) && 2*sum <= len(placed)
}

// readTraits gives the units of some keys their subject, area and quality.
func (k keys) readTraits(u *recording.Units, all []float64) error {
	for _, name := range traits {
		c := k.table.column(name)
		if c == nil {
			continue
		}
		shown, err := k.labelsBy(k, c, func(_ float64, a, b string) error { return fmt.Errorf("a unit has both the %s %q and %q", name, a, b) })
		column := recording.Column{Name: name}
		for _, key := range all {
			column.Texts = append(column.Texts, shown[key])
		}
		switch values := label.Distinct(column.Texts); {
		case name == "quality" && err != nil: // it is each spike's own
			u.Notes = append(u.Notes, "the column quality is left out: "+err.Error())
		case err != nil:
			return err
		case name == "subject" && len(values) > 1:
			return fmt.Errorf("it has the subjects %s; tell their recordings apart with a column named recording", label.List(values, 3))
		case name == "subject":
			u.Subject = strings.Join(values, "")
		case name == "quality":
			u.Carried = append(u.Carried, name)
			fallthrough
		default:
			u.Table.Name, u.Table.Columns = "the table", append(u.Table.Columns, column)
		}
	}
	return nil
}

// labelsBy returns the label that a column has for each value of a vector. A row that has none says nothing.
func (r *Recording) labelsBy(by format.Vector, c *column, conflict func(value float64, a, b string) error) (map[float64]string, error) {
	shown := map[float64]string{}
	return shown, format.Blocks(format.Block, []format.Vector{by, r.vector(c.name)}, func(values [][]float64, _ int) error {
		for i, value := range values[0] {
			was, seen := shown[value]
			if code := values[1][i]; math.IsNaN(code) && !seen {
				shown[value] = ""
			} else if math.IsNaN(code) || was == c.texts[int(code)] {
				continue
			} else if shown[value] = c.texts[int(code)]; was != "" {
				return conflict(value, was, shown[value])
			}
		}
		if len(shown) > recording.MaxTrials {
			return fmt.Errorf("it has more than the limit of %d trials", recording.MaxTrials)
		}
		return nil
	})
}
