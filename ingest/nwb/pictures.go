package nwb

import (
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"github.com/zeebo/xxh3"

	"neurovenn/ingest/hdf5"
	"neurovenn/internal/label"
)

// Pictures shows visit each of a file's stimulus images whose name is wanted.
// It passes over a name that differing images share.
func Pictures(path string, wanted func(name string) bool, visit func(name string, picture image.Image)) error {
	tree, err := hdf5.Open(path)
	if err != nil {
		return err
	}
	defer tree.Close() //nolint:errcheck // it was only read
	f := &file{File: tree}
	f.openAlbum()
	for name, images := range f.album {
		if !wanted(name) {
			continue
		}
		if digest, _, err := f.Picture(name); err != nil {
			return err
		} else if digest == "" {
			continue
		}
		picture, err := decodeImage(images[0])
		if err != nil {
			return err
		}
		visit(name, picture)
	}
	return nil
}

// decodeImage reads rows, columns and, if there are 3 or 4, channels. Values up
// to 255 are taken as they are; those up to 1, or beyond 255, are scaled to the highest.
func decodeImage(n *hdf5.Node) (image.Image, error) {
	shape := append(slices.Clone(n.Data.Shape), 1)
	rows, columns, channels := shape[0], shape[1], shape[2]
	values, err := n.Data.Floats()
	if err != nil {
		return nil, err
	}
	if len(values) == 0 || len(shape) > 4 || channels == 2 || channels > 4 {
		return nil, n.Errorf("has the shape %v, which is no picture's", n.Data.Shape)
	}
	scale := 1.0
	if highest := slices.Max(values); highest > 255 || highest <= 1 && highest > 0 {
		scale = 255 / highest
	}
	picture := image.NewNRGBA(image.Rect(0, 0, columns, rows))
	for i := range picture.Pix {
		pixel, channel := i/4, i%4
		picture.Pix[i] = 255 // opaque, unless there is a fourth channel
		if channel < 3 || channels == 4 {
			picture.Pix[i] = uint8(max(scale*values[pixel*channels+channel%channels], 0))
		}
	}
	return picture, nil
}

const maxPixelValues = 1 << 27

// openAlbum lists by name the images that the trials refer to, or else those of all the stimulus groups.
func (f *file) openAlbum() {
	groups := []*hdf5.Node{f.pictures}
	if f.pictures == nil {
		groups = slices.Concat(f.Top.Peek("stimulus/templates").Reachable(), f.Top.Peek("stimulus/presentation").Reachable())
		groups = slices.DeleteFunc(groups, func(n *hdf5.Node) bool { return !n.Is("Images") })
	}
	f.album = map[string][]*hdf5.Node{}
	for _, group := range groups {
		for _, image := range group.Reachable() {
			if name := label.Clean(image.Name()); image.Data != nil && len(image.Data.Shape) >= 2 {
				f.album[name] = append(f.album[name], image)
			}
		}
	}
}

// Picture implements [recording.Album].
func (f *file) Picture(name string) (digest, transposed string, err error) {
	if f.album == nil {
		f.openAlbum()
	}
	for _, image := range f.album[name] {
		other, turned, err := pixelDigests(image)
		if err != nil || digest != "" && other != digest {
			return "", "", err
		}
		digest, transposed = other, turned
	}
	return digest, transposed, nil
}

// pixelDigests depend on an image's shape and values, and not on their type. The second is that of its transpose.
func pixelDigests(image *hdf5.Node) (digest, transposed string, _ error) {
	if _, err := image.Array(maxPixelValues); err != nil {
		return "", "", err
	}
	pixels, err := pixelBytes(image.Data)
	if err != nil {
		return "", "", err
	}
	shape, turned := slices.Clone(image.Data.Shape), make([]byte, len(pixels))
	rows, columns := shape[0], shape[1]
	size := len(pixels) / max(1, rows*columns)
	for row := range rows * min(1, size) {
		for column := range columns {
			copy(turned[(column*rows+row)*size:][:size], pixels[(row*columns+column)*size:])
		}
	}
	shape[0], shape[1] = columns, rows
	return digestOf(image.Data.Shape, pixels), digestOf(shape, turned), nil
}

func digestOf(shape []int, pixels []byte) string {
	return fmt.Sprintf("%x", xxh3.Hash128(append(fmt.Append(nil, shape), pixels...)).Bytes())
}

// pixelBytes gives one byte for each value if they all fit, and else a float64.
func pixelBytes(a *hdf5.Array) ([]byte, error) {
	if a.Size == 1 {
		return a.Bytes()
	}
	values, err := a.Floats()
	if err != nil {
		return nil, err
	}
	pixels := make([]byte, len(values))
	for i, x := range values {
		if pixels[i] = byte(int64(x)); float64(pixels[i]) != x {
			return binary.Append(nil, binary.LittleEndian, values)
		}
	}
	return pixels, nil
}
