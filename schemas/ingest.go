package schemas

// The tables that `pipeline ingest` writes.
var (
	Recordings = define[Recording](Layout{Name: "recordings", Row: "input file",
		Note: "The numbers are 0 for a recording that was skipped. A call takes a `smallest_p_value` below `--alpha`. " +
			"`onset_lag` is null if the clocks agree."})
	Units = define[Unit](Layout{Name: "units", Row: "unit",
		Note: "The files' own scalar unit columns follow these, null where a file lacks one. " +
			"One that is named like a column of ours gains the prefix `file_`; one whose type differs between files becomes text. " +
			"`isi_violations` and `presence_ratio` are the file's own figures, if it has them."})
	Trials = define[Trial](Layout{Name: "trials", Row: "trial",
		Note: "Rows with one onset are one trial with several concepts."})
	Counts = define[Count](Layout{Name: "counts", Row: "unit and trial on which it was observed", Parts: true})
	PSTH   = define[Bin](Layout{Name: "psth", Row: "unit, concept and bin, from the baseline's start to the window's end", Parts: true})

	Rasters = define[Spike](Layout{Name: "rasters", Row: "spike near an onset, for a bounded choice of units and concepts",
		Note: "It covers every response, to a concept or to a stimulus alone, " +
			"and 3 concepts that the unit ignores, for up to 500 trials of each. " +
			"It also has the test that came closest to a call, for each of at least the 40 closest concepts. " +
			"Where a recording would have over a million rows, its weaker cells are left out. " +
			"`raster_trials` in `responses` tells what was chosen."})
	Responses = define[Response](Layout{Name: "responses", Row: "unit and concept that it saw"})

	StimulusResponses = define[StimulusResponse](Layout{Name: "stimulus_responses", Row: "unit and stimulus, where a concept has several",
		Note: "Each stimulus is tested against the others by the default test, whatever `--criterion` is."})

	// What is kept of a concept cell's spikes, so that its sorting can be judged.
	SpikeIntervals = define[SpikeInterval](Layout{Name: "spike_intervals",
		Row: "concept cell and millisecond of interval between its spikes, up to 100"})
	Waveforms      = define[WaveformSample](Layout{Name: "waveforms", Row: "sample of a concept cell's mean waveform, if one is stored"})
	SpikeWaveforms = define[SpikeSample](Layout{Name: "spike_waveforms",
		Row:  "sample of one of up to 100 evenly spaced spikes of a concept cell",
		Note: "wave_clus, Combinato and OSort keep single spikes."})
)

// Status says whether a recording is in the tables, or why it was skipped.
type Status string

// The statuses of a recording.
const (
	OK        Status = "ok"
	Stale     Status = "stale" // it could not be read this time, and its last good result stands
	Duplicate Status = "duplicate"
	Failed    Status = "failed"
	Busy      Status = "busy"
)

// Used reports whether a recording of this status is in the tables.
func (s Status) Used() bool { return s == OK || s == Stale }

// Recording is a row of Recordings.
type Recording struct {
	Recording        string  `col:"recording" doc:"Its path below --root, without a file's extension; or its name in a table"`
	Subject          string  `col:"subject,null" doc:"The file's subject id"`
	Task             string  `col:"task,null" doc:"Its task; different tasks never share a pool"`
	Pool             string  `col:"pool,null" doc:"The pool it is analysed in"`
	Status           Status  `col:"status" doc:"ok, stale (its last good result stands), duplicate, failed or busy"`
	Message          string  `col:"message" doc:"Why it was skipped or is stale, and what was repaired or left out"`
	Source           string  `col:"source" doc:"Where in the file its concepts, onsets and spikes came from"`
	Units            int     `col:"units" doc:"Units that passed the filters"`
	Trials           int     `col:"trials" doc:"Trials that were kept"`
	Concepts         int     `col:"concepts" doc:"Concepts shown"`
	ConceptCells     int     `col:"concept_cells" doc:"Units that respond to at least one concept"`
	Blocked          bool    `col:"blocked" doc:"Concepts came in blocks, so each trial was scored against its own baseline"`
	ShuffledCalls    int     `col:"shuffled_calls" doc:"Responses that the criterion called with the labels shuffled"`
	ShuffledTests    int     `col:"shuffled_tests" doc:"Pairs of unit and concept tested with the labels shuffled"`
	FalseCallRate    float64 `col:"false_call_rate,null" doc:"shuffled_calls / shuffled_tests"`
	UnsortedUnits    int     `col:"unsorted_units" doc:"Units whose spikes were out of order, and were sorted"`
	NaNSpikes        int     `col:"nan_spikes" doc:"Spike times dropped for being NaN"`
	FilteredUnits    int     `col:"filtered_units" doc:"Units dropped by --units"`
	NoiseUnits       int     `col:"noise_units,null" doc:"Units dropped for being marked as noise, artifact or unassigned"`
	FillerSpikes     int     `col:"filler_spikes,null" doc:"Spike times dropped as padding, or for repeating an instant"`
	NaNOnsets        int     `col:"nan_onsets" doc:"Trials dropped for an onset that is NaN or a placeholder"`
	EmptyLabels      int     `col:"empty_labels" doc:"Trials dropped for an empty label"`
	ExcludedTrials   int     `col:"excluded_trials" doc:"Trials dropped by --exclude"`
	FilteredTrials   int     `col:"filtered_trials" doc:"Trials dropped by --trials"`
	RepeatedTrials   int     `col:"repeated_trials" doc:"Trials dropped for repeating another's concept and onset"`
	UnobservedTrials int     `col:"unobserved_trials" doc:"Trials that were kept, but on which no unit was observed"`
	SmallestP        float64 `col:"smallest_p_value,null" doc:"The least that the default test can reach with these trials"`
	OnsetLag         float64 `col:"onset_lag,null" doc:"Seconds from onset to a rise in activity at which no response can come"`
}

