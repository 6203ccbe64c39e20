package response

import "neurovenn/features/response/internal/selective"

// TestOptions lets a benchmark switch off the default test's rules.
func (d *Design) TestOptions() *selective.Test { return &d.test }
