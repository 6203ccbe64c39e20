package selective

// Thresholds holds every number by which the test decides something. Those
// that end in Z are normal deviates; an infinite one switches its rule off.
type Thresholds struct {
	// A concept above ResponseZ leaves the reference. This does not follow the
	// caller's alpha: at 0.05, taking out chance winners would lower the bar for the others.
	ResponseZ float64

	// A suppressor leaves it too: a concept LowerZ below the other trials, and
	// BelowBaselineZ below the baseline. At MarkZ below the baseline it is reported.
	LowerZ, BelowBaselineZ, MarkZ float64

	// If the reference's concepts differ by HeterogeneityZ, those that are RiseZ above
	// the baseline leave it, provided that the others stay at the baseline and are at least
	// MinQuiet of all, rounded down. At HintZ they leave for their z-scores alone.
	HeterogeneityZ, HintZ, RiseZ, MinQuiet float64

	// A concept must also exceed the baseline if the others are OthersLowZ below it,
	// and its own baselines if over this Predictable proportion of its trials follow one response.
	OthersLowZ, Predictable float64

	// ClearZ is the evidence for a statement about all of a unit's concepts at once.
	ClearZ float64

	// The polynomial in time has at most MaxDegree terms, and at most one for each
	// TrialsPerTerm trials and RunsPerTerm runs of one concept. Within that, its
	// degree maximises the explained sum of squares, in residual variances, less
	// TermPenalty for each term.
	MaxDegree, TrialsPerTerm, RunsPerTerm int
	TermPenalty                           float64

	// In blocks, if the reference is CommonZ above its baselines, it has at least a term for each
	// RunsPerFatigueTerm runs, up to two: where many units tire alike, faint trends would add up.
	CommonZ            float64
	RunsPerFatigueTerm int

	// In blocks, a second polynomial follows the residual variance, and the
	// block that rises most is first tested against a fit to the others.
	LocalVariance, HighestBlockFirst bool

	// A neighbouring trial's response is in the model if its coefficient reaches NeighbourZ, unless it
	// would take more than MaxConfounding of the information on some concept.
	NeighbourZ, MaxConfounding float64

	// Without its best stimulus, a response must still reach InvariantZ, if the other stimuli have MinOtherTrials.
	InvariantZ     float64
	MinOtherTrials int

	// Serial correlation is allowed for where a concept's trials are within Near
	// trials of one another more often than by chance, by ClusteredZ.
	Near       int
	ClusteredZ float64
}

// DefaultThresholds returns the thresholds that the pipeline uses.
func DefaultThresholds() Thresholds {
	return Thresholds{
		ResponseZ: 3.0902, // p = 0.001
		LowerZ:    2.326, BelowBaselineZ: 2.5, MarkZ: 3,
		HeterogeneityZ: 3.0902, HintZ: 1.28, RiseZ: 2.5, MinQuiet: 0.2,
		OthersLowZ: 2, Predictable: 0.7,
		ClearZ:    3.5,
		MaxDegree: maxTerms - 1, TrialsPerTerm: 12, RunsPerTerm: 3, TermPenalty: 3,
		CommonZ: 1, RunsPerFatigueTerm: 16, LocalVariance: true, HighestBlockFirst: true,
		NeighbourZ: 2, MaxConfounding: 0.75,
		InvariantZ: 2.326, MinOtherTrials: 2, // p = 0.01
		Near: 8, ClusteredZ: 4,
	}
}
