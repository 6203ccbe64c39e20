package seq_test

import (
	"fmt"

	"neurovenn/internal/seq"
)

func Example() {
	words, seen := []string{"cat", "flute", "cat", "otter"}, map[string]int{}
	length := func(word string) int { return len(word) }
	fmt.Println(seq.Pick(words, seq.Falling(seq.Map(words, length))), seq.Sum(words, length))
	fmt.Println(seq.Filter(words, func(word string) bool { return word > "dog" }))
	fmt.Println(seq.Where(len(words), func(i int) bool { return words[i] == "cat" }))
	fmt.Println(seq.Invert(3, words, func(word string) []int { return []int{seq.Number(seen, word)} }))
	// Output:
	// [flute otter cat cat] 16
	// [flute otter]
	// [0 2]
	// [[0 2] [1] [3]]
}
