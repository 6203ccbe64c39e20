package ingest

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"neurovenn/ingest/hdf5"
)

const maxPixelValues = 1 << 27

// album finds a file's images by name.
type album map[string][]*node

// openAlbum lists the images in the given groups, or else in all of the file's stimulus groups.
func openAlbum(top *node, groups []*node) album {
	if groups == nil {
		groups = slices.Concat(top.peek("stimulus/templates").reachable(), top.peek("stimulus/presentation").reachable())
		groups = slices.DeleteFunc(groups, func(n *node) bool { return !n.is("Images") })
	}
	a := album{}
	for _, group := range groups {
		for _, image := range group.reachable() {
			if image.data != nil && len(image.data.Shape) >= 2 {
				name := cleanLabel(image.name())
				a[name] = append(a[name], image)
			}
		}
	}
	return a
}

// digest identifies the pixels of the image of that name. It is empty unless there is just one such image.
func (a album) digest(name string) (digest string, err error) {
	for _, image := range a[name] {
		other, err := pixelDigest(image)
		if err != nil || digest != "" && other != digest {
			return "", err
		}
		digest = other
	}
	return digest, nil
}

// pixelDigest depends on an image's shape and values, and not on how they are stored.
func pixelDigest(image *node) (string, error) {
	if _, err := image.array(maxPixelValues); err != nil {
		return "", err
	}
	pixels, err := pixelBytes(image.data)
	h := xxh3.New()
	fmt.Fprint(h, image.data.Shape)
	_, _ = h.Write(pixels)
	return fmt.Sprintf("%x", h.Sum128().Bytes()), err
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
