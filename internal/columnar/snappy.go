package columnar

import (
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// UseFastSnappy makes all of Arrow in this process compress Snappy pages with a
// faster encoder, and in the buffer that it is given: Arrow's own allocates one
// for every page. The format is the same. Call it before any other Parquet work.
func UseFastSnappy() {
	if codec, err := compress.GetCodec(compress.Codecs.Snappy); err == nil {
		compress.RegisterCodec(compress.Codecs.Snappy, fastCodec{codec})
	}
}

type fastCodec struct{ compress.Codec }

func (fastCodec) EncodeLevel(dst, src []byte, _ int) []byte {
	return s2.EncodeSnappy(dst[:cap(dst)], src)
}
