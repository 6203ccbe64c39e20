package columnar

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	pqfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
	pqschema "github.com/apache/arrow/go/v17/parquet/schema"
	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"
)

const (
	groupRows, groupBytes = 1 << 17, 1 << 24 // a row group ends with the record that brings it to either size

	// Pages stay within 64 KiB, which is Snappy's own block. Arrow clears several buffers of the next power of two for each.
	pageBytes = 60 << 10

	magic = "PAR1" // at both ends of a Parquet file
)

// Writer writes records to one new Parquet file. Their memory must not change before Close.
//
// It puts the file together from column chunks that are encoded already: just now, for the
// row group before, or in another file. The Arrow schema is not stored, so dictionary
// columns read back as plain strings: R cannot group a folder of parts whose dictionaries differ.
type Writer struct {
	out    *bufio.Writer // keeps the first error
	at     int64         // the file's length so far
	finish func() error

	schema     *pqschema.Schema
	properties *parquet.WriterProperties
	footer     *metadata.FileMetaDataBuilder

	pending     []arrow.Record // of the next row group
	rows, bytes int64
	series      *Series
}

// newWriter starts a file. Close ends with a call of finish.
func newWriter(out io.Writer, finish func() error, schema *arrow.Schema, meta Metadata) (w *Writer, err error) {
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false), parquet.WithStats(false),
		parquet.WithBatchSize(pageBytes / 8), parquet.WithDataPageSize(pageBytes),
	}
	for _, field := range WithCodedText(schema).Fields() {
		options = append(options, parquet.WithDictionaryFor(field.Name, field.Type.ID() == arrow.DICTIONARY))
	}
	w = &Writer{finish: finish, properties: parquet.NewWriterProperties(options...), series: &Series{}}
	w.out = bufio.NewWriterSize(struct{ io.Writer }{out}, 32<<10) // a file's own ReadFrom would bypass the buffer
	w.schema, err = pqarrow.ToParquet(schema, w.properties, pqarrow.DefaultWriterProps())
	var pairs metadata.KeyValueMetadata
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		_ = pairs.Append(key, meta[key]) // which leaves out what is not UTF-8
	}
	w.footer, w.at = metadata.NewFileMetadataBuilder(w.schema, w.properties, pairs), int64(len(magic))
	if _, _ = w.out.WriteString(magic); err != nil {
		return nil, errors.Join(err, finish())
	}
	return w, nil
}

// Write appends a record.
func (w *Writer) Write(record arrow.Record) error {
	record.Retain()
	w.pending, w.rows = append(w.pending, record), w.rows+record.NumRows()
	for _, column := range record.Columns() {
		w.bytes += int64(column.Data().SizeInBytes())
	}
	if w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	return w.flush()
}

// flush writes the pending records as a row group.
func (w *Writer) flush() error {
	pending, rows := w.pending, w.rows
	if w.pending, w.rows, w.bytes = nil, 0, 0; rows == 0 {
		return nil
	}
	if w.series.last == nil {
		w.series.last = make([]chunk, w.schema.NumColumns())
	}
	return w.addGroup(rows, func(i int, meta *metadata.ColumnChunkMetaDataBuilder) (io.ReaderAt, error) {
		chunk := &w.series.last[i]
		column, err := join(pending, i)
		if err == nil {
			err = chunk.encode(column, meta.Descr(), w.properties)
		}
		if err != nil {
			return nil, err
		}
		*meta.Contents().MetaData = *chunk.meta.Contents().MetaData
		return bytes.NewReader(chunk.Bytes()), nil
	})
}

// splice appends the row groups of a file without decoding them. It does nothing unless that is one with the same columns.
func (w *Writer) splice(path string) (spliced bool, err error) {
	in, err := os.Open(path)
	if err != nil {
		return false, nil // reading its rows will tell
	}
	defer in.Close() //nolint:errcheck // it is only read
	reader, err := pqfile.NewParquetReader(in)
	if err != nil || !reader.MetaData().Schema.Equals(w.schema) {
		return false, nil
	}
	err = w.flush()
	for _, group := range reader.MetaData().RowGroups {
		err = errors.Join(err, w.addGroup(group.NumRows, func(i int, meta *metadata.ColumnChunkMetaDataBuilder) (io.ReaderAt, error) {
			*meta.Contents().MetaData = *group.Columns[i].MetaData
			return in, nil
		}))
	}
	return true, err
}

