package response_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"neurovenn/features/response"
	"neurovenn/recording"
	"neurovenn/schemas"
)

func directionsOf(labels string) ([]float64, error) {
	var concepts []recording.Concept
	for name := range strings.SplitSeq(labels, "|") {
		concepts = append(concepts, recording.Concept{Name: name})
	}
	return response.Directions(concepts)
}

// tuningOf tunes a unit with these rates, on 10 trials of each label.
func tuningOf(labels string, rates ...float64) schemas.Tuning {
	directions, err := directionsOf(labels)
	if err != nil {
		panic(err)
	}
	var responses []response.Response
	for concept, rate := range rates {
		responses = append(responses, response.Response{Concept: concept, Trials: 10, Rate: rate})
	}
	return response.Tune(directions, responses)
}

func ExampleTune() {
	directions, _ := response.Directions([]recording.Concept{{Name: "0°"}, {Name: "90°"}, {Name: "180°"}, {Name: "270°"}})
	t := response.Tune(directions, []response.Response{
		{Concept: 0, Trials: 10, Rate: 1}, {Concept: 1, Trials: 10, Rate: 9},
		{Concept: 2, Trials: 10, Rate: 1}, {Concept: 3, Trials: 10, Rate: 3},
	})
	fmt.Println(t.Preferred, t.OSI, t.DSI)
	// Output: 90 0.8 0.5
}

func TestDirectionsAsLabsWriteThem(t *testing.T) {
	for labels, want := range map[string]string{
		"45|90.0|135°|180deg|225 Degrees|22,5|+270.": "[45 90 135 180 225 22.5 270]",
		"0|360|-90|−45|-360|-0":                      "[0 0 270 315 0 0]",
		"0|0.785|1.5708|3.14159|6.2832":              "[0 45 90 180 0]",
		"0rad|1rad|90":                               "[0 57.3 90]",
		"0|90|Blank|null":                            "[0 90 NaN NaN]",
		"1deg|2deg|3deg":                             "[1 2 3]",
	} {
		if got, err := directionsOf(labels); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s gave %v, %v; want %s", labels, got, err, want)
		}
	}
	for labels, want := range map[string]string{
		"0|90|face":       `Angles: the label "face" is no angle`,
		"0|90|inf":        `"inf" is no angle`,
		"0|90|img_45":     `"img_45" is no angle`,
		"0|90|45 Hz":      `"45 Hz" is no angle`,
		"0|90|999":        `Angles: the label "999" is more than a full turn`,
		"-1|0|90":         `"-1" may be an angle or mark blank`,
		"0|1|2|3":         "numbers of conditions",
		"1|2|3|5|6|7|8|9": "numbers of conditions",
	} {
		if _, err := directionsOf(labels); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", labels, err, want)
		}
	}
}

func TestTuningWorkedByHand(t *testing.T) {
	for name, c := range map[string]struct {
		got  schemas.Tuning
		want string // directions, preferred, rate, OSI, DSI, global OSI, global DSI
	}{
		"both orthogonals":   {tuningOf("0|90|180|270", 12, 1, 4, 3), "4 0 12 0.714 0.5 0.6 0.412"},
		"0 and 360 pooled":   {tuningOf("0|90|180|270|360", 8, 1, 4, 3, 16), "4 0 12 0.714 0.5 0.6 0.412"},
		"rounded radians":    {tuningOf("0|1.57|3.14|4.71|6.28", 8, 1, 4, 3, 16), "4 0 12 0.714 0.5 0.6 0.412"},
		"blank left out":     {tuningOf("0|90|180|270|blank", 12, 1, 4, 3, 50), "4 0 12 0.714 0.5 0.6 0.412"},
		"orientations only":  {tuningOf("0|45|90|135", 1, 2, 3, 2), "4 90 3 0.5 NaN 0.25 NaN"},
		"no orthogonal":      {tuningOf("0|60|120|180|240|300", 3, 0, 0, 1, 0, 0), "6 0 3 NaN 0.5 1 0.5"},
		"opposites tie":      {tuningOf("0|90|180|270", 1, 3, 1, 3), "4 NaN 3 0.5 0 0.5 0"},
		"neighbours tie":     {tuningOf("0|90|180|270", 4, 4, 0, 0), "4 NaN 4 0.333 1 0 0.707"},
		"silent":             {tuningOf("0|90|180|270", 0, 0, 0, 0), "4 NaN 0 NaN NaN NaN NaN"},
		"never observed":     {tuningOf("0|90"), "0 NaN NaN NaN NaN NaN NaN"},
		"opposite not shown": {tuningOf("0|90|180|270", 1, 3, 1), "3 90 3 0.5 NaN NaN NaN"},
	} {
		g := c.got
		if got := fmt.Sprintf("%d %g %g %.3g %.3g %.3g %.3g", g.Directions, g.Preferred, g.Rate, g.OSI, g.DSI, math.Round(1e9*g.GlobalOSI)/1e9, math.Round(1e9*g.GlobalDSI)/1e9); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func FuzzDirections(f *testing.F) {
	f.Add("0|45°|0.5 rad|-90,5|blank|1e2")
	f.Fuzz(func(t *testing.T, labels string) {
		directions, _ := directionsOf(labels)
		for _, d := range directions {
			if !math.IsNaN(d) && (d < 0 || d >= 360) {
				t.Errorf("%q gave the direction %g", labels, d)
			}
		}
	})
}