// Unit is a row of Units.
type Unit struct {
	Recording     string  `col:"recording" doc:"Its recording"`
	Unit          int     `col:"unit" doc:"Position in the file, from 0"`
	SourceID      string  `col:"source_id" doc:"The file's own name for it, which need not be unique"`
	Area          string  `col:"area,null" doc:"Location of its peak electrode, else of its electrode group"`
	Electrode     string  `col:"electrode,null" doc:"The electrode or site on which its spikes peak"`
	ListedNeuron  string  `col:"listed_neuron,null" doc:"The name that --unit-list gives its neuron, among those of the subject"`
	Spikes        int     `col:"spikes,null" doc:"Spikes in the whole recording; null for a count table"`
	Rate          float64 `col:"rate,null" doc:"Mean rate in Hz from the recording's first spike to its last, while it was observed"`
	Concepts      int     `col:"concepts" doc:"Concepts it responds to; a concept cell has at least one"`
	SingleStimuli int     `col:"single_stimuli,null" doc:"Stimuli it responds to, but not their concept; null if each concept has one"`
	Nonselective  bool    `col:"nonselective" doc:"It responds to every concept alike, so it is no concept cell"`
	PValue        float64 `col:"p_value,null" doc:"Of the default test, against its preferring no concept; null if it saw no trial"`
	QValue        float64 `col:"q_value,null" doc:"False discovery rate, over all units"`
	Selectivity   float64 `col:"selectivity,null" doc:"Depth of selectivity: 0 for equal rates, 1 if it fires for one concept alone"`
	ISIViolations float64 `col:"isi_violations,null" doc:"Rate of contaminating spikes over its own, from the intervals under 1.5 ms"`
	PresenceRatio float64 `col:"presence_ratio,null" doc:"Proportion of the recording's minutes in which it fires"`
	SNR           float64 `col:"snr,null" doc:"The file's own signal-to-noise ratio"`
	Train         string  `col:"train,null" doc:"Digest of its spike times; null if it has none"`
	Neuron        int     `col:"neuron,null" doc:"Equal for the units that count as one neuron: see [One neuron counts once](neurons.md)"`
	Repeated      bool    `col:"repeated" doc:"An earlier unit is the same neuron"`
}

// Trial is a row of Trials.
type Trial struct {
	Recording string  `col:"recording" doc:"Its recording"`
	Trial     int     `col:"trial" doc:"Number among the file's presentations, from 0, row by row, before any is dropped"`
	SourceRow int     `col:"source_row" doc:"Row of the file's trial table, from 0"`
	Position  int     `col:"position" doc:"Which of that row's presentations, from 0"`
	Concept   string  `col:"concept" doc:"What was shown"`
	Stimulus  string  `col:"stimulus,null" doc:"The picture, word or smell that stood for the concept; null if the trials name none"`
	Onset     float64 `col:"onset,null" doc:"Seconds on the recording's clock; null for a count table"`
	Duration  float64 `col:"duration,null" doc:"Seconds to the end of its row; null without one, or if the row has a later presentation"`
}

// Count is a row of Counts.
type Count struct {
	Recording     string `col:"recording" doc:"The unit's recording"`
	Unit          int    `col:"unit" doc:"The unit"`
	Trial         int    `col:"trial" doc:"The trial"`
	Concept       string `col:"concept" doc:"What was shown"`
	Count         int    `col:"count" doc:"Spikes in --window"`
	BaselineCount int    `col:"baseline_count,null" doc:"Spikes in --baseline; null for a count table without them"`
	Stimulus      string `col:"stimulus,null" doc:"As in trials"`
}

