package tables

import (
	"encoding/json"
	"errors"
	"fmt"

	"neurovenn/features/latent"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// ModelVersion numbers the form of a SavedModel.
const ModelVersion = 1

// SavedModel is a latent model, with what tells whether it suits a recording.
type SavedModel struct {
	Bin     recording.Time   `json:"bin_ns"`
	Subject string           `json:"subject"`
	Units   []SavedUnit      `json:"units"`
	Fitted  []recording.Span `json:"fitted_ns"` // the time that training and validation saw
	Spikes  string           `json:"spikes"`    // digest of the spikes in that time
	Model   *latent.Model    `json:"model"`
}

// SavedUnit identifies one of a model's units.
type SavedUnit struct {
	Unit     int    `json:"unit"`
	SourceID string `json:"source_id"`
	Area     string `json:"area"`
}

func (u SavedUnit) String() string {
	return fmt.Sprintf("unit %d (id %q%s)", u.Unit, u.SourceID, english.If(u.Area != "", ", in "+u.Area))
}

// SavedUnits identifies a recording's units.
func SavedUnits(rec *recording.Recording) []SavedUnit {
	return seq.Map(rec.Units, func(u recording.Unit) SavedUnit { // as JSON would store them, so that they compare equal when read back
		return SavedUnit{Unit: u.Index, SourceID: string([]rune(u.SourceID)), Area: string([]rune(u.Area))}
	})
}

// Row returns the model as it is stored.
func (s *SavedModel) Row(name string, h latent.History) (schemas.LatentModel, error) {
	definition, err := json.Marshal(s)
	return schemas.LatentModel{
		Recording: name, Model: string(s.Model.Kind), Dims: s.Model.Dims, Steps: h.Steps, Converged: h.Converged,
		Version: ModelVersion, Definition: string(definition),
	}, err
}

// DecodeModel reads and checks a stored model.
func DecodeModel(row schemas.LatentModel) (*SavedModel, error) {
	if row.Version != ModelVersion {
		return nil, fmt.Errorf("the saved model has version %d, and this program reads version %d: use the neurovenn that fitted it",
			row.Version, ModelVersion)
	}
	var s SavedModel
	err := json.Unmarshal([]byte(row.Definition), &s)
	if err == nil && (s.Model == nil || s.Model.Units != len(s.Units) || s.Bin <= 0) {
		err = errors.New("it is incomplete")
	}
	if err == nil {
		err = s.Model.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the saved model is damaged: %w", err)
	}
	return &s, nil
}

// Suits refuses a recording whose units, or a bin whose width, are not the model's.
func (s *SavedModel) Suits(rec *recording.Recording, bin recording.Time) error {
	switch {
	case bin != s.Bin:
		return option.Errorf("%s is %g, but the saved model has bins of %g s", option.Name("Bin"), bin.Seconds(), s.Bin.Seconds())
	case string([]rune(rec.Subject)) != s.Subject:
		return fmt.Errorf("its subject is %q, but the saved model's is %q", rec.Subject, s.Subject)
	case len(rec.Units) != len(s.Units):
		return option.Errorf("it has %d units, but the saved model has %d: it needs the same units, and the same %s", len(rec.Units),
			len(s.Units), option.Name("Units"))
	}
	for i, unit := range SavedUnits(rec) {
		if unit != s.Units[i] {
			return option.Errorf("it has %s where the saved model has %s: it needs the same units, and the same %s", unit, s.Units[i],
				option.Name("Units"))
		}
	}
	return nil
}

// AddTrajectories writes a model's trajectories, which are parallel to the layout's trials.
func AddTrajectories(w *columnar.RowWriter[schemas.Latent], name string, concepts []recording.Concept, m *latent.Model,
	layout *latent.Layout, paths []latent.Trajectory,
) {
	for i, trial := range layout.Trials {
		row := schemas.Latent{
			Recording: name, Model: string(m.Kind), Dims: m.Dims,
			Trial: trial.Index, Concept: concepts[trial.Concept].Name, Split: string(layout.Roles[i]),
		}
		first := layout.Spans[i].Start - trial.Onset + layout.Bin/2
		for j, mean := range paths[i].Mean {
			row.Time, row.Dimension = (first + recording.Time(j/m.Dims)*layout.Bin).Seconds(), j%m.Dims+1
			row.Mean, row.SD = mean, paths[i].SD[j]
			w.Add(row)
		}
	}
}
