package stage

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"neurovenn/internal/label"
	"neurovenn/internal/seq"
)

// Console is a logger that can draw a bar below its lines.
type Console struct {
	*slog.Logger
	JSON bool

	mu       sync.Mutex
	out      io.Writer
	terminal bool
	bars     *mpb.Progress // nil unless a bar is showing
}

// NewConsole returns a console that writes to out. A record's message is a whole
// sentence; its attributes repeat the facts for programs, and only JSON has them.
func NewConsole(out io.Writer, json bool) *Console {
	file, isFile := out.(*os.File)
	c := &Console{out: out, JSON: json, terminal: !json && isFile && term.IsTerminal(int(file.Fd()))}
	if c.Logger = slog.New(textHandler{c}); json {
		c.Logger = slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	return c
}

// Bar shows the progress of one step until it is stopped: on a terminal as a picture, and in JSON as records.
type Bar struct {
	Advance func(part float64) // by a proportion of the whole
	Stop    func()
}

const (
	barSteps  = 1 << 20
	jsonSteps = 20 // records for each bar, at most
)

// StartBar shows a bar.
func (c *Console) StartBar(title string) Bar {
	return c.start(title, mpb.BarStyle(), mpb.BarWidth(40), mpb.PrependDecorators(decor.Name(title+" ")),
		mpb.AppendDecorators(decor.Percentage(), decor.Name("  "), decor.Elapsed(decor.ET_STYLE_GO)))
}

// StartSpinner is StartBar for a step that can't tell how far it has come.
func (c *Console) StartSpinner(title string) Bar {
	return c.start(title, mpb.SpinnerStyle(), mpb.BarWidth(1), mpb.PrependDecorators(decor.Name(title)),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)))
}

func (c *Console) start(title string, style mpb.BarFillerBuilder, options ...mpb.BarOption) Bar {
	if !c.terminal {
		var done atomic.Int64
		c.Debug(title, "progress", 0)
		return Bar{Stop: func() { c.Debug(title, "progress", 1) }, Advance: func(part float64) {
			steps := int64(part * barSteps)
			now := done.Add(steps)
			if mark := now * jsonSteps / barSteps; mark > (now-steps)*jsonSteps/barSteps && mark < jsonSteps {
				c.Debug(title, "progress", float64(mark)/jsonSteps)
			}
		}}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bars = mpb.New(mpb.WithOutput(c.out))
	bar := c.bars.New(barSteps+1, style, append(options, mpb.BarRemoveOnComplete())...)
	return Bar{Advance: func(part float64) { bar.IncrInt64(int64(part * barSteps)) }, Stop: func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		bar.SetCurrent(barSteps + 1)
		c.bars.Wait()
		c.bars = nil
	}}
}

// Printable is [label.Printable] for a text of several lines.
func Printable(text string) string {
	return strings.Join(seq.Map(strings.Split(text, "\n"), label.Printable), "\n")
}

type textHandler struct{ *Console }

func (textHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (h textHandler) WithAttrs([]slog.Attr) slog.Handler             { return h }
func (h textHandler) WithGroup(string) slog.Handler                  { return h }

func (h textHandler) Handle(_ context.Context, record slog.Record) error {
	prefix := map[slog.Level]string{slog.LevelWarn: "warning: ", slog.LevelError: "error: "}[record.Level]
	h.mu.Lock()
	defer h.mu.Unlock()
	out := h.out
	if h.bars != nil {
		out = h.bars
	}
	_, err := fmt.Fprintln(out, prefix+Printable(record.Message))
	return err
}
