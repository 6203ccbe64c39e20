package schemas

// The tables that `pipeline latents` writes. No number in them is ever null.
var (
	LatentRecordings = define[LatentRecording](Layout{Name: "recordings", Row: "input file",
		Note: "The numbers are 0 for a recording that was skipped."})
	Latents = define[Latent](Layout{Name: "latents", Row: "fitted model, trial, bin and dimension",
		Note: "If several models were fitted, choose one by `model` and `dims`."})
	LatentScores = define[LatentScore](Layout{Name: "latent_scores", Row: "model or baseline of a recording",
		Note: "All rows of a recording are scored on the same held-out trials. " +
			"Co-smoothing predicts each quarter of the units from the others."})
	LatentModels = define[LatentModel](Layout{Name: "latent_models", Row: "fitted model",
		Note: "`pipeline latents --apply` reads it; [Latent dynamics](latents.md#saved-models) gives the form."})
)

// The baselines, as LatentScore.Model names them.
const (
	ConstantBaseline = "constant"
	PSTHBaseline     = "psth"
)

// LatentRecording is a row of LatentRecordings.
type LatentRecording struct {
	Recording string `col:"recording" doc:"The file's path below --root, without its extension"`
	Subject   string `col:"subject,null" doc:"The file's subject id"`
	Status    Status `col:"status" doc:"ok, stale (its last good result stands), duplicate, failed or busy"`
	Message   string `col:"message" doc:"Why it was skipped or is stale, and what was repaired or left out"`
	Source    string `col:"source" doc:"Where in the file its concepts, onsets and spikes came from"`
	Units     int    `col:"units" doc:"Units that passed the filters"`
	Trials    int    `col:"trials" doc:"Trials that have a trajectory"`
	Bins      int    `col:"bins" doc:"Bins in those trials"`
}

// Latent is a row of Latents.
type Latent struct {
	Recording string  `col:"recording" doc:"The trial's recording"`
	Model     string  `col:"model" doc:"plds, pflds or svae"`
	Dims      int     `col:"dims" doc:"How many dimensions the model has"`
	Trial     int     `col:"trial" doc:"Number among the file's presentations, from 0, as in the trials of ingest"`
	Concept   string  `col:"concept" doc:"What was shown; all, if the trials have no concepts"`
	Split     string  `col:"split" doc:"train, validation, test, or unused for overlapping a held-out trial; with --apply, test or seen"`
	Time      float64 `col:"time" doc:"Centre of the bin, in seconds from onset"`
	Dimension int     `col:"dimension" doc:"From 1, the best determined first"`
	Mean      float64 `col:"mean" doc:"Posterior mean given the whole trial, in standard deviations of the state over the training trials"`
	SD        float64 `col:"sd" doc:"Posterior standard deviation; near 1 where the spikes say nothing"`
}

// LatentScore is a row of LatentScores.
type LatentScore struct {
	Recording     string  `col:"recording" doc:"Its recording"`
	Model         string  `col:"model" doc:"plds, pflds or svae, or the baseline constant or psth"`
	Dims          int     `col:"dims" doc:"How many dimensions it has; 0 for a baseline"`
	BitsPerSpike  float64 `col:"bits_per_spike" doc:"Co-smoothing: gain over each unit's mean count"`
	StandardError float64 `col:"bits_per_spike_se" doc:"Its standard error over the held-out trials"`
	OneStepAhead  float64 `col:"one_step_log_likelihood" doc:"Of a bin given the earlier ones, in nats per unit and bin"`
	Trials        int     `col:"test_trials" doc:"Held-out trials"`
	Spikes        int     `col:"test_spikes" doc:"Spikes in them"`
}

// LatentModel is a row of LatentModels.
type LatentModel struct {
	Recording  string `col:"recording" doc:"The recording that it was fitted to"`
	Model      string `col:"model" doc:"plds, pflds or svae"`
	Dims       int    `col:"dims" doc:"How many dimensions it has"`
	Steps      int    `col:"steps" doc:"Minibatches that it was trained on"`
	Converged  bool   `col:"converged" doc:"Early stopping ended the fit, not --steps or repeated divergence"`
	Version    int    `col:"version" doc:"Of the definition's form"`
	Definition string `col:"definition" doc:"The model, its units and its bin, as JSON"`
}
