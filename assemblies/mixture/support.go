package mixture

import (
	"context"
	"math"
	"math/rand/v2"
)

const (
	resamples = 200
	// With fewer recordings than this, units are resampled instead.
	minRecordings = 8
)

// support resamples the pool, and counts how often each region beats its rivals:
// having no such region, and having one of its neighbours instead. Each rival is
// fitted once, and the units' log likelihoods under it are what is resampled.
func (m *model) support(ctx context.Context, regions []Region, seed uint64) error {
	if len(regions) == 0 {
		return nil
	}
	draws := m.resample(seed)
	taken := map[string]bool{}
	for _, r := range regions {
		taken[r.Concepts.Key()] = true
	}
	return m.each(ctx, len(regions), func(w *workspace, i int) {
		j := len(m.scatters) + i
		var lost [resamples]bool
		w.contest(nil, j, draws, &lost)
		for _, rival := range m.neighbours(j) {
			if !taken[rival.Key()] && m.testable(rival) {
				w.contest(w.region(rival), j, draws, &lost)
			}
		}
		held := 0
		for _, lost := range lost {
			if !lost {
				held++
			}
		}
		regions[i].Support = float64(held) / resamples
	})
}

// contest marks the resamples in which replacing region j by rival gains.
func (w *workspace) contest(rival *class, j int, draws []*[resamples]uint8, lost *[resamples]bool) {
	gain := w.try(rival, []int{j}).gain
	var change [resamples]float64
	for i, u := range w.local.units {
		own := math.Log(w.local.after[i] / w.local.before[i])
		for b, times := range draws[u] {
			change[b] += own * (float64(times) - 1)
		}
	}
	for b := range lost {
		lost[b] = lost[b] || gain+change[b] > 0
	}
}

// resample returns how often each unit is drawn in each resampled pool.
func (m *model) resample(seed uint64) []*[resamples]uint8 {
	cluster := make([]int, len(m.Units))
	recordings := map[int]int{}
	for u, unit := range m.Units {
		if _, found := recordings[unit.Recording]; !found {
			recordings[unit.Recording] = len(recordings)
		}
		cluster[u] = recordings[unit.Recording]
	}
	clusters := len(recordings)
	if clusters < minRecordings {
		clusters = len(m.Units)
		for u := range cluster {
			cluster[u] = u
		}
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	times := make([][resamples]uint8, clusters)
	for b := range resamples {
		for range clusters {
			times[rng.IntN(clusters)][b]++
		}
	}
	draws := make([]*[resamples]uint8, len(m.Units))
	for u, c := range cluster {
		draws[u] = &times[c]
	}
	return draws
}
