package response

import (
	"fmt"

	"neurovenn/features/response/internal/selective"
)

// Method describes the default test and the latencies for a paper, with the thresholds in force.
// Blocked adds what differs where concepts came in blocks.
func Method(blocked bool) (test, latency string) {
	t := selective.DefaultThresholds()
	test = fmt.Sprintf("Each trial was scored by the square root of its spike count, in %d overlapping parts of the response window. "+
		"The scores were regressed on a polynomial in trial order (degree up to %d, "+
		"chosen by penalised least squares) and on the other events that could reach the window: "+
		"the concepts shown in the same trial, and the responses on earlier and later trials, by their lag. "+
		"Each concept's summed residual was compared with its permutation distribution, corrected for the choice of the best part. "+
		"Concepts that exceeded the others (p < %.1g), or suppressed the unit (p < %.1g, and %g standard errors below the baseline), "+
		"were left out of the reference, and the rest were tested again. "+
		"Where the remaining concepts still differed (p < %.1g) and at least %g%% of all stayed at the baseline, "+
		"those %g standard errors above it were left out too. "+
		"These, and any concept whose reference lay below the baseline or over %g%% of whose trials followed one response, "+
		"also had to exceed the baseline. A fall was measured from the rate just before the baseline where that was clearly lower.",
		selective.NumParts, t.MaxDegree, selective.PValue(t.ResponseZ), selective.PValue(t.LowerZ), t.BelowBaselineZ,
		selective.PValue(t.HeterogeneityZ), 100*t.MinQuiet, t.RiseZ, 100*t.Predictable)
	if blocked {
		test += " Where concepts came in blocks, a trial's score was its standardised change from its own baseline, " +
			"and its variance was allowed to change with time."
	}
	return test, fmt.Sprintf("Latency was the posterior median of the time at which the pooled "+
		"trials stepped from one Poisson rate to a higher one. "+
		"It was given only if its %g%% credible interval lay after the onset and spanned at most %g%% of the time to the window's end.",
		100*latencyCredibility, 100*latencyWidth)
}

// InvarianceMethod is for recordings in which some concept has several stimuli.
func InvarianceMethod() string {
	t := selective.DefaultThresholds()
	return fmt.Sprintf("Where a concept had several stimuli, the response also had to survive the loss of the best one (p < %.1g), "+
		"provided that the others had at least %d trials and could reach that level. "+
		"Each stimulus was also tested by itself against all the others.",
		selective.PValue(t.InvariantZ), t.MinOtherTrials)
}
