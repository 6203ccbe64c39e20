// Library calls Analyze on the recordings in a folder, for bench/pipeline.py to time.
package main

import (
	"context"
	"log"
	"os"

	"neurovenn"
)

func main() {
	sources, err := neurovenn.Find(os.Args[1:]...)
	if err == nil {
		_, err = neurovenn.Analyze(context.Background(), sources, neurovenn.DefaultOptions())
	}
	if err != nil {
		log.Fatal(err)
	}
}