// addGroup copies a chunk of each column. Find fills in a chunk's metadata, and returns the file in which its offsets count.
func (w *Writer) addGroup(rows int64, find func(column int, meta *metadata.ColumnChunkMetaDataBuilder) (io.ReaderAt, error)) error {
	group, plainBytes := w.footer.AppendRowGroup(), int64(0)
	for i := range w.schema.NumColumns() {
		builder := group.NextColumnChunk()
		from, err := find(i, builder)
		if err != nil {
			return err
		}
		meta := builder.Contents().MetaData
		start, size := meta.DataPageOffset, meta.TotalCompressedSize
		if meta.GetDictionaryPageOffset() > 0 {
			start, meta.DictionaryPageOffset = meta.GetDictionaryPageOffset(), new(w.at)
		}
		if n, err := w.out.ReadFrom(io.NewSectionReader(from, start, size)); err != nil || n != size {
			return cmp.Or(err, Damaged("a column runs past its end"))
		}
		meta.DataPageOffset += w.at - start
		w.at, plainBytes = w.at+size, plainBytes+meta.TotalUncompressedSize
	}
	group.SetNumRows(int(rows))
	return group.Finish(plainBytes, 0)
}

// Close writes the footer, and closes the file.
func (w *Writer) Close() error {
	flushErr := w.flush()
	footer, err := w.footer.Finish()
	if err = cmp.Or(flushErr, err); err == nil {
		for _, group := range footer.RowGroups {
			group.Ordinal = nil // it is optional, and has only 16 bits
		}
		var size int64
		size, err = footer.WriteTo(w.out, nil)
		_, _ = w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	}
	return errors.Join(cmp.Or(err, w.out.Flush()), w.finish())
}

// Series writes parts of one table, of one record each. Parts repeat whole columns, as
// each block of units does the trials, and such a column is encoded only once.
// The zero value is ready.
type Series struct{ last []chunk }

// Write writes the next part.
func (s *Series) Write(out Folder, file string, record arrow.Record) error {
	w, err := out.Create(file, record.Schema(), nil)
	if err != nil {
		return err
	}
	w.series = s
	return errors.Join(w.Write(record), w.Close())
}

// WriteRecord writes a file of one record.
func WriteRecord(out Folder, file string, record arrow.Record) error {
	return new(Series).Write(out, file, record)
}

// chunk is a column's encoded pages, where they would lie in a file of their own.
type chunk struct {
	bytes.Buffer
	meta   *metadata.ColumnChunkMetaDataBuilder
	digest string // of its values
}

// Tell is how Arrow learns where a page begins.
func (c *chunk) Tell() int64 { return int64(c.Len()) }

// encode makes the chunk hold some values, unless it does.
func (c *chunk) encode(values arrow.Array, column *pqschema.Column, properties *parquet.WriterProperties) error {
	digest := digestOf(values.Data())
	if digest == c.digest {
		return nil
	}
	c.Reset()
	c.WriteString(magic)
	c.meta, c.digest = metadata.NewColumnChunkMetaDataBuilder(properties, column), ""
	pages, err := pqfile.NewPageWriter(c, compress.Codecs.Snappy, 0, c.meta, 0, 0, memory.DefaultAllocator, false, nil, nil)
	if err != nil {
		return err
	}
	var defined []int16 // Parquet's definition levels: 1 for a value, and 0 for a null
	if column.MaxDefinitionLevel() > 0 {
		defined = slices.Repeat([]int16{1}, values.Len())
		for row, nulls := 0, values.NullN(); nulls > 0; row++ {
			if values.IsNull(row) {
				defined[row], nulls = 0, nulls-1
			}
		}
	}
	w, ctx := pqfile.NewColumnChunkWriter(c.meta, fastSnappy{pages}, properties), pqarrow.NewArrowWriteContext(context.Background(), nil)
	if err = errors.Join(pqarrow.WriteArrowToColumn(ctx, w, values, defined, nil, defined != nil), w.Close()); err == nil {
		c.digest = digest
	}
	return err
}

// fastSnappy compresses pages in the buffer that it is given, where Arrow's own slower encoder allocates one for each.
type fastSnappy struct{ pqfile.PageWriter }

func (fastSnappy) Compress(buffer *bytes.Buffer, page []byte) []byte {
	buffer.Grow(s2.MaxEncodedLen(len(page)))
	return s2.EncodeSnappy(buffer.AvailableBuffer()[:buffer.Available()], page)
}

// digestOf identifies an array by its memory.
func digestOf(data arrow.ArrayData) string {
	text := fmt.Sprint(data.Offset(), data.Len(), data.NullN())
	for _, buffer := range data.Buffers() {
		if buffer != nil && data.NullN() < data.Len() {
			text += fmt.Sprint(xxh3.Hash128(buffer.Bytes()))
		}
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		text += digestOf(data.Dictionary())
	}
	return text
}
