package longform

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/recording"
)

// places are the columns within which a lab may number its units, widest first.
var places = []string{"probe", "shank", "tetrode", "electrode", "channel", "wire"}

// placeName matches the spellings of a place, such as ch, ChannelID and electrode_name.
var placeName = regexp.MustCompile(
	`^(` + strings.Join(places, "|") + `|ch|chan|chn|elec)[ _.-]?(id|name|label|number|num|no|nr|index|idx)?$`)

// spellsPlace reports whether a column's name is a spelling of a place, whose first two letters tell which it is.
func spellsPlace(column, place string) bool {
	column = strings.ToLower(strings.TrimSpace(column))
	return slices.Contains(places, place) && placeName.MatchString(column) && column[:2] == place[:2]
}

// traits are the columns that say something of a unit, as in a unit list.
var traits = []string{"subject", "area", "quality"}

// Units implements [recording.Source]. They come in ascending order of id.
func (r *Recording) Units() (*recording.Units, error) {
	if r.table.column(count) != nil {
		return r.countedUnits()
	}
	u := &recording.Units{Name: "the table's column time", Single: r.table.column(time).single.Load()}
	values, err := r.listUnits(u, r.table.present(time))
	for i, own := range values {
		u.Trains[i].Len, u.Trains[i].Read = own[0].Len, own[0].Read
	}
	return u, err
}

// keys is a vector that numbers each row's unit together with its places. Their codes are its digits, and the unit's is last.
type keys struct {
	*Recording
	unit   *column
	places []*column
}

func (k keys) Len() int { return k.vector(k.unit).Len() }

func (k keys) Read(dst []float64, start int) error {
	err, base := k.vector(k.unit).Read(dst, start), float64(len(k.unit.texts))
	for _, c := range slices.Backward(k.places) {
		codes := make([]float64, len(dst))
		err = cmp.Or(err, k.vector(c).Read(codes, start))
		floats.AddScaled(dst, base, codes)
		base *= float64(len(c.texts))
	}
	return err
}

// train returns the unit that a key stands for, with its places joined as its electrode.
func (k keys) train(key float64) recording.Train {
	t, rest := recording.Train{ID: k.unit.texts[int(key)%len(k.unit.texts)]}, int(key)/len(k.unit.texts)
	for _, c := range slices.Backward(k.places) {
		if place := c.texts[rest%len(c.texts)]; place != "" {
			t.Electrode = strings.TrimSuffix(place+"_"+t.Electrode, "_")
		}
		rest /= len(c.texts)
	}
	return t
}

// listUnits gives u its units, in order of id, and returns each one's values in some columns.
// Where one id recurs in several places, the place is part of every unit's id.
func (r *Recording) listUnits(u *recording.Units, columns []*column) (values [][]recording.Train, err error) {
	k, groups := keys{r, r.table.column(unit), r.table.present(places...)}, make([]*format.Groups, len(columns))
	for i, c := range columns {
		if groups[i], err = r.table.shelf.Regroup(r.vector(c), k); err != nil {
			return nil, fmt.Errorf("%s: %w", unit, err)
		}
	}
	all, trains, ids := groups[0].IDs(), map[float64]*recording.Train{}, map[string]bool{}
	var words []float64
	for _, key := range all {
		t := k.train(key)
		if trains[key], ids[t.ID] = &t, true; !label.IsNumber(t.ID) {
			words = append(words, key)
		}
	}
	recurs, narrowest := len(ids) < len(all), ""
	for _, c := range k.places {
		narrowest = c.name
	}
	isProbe := narrowest == "probe" || narrowest == "shank"
	switch {
	case len(words) == 1 && len(all) > 1 && groups[0].Vector(words[0]).Len() == 1:
		return nil, fmt.Errorf("one row has the unit %.40q, where all others have a number; correct it, or leave it out",
			trains[words[0]].ID)
	case recurs && !isProbe && k.recursOnFew(all):
		return nil, fmt.Errorf("some units have rows on more than one %s, so it is unclear whether that is part of a unit's name; "+
			"if it is, put it into the column unit, and if it is each spike's own, remove the column", narrowest)
	case recurs:
		u.Notes = append(u.Notes, "the units are numbered anew on each "+narrowest+", so that is part of their source_id")
	}
	for _, t := range trains {
		if recurs {
			t.ID = t.Electrode + "_" + t.ID
		}
		if isProbe {
			t.Electrode = ""
		}
	}
	slices.SortFunc(all, func(a, b float64) int {
		x, _ := label.Number(trains[a].ID)
		y, _ := label.Number(trains[b].ID)
		if words == nil && x != y {
			return cmp.Compare(x, y)
		}
		return label.Compare(trains[a].ID, trains[b].ID)
	})
	u.IDColumn, values = unit, make([][]recording.Train, len(all))
	for i, key := range all {
		u.Trains = append(u.Trains, *trains[key])
		values[i] = seq.Map(groups, func(g *format.Groups) recording.Train { return g.Train(key) })
	}
	return values, k.readTraits(u, all)
}

// recursOnFew reports whether ids recur on the narrowest places of a wider one, but on at most half.
// Numbers that start anew recur on most.
func (k keys) recursOnFew(all []float64) bool {
	ids, narrowest := len(k.unit.texts), len(k.places[len(k.places)-1].texts)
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
	for _, c := range k.table.present(traits...) {
		shown, err := k.labelsBy(k, c, func(_ float64, a, b string) error {
			return fmt.Errorf("a unit has both the %s %q and %q", c.name, a, b)
		})
		column := shown.column(c.name, all)
		switch values := label.Distinct(column.Texts); {
		case c.name == "quality" && err != nil: // it is each spike's own
			u.Notes = append(u.Notes, "the column quality is left out: "+err.Error())
		case err != nil:
			return err
		case c.name == "subject" && len(values) > 1:
			return fmt.Errorf("it has the subjects %s; tell their recordings apart with a column named recording", label.List(values, 3))
		case c.name == "subject":
			u.Subject = strings.Join(values, "")
		case c.name == "quality":
			u.Carried = append(u.Carried, c.name)
			fallthrough
		default:
			u.Table.Name, u.Table.Columns = "the table", append(u.Table.Columns, column)
		}
	}
	return nil
}

// labels has one for each unit's key, or for each trial's number.
type labels map[float64]string

func (l labels) column(name string, rows []float64) recording.Column {
	return recording.Column{Name: name, Texts: seq.Map(rows, func(row float64) string { return l[row] })}
}

// labelsBy returns the label that a column has for each value of a vector. A row that has none says nothing.
func (r *Recording) labelsBy(by format.Vector, c *column, conflict func(value float64, a, b string) error) (labels, error) {
	shown := labels{}
	return shown, format.Blocks(format.Block, []format.Vector{by, r.vector(c)}, func(values [][]float64, _ int) error {
		for i, value := range values[0] {
			if was, text := shown[value], c.texts[int(values[1][i])]; was == "" {
				shown[value] = text
			} else if text != "" && text != was {
				return conflict(value, was, text)
			}
		}
		if len(shown) > recording.MaxTrials {
			return fmt.Errorf("it has more than the limit of %d trials", recording.MaxTrials)
		}
		return nil
	})
}
