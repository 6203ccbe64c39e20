// Package schemas states every table's columns, their types and their meaning,
// once. Each table is a row struct; its Arrow schema and its page in the manual
// are derived from the struct's tags.
package schemas

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"neurovenn/internal/seq"
)

// FormatVersion numbers the layout of an output folder and its tables. It rises
// when an older reader could misread them; a new column does not raise it.
//
// Format 2 has stale recordings and tasks, which a reader of format 1 would drop and pool.
const FormatVersion = 2

// Keys of every table's metadata.
const (
	FormatKey   = "neurovenn.format_version"
	VersionKey  = "neurovenn.version"
	SettingsKey = "neurovenn.settings"
)

// Column describes one column, and where a row struct keeps it.
//
// In a row struct, a nullable column's null is "", NaN or -1.
type Column struct {
	Name     string
	Type     arrow.DataType
	Nullable bool
	Doc      string
	Field    int // index of the struct's field
	Element  int // index within that field if it is an array, else -1
}

// Layout describes one table.
type Layout struct {
	Name    string
	Row     string // what one row stands for
	Note    string // what else a reader must know, in Markdown
	Parts   bool   // stored as a folder of files
	Columns []Column

	file string // if it is not the table's own
}

// Table is a Layout whose rows are values of Row.
type Table[Row any] struct{ Layout }

// File returns the table's name in an output folder.
func (l Layout) File() string { return cmp.Or(l.file, l.Name+".parquet") }

// Part returns t as it is stored in the part of a name, or whole for "".
func (t Table[Row]) Part(name string) Table[Row] {
	if name != "" {
		t.file = t.File() + "/" + name + ".parquet"
	}
	return t
}

// Only returns t with just the named columns, which are quicker to read. The other fields of its rows are zero.
func (t Table[Row]) Only(names ...string) Table[Row] {
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return !slices.Contains(names, c.Name) })
	if len(t.Columns) != len(names) {
		panic(fmt.Sprintf("schemas: %s lacks one of %v", t.Name, names))
	}
	return t
}

// Names returns the names of the columns.
func (l Layout) Names() []string {
	return seq.Map(l.Columns, func(c Column) string { return c.Name })
}

// Arrow returns the table's schema.
func (l Layout) Arrow() *arrow.Schema {
	fields := seq.Map(l.Columns, func(c Column) arrow.Field { return arrow.Field{Name: c.Name, Type: c.Type, Nullable: c.Nullable} })
	return arrow.NewSchema(fields, nil)
}

// Numbered returns t with only the first n of its numbered columns.
func (t Table[Row]) Numbered(n int) Table[Row] {
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.Element >= n })
	return t
}

// define fills in a layout's columns from the tags `col:"name[,null]"` and
// `doc:"meaning"`. An array gives the columns name_1, name_2 and so on.
func define[Row any](l Layout) Table[Row] {
	for field := range reflect.TypeFor[Row]().Fields() {
		name, nullable := strings.CutSuffix(field.Tag.Get("col"), ",null")
		column := Column{Name: name, Nullable: nullable, Doc: field.Tag.Get("doc"), Field: field.Index[0], Element: -1}
		if field.Type.Kind() != reflect.Array {
			column.Type = arrowType(field.Type)
			l.Columns = append(l.Columns, column)
			continue
		}
		column.Type = arrowType(field.Type.Elem())
		for i := range field.Type.Len() {
			column.Name, column.Element = fmt.Sprintf("%s_%d", name, i+1), i
			l.Columns = append(l.Columns, column)
		}
	}
	return Table[Row]{l}
}

// arrowType admits only what pandas and R both read without surprises.
func arrowType(t reflect.Type) arrow.DataType {
	switch t.Kind() {
	case reflect.String:
		return arrow.BinaryTypes.String
	case reflect.Bool:
		return arrow.FixedWidthTypes.Boolean
	case reflect.Int:
		return arrow.PrimitiveTypes.Int32
	case reflect.Float64:
		return arrow.PrimitiveTypes.Float64
	}
	panic("schemas: no column type for " + t.String())
}
