package tables

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// WriteUnits writes one recording's units, followed by its file's own columns.
func WriteUnits(out columnar.Folder, units []schemas.Unit, own []recording.Column) error {
	record := columnar.Encode(schemas.Units, units)
	fields, columns := record.Schema().Fields(), record.Columns()
	for _, c := range own {
		name := c.Name
		for fieldIndex(fields, name) >= 0 {
			name = "file_" + name
		}
		column := ownColumn(c)
		fields = append(fields, arrow.Field{Name: name, Type: column.DataType(), Nullable: true})
		columns = append(columns, column)
	}
	return columnar.WriteRecord(out, schemas.Units.File(), array.NewRecord(arrow.NewSchema(fields, nil), columns, -1))
}

func ownColumn(c recording.Column) arrow.Array {
	switch {
	case c.Flags != nil:
		return columnar.Flags(c.Flags)
	case c.Numbers != nil:
		return columnar.Numbers(c.Numbers)
	default:
		return columnar.Texts(c.Texts, nil)
	}
}

// Units is one recording's table of units.
type Units struct {
	Rows    []schemas.Unit
	records []arrow.Record // which also have its file's own columns
}

// ReadUnits reads what [WriteUnits] wrote.
func ReadUnits(ctx context.Context, in columnar.Folder) (units Units, err error) {
	err = in.Scan(ctx, schemas.Units.File(), func(record arrow.Record) (err error) {
		record.Retain()
		units.records = append(units.records, record)
		units.Rows, err = columnar.Decode(units.Rows, schemas.Units, record)
		return err
	})
	return units, err
}

// JoinUnits writes the units of several recordings as one table, with the own columns of them all.
func JoinUnits(out columnar.Folder, parts []Units) error {
	own := unionOfOwnFields(parts)
	schema := arrow.NewSchema(append(columnar.WithCodedText(schemas.Units.Arrow()).Fields(), own...), nil)
	w, err := out.Create(schemas.Units.File(), schema, nil)
	if err != nil {
		return err
	}
	for _, part := range parts {
		rows := part.Rows
		for _, record := range part.records {
			columns := columnar.Encode(schemas.Units, rows[:record.NumRows()]).Columns()
			for _, field := range own {
				columns = append(columns, conform(record, field))
			}
			if err := w.Write(array.NewRecord(schema, columns, record.NumRows())); err != nil {
				return errors.Join(err, w.Close())
			}
			rows = rows[record.NumRows():]
		}
	}
	return w.Close()
}

func unionOfOwnFields(parts []Units) (fields []arrow.Field) {
	ours := schemas.Units.Arrow()
	for _, part := range parts {
		for _, record := range part.records {
			for _, field := range record.Schema().Fields() {
				if at := fieldIndex(fields, field.Name); at < 0 && !ours.HasField(field.Name) {
					fields = append(fields, arrow.Field{Name: field.Name, Type: field.Type, Nullable: true})
				} else if at >= 0 && !arrow.TypeEqual(fields[at].Type, field.Type) {
					fields[at].Type = arrow.BinaryTypes.String
				}
			}
		}
	}
	return fields
}

// conform returns a record's column as field wants it: as it is, as text, or all null.
func conform(record arrow.Record, field arrow.Field) arrow.Array {
	at := record.Schema().FieldIndices(field.Name)
	if len(at) == 0 {
		return array.MakeArrayOfNull(memory.DefaultAllocator, field.Type, int(record.NumRows()))
	}
	column := record.Column(at[0])
	if arrow.TypeEqual(column.DataType(), field.Type) {
		return column
	}
	return columnar.Texts(seq.Make(column.Len(), column.ValueStr), seq.Make(column.Len(), column.IsValid))
}

func fieldIndex(fields []arrow.Field, name string) int {
	return slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == name })
}
