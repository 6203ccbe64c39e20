package simulate

import (
	"fmt"
	"strings"
)

// themeSize consecutive concepts share a theme, and most regions lie within one.
const themeSize = 6

const nouns = `
	cat dog horse rabbit fox owl
	apple pear cherry lemon grape peach
	piano violin drum flute guitar harp
	bridge tower castle lighthouse windmill barn
	bicycle train ship tractor airplane canoe
	hammer saw wrench drill ladder shovel
	river mountain forest desert island glacier
	chair table lamp sofa mirror clock
	hat scarf boot glove coat belt
	rose tulip daisy cactus fern oak
	whale crab octopus shark seal starfish
	bread cheese soup pizza rice honey
	moon sun comet planet galaxy rocket
	kettle spoon cup oven bowl whisk
	rain snow fog rainbow lightning tornado
	bee ant moth beetle spider snail`

// defaultNames returns n distinct names. Past the list of nouns they are numbered.
func defaultNames(n int) []string {
	words := strings.Fields(nouns)
	names := make([]string, n)
	for i := range names {
		names[i] = words[i%len(words)]
		if round := i / len(words); round > 0 {
			names[i] = fmt.Sprintf("%s_%d", names[i], round+1)
		}
	}
	return names
}
