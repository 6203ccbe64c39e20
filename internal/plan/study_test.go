package plan

import (
	"context"
	"errors"
	"testing"

	"neurovenn/simulate"
)

func TestAStoppedPlanRecordsNothingMore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var s study
	_, err := s.score(ctx, Design{Study: simulate.DefaultStudy(), Order: 3}, 0, 100)
	if !errors.Is(err, context.Canceled) || len(s.units) > 0 {
		t.Errorf("recorded %d units, and returned %v", len(s.units), err)
	}
}
