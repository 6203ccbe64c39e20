package ingest

import (
	"fmt"
	"strconv"
)

// readAreas returns the location of each unit's first electrode, or nil if the file gives none.
func readAreas(units *table) ([]string, error) {
	group := electrodesOf(units)
	var link string
	switch {
	case group != nil && units.has("electrodes"):
		link = "electrodes"
	case group != nil && units.has("peak_channel_id"): // the Allen Institute's, which holds ids
		link = "peak_channel_id"
	case units.has("location"):
		c, err := units.column("location")
		if err != nil || c.ends != nil {
			return nil, err
		}
		return c.texts, nil
	default:
		return nil, nil
	}
	chosen, err := units.column(link)
	if err != nil {
		return nil, err
	}
	locations, err := electrodeLocations(tableAt(group), link != "electrodes")
	if err != nil {
		return nil, err
	}
	areas, keys := make([]string, units.rows), chosen.labels()
	for unit := range areas {
		if first, end := chosen.row(unit); first < end {
			var ok bool
			if areas[unit], ok = locations[keys[first]]; !ok {
				return nil, fmt.Errorf("%s names the electrode %q, which %s lacks", chosen.name, keys[first], group.path)
			}
		}
	}
	return areas, nil
}

// electrodesOf returns the table that the units' electrodes refer to, or nil.
func electrodesOf(units *table) *node {
	usual := units.top.peek("/general/extracellular_ephys/electrodes")
	region := units.group.peek("electrodes")
	if region == nil {
		return usual
	}
	a, _ := region.object.Attr("table")
	if a == nil {
		return usual
	}
	refs, _ := a.Refs()
	if len(refs) != 1 {
		return usual
	}
	target, err := region.deref(refs[0], 0)
	if err != nil {
		return usual
	}
	name, _ := target.object.Path()
	if name == "" {
		return usual // a copied table refers to a nameless copy of the electrodes
	}
	return region.file.top.peek(name[1:])
}

// electrodeLocations returns each electrode's location, by its id or else its row number.
func electrodeLocations(electrodes *table, byID bool) (map[string]string, error) {
	c, err := electrodes.column("location")
	if err != nil {
		return nil, err
	}
	keys := make([]string, c.len())
	for row := range keys {
		keys[row] = strconv.Itoa(row)
	}
	if byID {
		ids, err := electrodes.column("id")
		if err != nil {
			return nil, err
		}
		copy(keys, ids.labels())
	}
	locations := map[string]string{}
	for row, location := range c.labels() {
		locations[keys[row]] = location
	}
	return locations, nil
}