// Bin is a row of PSTH.
type Bin struct {
	Recording string  `col:"recording" doc:"The unit's recording"`
	Unit      int     `col:"unit" doc:"The unit"`
	Concept   string  `col:"concept" doc:"What was shown"`
	BinStart  float64 `col:"bin_start" doc:"Seconds from onset"`
	Rate      float64 `col:"rate" doc:"Mean over the observed trials, in Hz"`
}

// Spike is a row of Rasters.
type Spike struct {
	Recording string  `col:"recording" doc:"The unit's recording"`
	Unit      int     `col:"unit" doc:"The unit"`
	Trial     int     `col:"trial" doc:"The trial"`
	Concept   string  `col:"concept" doc:"What was shown"`
	Repeat    int     `col:"repeat" doc:"Place among the unit's trials of that concept, from 0, by stimulus and then by time"`
	Time      float64 `col:"time" doc:"Seconds from onset"`
	Stimulus  string  `col:"stimulus,null" doc:"As in trials"`
}

// Response is a row of Responses.
type Response struct {
	Recording         string  `col:"recording" doc:"The unit's recording"`
	Unit              int     `col:"unit" doc:"The unit"`
	Concept           string  `col:"concept" doc:"What was shown"`
	Trials            int     `col:"trials" doc:"Trials of it on which the unit was observed"`
	Rate              float64 `col:"rate" doc:"Mean rate in --window, in Hz"`
	RateSE            float64 `col:"rate_se,null" doc:"Its standard error over the trials"`
	BaselineRate      float64 `col:"baseline_rate,null" doc:"Mean rate in --baseline, in Hz; null without baseline counts"`
	Latency           float64 `col:"latency,null" doc:"Seconds from onset to the start of a response; null if the trials show none"`
	PValue            float64 `col:"p_value" doc:"Of the response criterion"`
	WindowStart       float64 `col:"window_start,null" doc:"Start of the part of the window that gave p_value, in seconds from onset"`
	WindowEnd         float64 `col:"window_end,null" doc:"Its end"`
	Z                 float64 `col:"z" doc:"Graded evidence of a response; about standard normal for an ignored concept"`
	Responsive        bool    `col:"responsive" doc:"The unit is called for the concept"`
	Suppressed        bool    `col:"suppressed" doc:"The concept pushes the unit below its baseline"`
	Stimuli           int     `col:"stimuli,null" doc:"Stimuli that stood for the concept; null if the trials name none"`
	StimuliResponding int     `col:"stimuli_responding,null" doc:"Those to which the unit responds, each by itself"`
	RasterTrials      int     `col:"raster_trials" doc:"How many of the first of those trials are in rasters"`
}

// StimulusResponse is a row of StimulusResponses.
type StimulusResponse struct {
	Recording  string  `col:"recording" doc:"The unit's recording"`
	Unit       int     `col:"unit" doc:"The unit"`
	Concept    string  `col:"concept" doc:"What the stimulus stood for"`
	Stimulus   string  `col:"stimulus" doc:"The picture, word or smell"`
	Trials     int     `col:"trials" doc:"Trials of it on which the unit was observed"`
	Rate       float64 `col:"rate" doc:"Mean rate in --window, in Hz"`
	RateSE     float64 `col:"rate_se,null" doc:"Its standard error over the trials"`
	PValue     float64 `col:"p_value" doc:"Of the default test"`
	Responsive bool    `col:"responsive" doc:"The unit is called for the stimulus"`
}

// SpikeInterval is a row of SpikeIntervals.
type SpikeInterval struct {
	Recording string  `col:"recording" doc:"The unit's recording"`
	Unit      int     `col:"unit" doc:"The unit"`
	BinStart  float64 `col:"bin_start" doc:"Seconds from one spike to the next"`
	Count     int     `col:"count" doc:"Such intervals in the whole recording"`
}

// SpikeSample is a row of SpikeWaveforms.
type SpikeSample struct {
	Recording string  `col:"recording" doc:"The unit's recording"`
	Unit      int     `col:"unit" doc:"The unit"`
	Spike     int     `col:"spike" doc:"Among those that were kept, from 0"`
	Sample    int     `col:"sample" doc:"From 0"`
	Value     float64 `col:"value,null" doc:"As in waveforms"`
}

// WaveformSample is a row of Waveforms.
type WaveformSample struct {
	Recording string  `col:"recording" doc:"The unit's recording"`
	Unit      int     `col:"unit" doc:"The unit"`
	Sample    int     `col:"sample" doc:"From 0"`
	Value     float64 `col:"value,null" doc:"On the unit's peak channel, in the file's own unit"`
}
