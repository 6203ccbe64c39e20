package assemblies

// Names returns the names of the set's concepts, given those of all concepts.
func (s Set) Names(all []string) []string {
	names := make([]string, len(s))
	for i, concept := range s {
		names[i] = all[concept]
	}
	return names
}
