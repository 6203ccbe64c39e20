package report

import (
	"encoding/json"
	"math"
	"strconv"

	"neurovenn/assemblies"
	"neurovenn/export/figures"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// data is the extract of the tables that the page's script draws from.
// page/data.d.ts is generated from these types.
type data struct {
	Kind   string                  `json:"kind"`
	Doubt  string                  `json:"doubt"` // what a doubtful class has
	Bare   bool                    `json:"bare"`  // a diagram from a table of intersections, which has no timing
	Timing timing                  `json:"timing"`
	Order  int                     `json:"order"` // 0 before intersect
	FDR    float64                 `json:"fdr"`
	Alpha  float64                 `json:"alpha"`
	Areas  list[row[schemas.Area]] `json:"areas"`
	Pools  []*storedPool           `json:"pools"`

	Dynamics []*dynamics `json:"dynamics,omitempty"`
	Changes  changes     `json:"changes"`
}

// storedPool is what the page tells of a pool. Its lists are in falling order of importance,
// so that any can be cut short. Items refer to each other by ID, and not by position.
type storedPool struct {
	Name           shortened          `json:"name"`
	Verdict        assemblies.Verdict `json:"verdict"`
	Standing       string             `json:"standing"`
	Explanation    string             `json:"explanation"`
	Advice         []string           `json:"advice,omitempty"`
	Order          int                `json:"order"` // of its largest intersections
	Doubtful       bool               `json:"doubtful"`
	Recordings     int                `json:"recordings"`
	RecordingNames []shortened        `json:"recordingNames,omitempty"`
	Nonselective   int                `json:"nonselective"`
	ConceptCells   int                `json:"conceptCells"`
	Evidence       [evidenceBins]int  `json:"evidence"` // tests by z-score
	Associated     int                `json:"associated"`
	Neurons        int                `json:"neurons"` // −1 if not known

	Groups      list[row[schemas.GroupOverlap]]    `json:"groups"`
	Differences list[row[schemas.GroupDifference]] `json:"differences"`
	Decoding    list[row[schemas.Accuracy]]        `json:"decoding"`

	Concepts     list[*concept]     `json:"concepts"`
	Shown        list[[]int]        `json:"shown"` // sets of concepts that some neuron saw together
	Families     list[family]       `json:"families"`
	Regions      list[*region]      `json:"regions"`
	Alternatives list[*alternative] `json:"alternatives"`
	Pairs        list[*pair]        `json:"pairs"`
	Triples      list[triple]       `json:"triples"`
	Confusions   list[*square]      `json:"confusions"`
	Similarities list[*square]      `json:"similarities"`
	Cells        list[*cell]        `json:"cells"`  // units with a call, a family, or a region that has concepts
	Others       list[*cell]        `json:"others"` // the other units, so that each can be looked up
	Closest      list[nearMiss]     `json:"closest"`
	Details      list[*detail]      `json:"details"`

	Count    struct{ Units, Families, Regions, Doubtful int } `json:"-"` // the last three are of its findings
	row      schemas.Pool
	concepts map[string]*concept
	misses   []figures.Miss
}

type concept struct {
	ID       int      `json:"id"`
	Name     string   `json:"name"`
	Called   int      `json:"called"` // neurons, or units before intersect
	Tested   int      `json:"tested"`
	Size     estimate `json:"size"`
	Partners int      `json:"partners"` // concepts that it is associated with

	inClass bool // in a family, or in a shared region
	rank    int
}

// concept returns the concept of that name, adding it if it is new.
func (p *storedPool) concept(name string) *concept {
	if p.concepts[name] == nil {
		p.concepts[name] = &concept{ID: len(p.concepts), Name: name, Size: exactly(math.NaN())}
		p.Concepts.add(p.concepts[name])
	}
	return p.concepts[name]
}

func (p *storedPool) ids(names []string) []int {
	return seq.Map(names, func(name string) int { return p.concept(name).ID })
}

// row is a row of a small table, which the page holds whole, under the columns' names.
type row[Row any] struct {
	table  *schemas.Table[Row]
	values Row
}

func (r row[Row]) MarshalJSON() ([]byte, error) {
	record, cells := columnar.Encode(*r.table, []Row{r.values}), map[string]any{}
	for i, column := range record.Columns() {
		cell := column.GetOneForMarshal(0)
		if x, isNumber := cell.(float64); isNumber {
			cell = maybe(x)
		}
		cells[record.ColumnName(i)] = cell
	}
	return json.Marshal(cells)
}

func rowOf[Row any](table *schemas.Table[Row], values Row) row[Row] { return row[Row]{table, values} }

// shortened is a name that is written as the plain HTML writes it, whose links hold it.
type shortened string

func (n shortened) String() string               { return shortName(string(n)) }
func (n shortened) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// Numbers are written no longer than the page needs.
type (
	rounded  float64
	maybe    float64  // null if it is NaN
	rough    float64  // a maybe with three digits
	estimate [3]maybe // a value, and the ends of its 95% interval
)

func (x rounded) MarshalJSON() ([]byte, error) { return maybe(x).MarshalJSON() }

func (x rough) MarshalJSON() ([]byte, error) {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'g', 3, 64), 64)
	return maybe(short).MarshalJSON()
}

func (x maybe) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
		return []byte("null"), nil
	}
	if math.Abs(float64(x)) >= 1000 {
		return strconv.AppendFloat(nil, float64(x), 'f', 3, 64), nil
	}
	return strconv.AppendFloat(nil, float64(x), 'g', 6, 64), nil
}

func within(value, low, high float64) estimate {
	return estimate{maybe(value), maybe(low), maybe(high)}
}
func exactly(value float64) estimate { return within(value, math.NaN(), math.NaN()) }
func unknown() maybe                 { return maybe(math.NaN()) }
