package mixture

// prune drops the regions that do not earn their price, the weakest first.
func (m *model) prune() {
	for m.dropWeak() {
		m.fitWeights()
	}
}

func (m *model) dropWeak() (changed bool) {
	w := m.newWorkspace()
	without := func(j int) move {
		mv := w.try(nil, []int{j})
		if m.visibleMembers(j) < minMembers {
			mv.gain = max(mv.gain, minGain)
		}
		return mv
	}
	regions := m.regions()
	gains := make([]float64, len(regions))
	for i, j := range regions {
		gains[i] = without(j).gain
	}
	for _, i := range gainful(gains) {
		if mv := without(regions[i]); mv.gain > 0 {
			m.apply(mv)
			changed = true
		}
	}
	return changed
}

// dropFaint drops the regions whose members hardly ever pass a test. Slightly
// raised z-scores add up over many concepts as if they were independent, but one
// slow change in a unit can raise them all.
func (m *model) dropFaint() {
	const passZ, minPassed = 3.1, 0.2
	for _, j := range m.regions() {
		var tests, passed float64
		for _, cell := range m.classes[j].cells {
			member := m.weights[j] * cell.ratio / m.mix[cell.index]
			if member < concerned {
				continue
			}
			shown, pattern := m.Shown[m.group[cell.index]], m.pattern(int(cell.index), passZ)
			for _, c := range m.classes[j].concepts {
				if shown.Has(c) {
					tests += member
				}
				if pattern.Has(c) {
					passed += member
				}
			}
		}
		if passed < minPassed*tests {
			m.weights[j] = 0
		}
	}
}
